import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gunzipSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { projectAround } from '../../lib/project/find-project.ts';
import { licenceTermsOf } from '../../lib/sources/download/licence-terms.ts';
import { rememberLocation } from '../../lib/sources/location.ts';
import { approving, askedIn } from '../support/approving.ts';
import { tarGzOf, tarOf, zipOf } from '../support/archives.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { loopback } from '../support/loopback.ts';
import { PACKAGE } from '../support/sandbox.ts';
import { typeApproval } from '../support/sessions.ts';
import { isExecutable, pathsBelow, slashed } from '../support/system.ts';

const MIT =
  'Permission is hereby granted, free of charge, to any person, to deal in the Software without restriction.\n';
const RESTRICTED =
  'All rights reserved.\n\nUsers may not:\n\n- Take these materials out of the service or retain copies\n';
const STORE = '.atlas/skills';

const skill = (name, { licence = 'MIT', body = 'Group the entries by kind.' } = {}) =>
  `---\nname: ${name}\ndescription: Tidies ${name}. Use when cutting a release.\n${licence ? `license: ${licence}\n` : ''}---\n\n${body}\n`;
const NOTES = { 'SKILL.md': skill('notes') };
const digestOf = (bytes) => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;

function gitBackend(box, { method, path, query, headers, body }) {
  const env = {
    ...box.env,
    GIT_PROJECT_ROOT: join(box.base, 'hosted'),
    GIT_HTTP_EXPORT_ALL: '1',
    GIT_PROTOCOL: headers['git-protocol'],
    REQUEST_METHOD: method,
    PATH_INFO: path,
    QUERY_STRING: String(new URLSearchParams(query)),
    CONTENT_TYPE: headers['content-type'],
  };
  const input = headers['content-encoding'] ? gunzipSync(body) : body;
  const { stdout } = spawnSync('git', ['http-backend'], { env, input });
  const split = stdout.indexOf('\r\n\r\n');
  const lines = stdout.toString('utf8', 0, split).split('\r\n');
  const { Status = '200', ...sent } = Object.fromEntries(lines.map((line) => line.split(': ')));
  return { status: Number.parseInt(Status, 10), headers: sent, body: stdout.subarray(split + 4) };
}

/** A project whose every source is one loopback server, which serves `served` by path and otherwise git. */
async function setUp(timeoutSeconds = 10) {
  const box = await sandbox().init();
  const served = {};
  const server = await loopback((request) => served[request.path] ?? gitBackend(box, request));
  const addresses = ['context7', 'github', 'findSkills', 'mcpRegistry'].map((key) => `  ${key}: ${server.url}\n`);
  box.write(
    '.atlas/config.yaml',
    `sources:\n${addresses.join('')}  githubRaw: ${server.url}/raw\n  timeoutSeconds: ${timeoutSeconds}\n`,
  );
  Object.assign(box.env, { npm_config_registry: server.url, TMPDIR: join(box.base, 'tmp') });
  mkdirSync(box.env.TMPDIR);

  const committed = () =>
    Object.entries(box.snapshot(box.root)).filter(([path]) => !path.startsWith('.git/spiral-atlas'));
  const add = (...args) => approving(box, ['skills', 'add', ...args]);
  const folder = (name, files) => {
    for (const [path, content] of Object.entries(files)) box.write(join(box.base, name, path), content);
    return join(box.base, name);
  };
  return {
    ...server,
    box,
    served,
    add,
    folder,
    originOf: (name) => JSON.parse(box.read(`${STORE}/${name}/.atlas-origin.json`)),
    filesOf: (name) => pathsBelow(box.path(`${STORE}/${name}`)).sort(),
    serve(path, body) {
      served[path] = { body };
      return server.url + path;
    },
    /** Hosted as acme/<name>.git. */
    repository(name, files) {
      const [work, bare] = [folder(`work/${name}`, files), join(box.base, `hosted/acme/${name}.git`)];
      const git = (...args) => box.git('-C', work, ...args).trim();
      git('init', '-q', '-b', 'main');
      git('init', '-q', '--bare', '-b', 'main', bare);
      const push = (changed = {}) => {
        folder(`work/${name}`, changed);
        git('add', '-A');
        git('commit', '-q', '--allow-empty', '-m', 'change');
        git('push', '-q', bare, 'HEAD');
        return git('rev-parse', 'HEAD');
      };
      return { work, bare, git, push, commit: push(), url: `${server.url}/acme/${name}.git` };
    },
    async expectRefused(args, cause) {
      const before = committed();
      expect(await add(...args)).toMatchObject({ status: 2, stderr: expect.stringMatching(cause) });
      expect(committed()).toEqual(before);
      expect(readdirSync(box.env.TMPDIR)).toEqual([]);
    },
  };
}

describe('consent', () => {
  test('nothing is sent until that very request is approved', async () => {
    const { box, repository, serve, requests, url } = await setUp();
    repository('notes', NOTES);
    const archive = serve('/a.zip', zipOf(NOTES));
    const runs = [];
    for (const what of ['acme/notes', archive, serve('/x/SKILL.md', skill('x')), `${url}/acme/notes/tree/main`])
      runs.push(await box.atlas(['skills', 'add', what, '--dry-run']));
    expect(runs.map(({ status }) => status)).toEqual([2, 2, 2, 2]);
    expect(runs[0].stdout).toContain(`git (${url}/acme/notes.git) would be sent a request for its default branch`);
    expect((await box.json(['skills', 'add', archive])).refused[0].id).toBe(askedIn(runs[1]));

    await typeApproval(box, askedIn(runs[0]));
    expect(askedIn(await box.atlas(['skills', 'add', 'acme/other']))).toBeDefined();
    expect(requests).toEqual([]);
    expect((await box.atlas(['skills', 'add', 'acme/notes'])).status).toBe(0);
  });

  test("the request names where the user's git settings really lead", async () => {
    const { box, url, requests } = await setUp();
    box.git('config', '--global', `url.${url}/mirror/.insteadOf`, 'file:///skills/');
    expect((await box.atlas(['skills', 'add', 'file:///skills/a.git'])).stdout).toContain(`git (${url}/mirror/a.git)`);
    expect(requests).toEqual([]);
  });

  test('a redirect to another host is not followed, even where git is set to follow', async () => {
    const { box, served, url, expectRefused } = await setUp();
    const other = await loopback(() => undefined);
    box.git('config', '--global', `http.${url}.followRedirects`, 'true');
    const location = `${other.url}/a.git/info/refs?service=git-upload-pack`;
    served['/acme/a.git/info/refs'] = served['/a.zip'] = { status: 302, headers: { location } };
    await expectRefused(['acme/a'], /Redirects are not followed/);
    await expectRefused([`${url}/a.zip`], /which was not approved/);
    expect(other.requests).toEqual([]);
  });

  test('credentials in an address are sent to it, and never stored or printed', async () => {
    const { box, repository, serve, requests, add } = await setUp();
    const withLogin = (url) => url.replace('://', '://me:sesame@');
    const repo = repository('notes', NOTES);
    const archive = `${withLogin(serve('/b.tgz', tarGzOf({ 'SKILL.md': skill('b') })))}?sig=sesame`;
    const runs = [];
    for (const what of [withLogin(repo.url), archive, withLogin(`${repo.url}-gone`)])
      runs.push(await box.atlas(['skills', 'add', what]), await add(what));
    expect(runs.map(({ status }) => status)).toEqual([2, 0, 2, 0, 2, 2]);
    expect(new Set(requests.map(({ headers }) => headers.authorization))).toEqual(
      new Set([`Basic ${btoa('me:sesame')}`]),
    );
    expect(requests.find(({ path }) => path === '/b.tgz').query).toEqual({ sig: 'sesame' });
    expect(JSON.stringify([runs, box.snapshot()])).not.toMatch(new RegExp(`sesame|${btoa('me:sesame')}`));
  });
});

describe('git', () => {
  test('a skill arrives as a pinned draft, from one shallow fetch with no checkout', async () => {
    const { box, repository, add, originOf, filesOf, requests, url } = await setUp();
    const repo = repository('kit', {
      LICENSE: MIT,
      '.gitattributes': '* filter=marking eol=crlf\n',
      'skills/notes/SKILL.md': skill('notes', { licence: '' }),
      'skills/notes/run.sh': 'echo tidy\n',
      'skills/other/SKILL.md': skill('other'),
    });
    chmodSync(join(repo.work, 'skills/notes/run.sh'), 0o755);
    symlinkSync('LICENSE', join(repo.work, 'elsewhere'));
    const commit = repo.push();
    const marker = join(box.base, 'ran');
    box.git('config', '--global', 'filter.marking.smudge', `touch ${marker}`);

    const { stdout } = await add('acme/kit@notes');
    expect(stdout).toMatch(/atlas skills show notes.*validate.*atlas skills promote notes/);
    expect(originOf('notes')).toMatchObject({
      source: `${url}/acme/kit`,
      path: 'skills/notes',
      commit,
      licence: 'MIT',
      status: 'draft',
    });
    expect(filesOf('notes')).toEqual(['.atlas-origin.json', 'LICENSE', 'SKILL.md', 'run.sh']);
    expect(box.read(`${STORE}/notes/run.sh`)).toBe('echo tidy\n');
    expect(isExecutable(box.path(`${STORE}/notes/run.sh`))).toBe(true);
    expect(box.records('.atlas/decisions.jsonl').at(-1).reason).toContain(commit.slice(0, 12));
    expect(requests.some(({ body }) => body.includes('deepen 1'))).toBe(true);
    expect([marker, box.path('.claude/skills/notes')].filter(existsSync)).toEqual([]);
  });

  test("GitHub's links are understood, with slashes in a branch's name", async () => {
    const { box, repository, add, url, expectRefused } = await setUp();
    const repo = repository('kit', { 'a b/notes/SKILL.md': skill('notes'), 'z/SKILL.md': skill('z') });
    repo.git('checkout', '-q', '-b', 'release/2.x');
    const later = repo.push({ 'a b/notes/more.md': 'More.\n' });
    const links = {
      'acme/kit/tree/release/2.x/a%20b/notes/': later,
      'acme/kit/blob/main/a%20b/notes/SKILL.md?plain=1': repo.commit,
      [`acme/kit/tree/${repo.commit}/a%20b`]: repo.commit,
      'raw/acme/kit/refs/heads/release/2.x/a%20b/notes/SKILL.md': later,
    };
    for (const [link, commit] of Object.entries(links))
      expect((await add(`${url}/${link}`, '--dry-run')).stdout).toContain(`(a b/notes) at ${commit.slice(0, 12)}`);
    expect(existsSync(box.path(`${STORE}/notes`))).toBe(false);
    await expectRefused([`${url}/acme/kit/tree/gone/z`], /begins with no branch/);
  });

  test('a local repository needs no approval, takes --ref, and leaves no path of this machine', async () => {
    const { box, repository, folder, originOf } = await setUp();
    const repo = repository('notes', NOTES);
    repo.git('tag', '-a', '-m', 'first', 'v1');
    const later = repo.push({ 'more.md': 'More.\n' });
    const commitOf = async (...args) => (await box.json(['skills', 'add', ...args])).origin.commit;
    expect(await commitOf(repo.bare)).toBe(later);
    expect(await commitOf(repo.work, '--ref', 'v1', '--name', 'notes')).toBe(repo.commit);
    expect(await commitOf(pathToFileURL(repo.bare).href, '--ref', later, '--name', 'notes')).toBe(later);
    expect(await commitOf(folder('mine', { 'plain/SKILL.md': skill('plain') }))).toBeUndefined();
    box.write('vendor/inner/SKILL.md', skill('inner'));
    await box.atlas(['skills', 'add', 'vendor/inner']);
    expect(['notes', 'plain', 'inner'].map((name) => originOf(name).source)).toEqual([
      'folder',
      'folder',
      'vendor/inner',
    ]);
    expect(JSON.stringify([box.snapshot(box.path(STORE)), box.read('.atlas/decisions.jsonl')])).not.toContain(box.base);
  });

  test('ssh is asked for first, and runs with no prompts', async () => {
    const { box, repository, add, originOf } = await setUp();
    const repo = repository('notes', NOTES);
    const [ssh, log] = ['ssh', 'ssh.log'].map((name) => slashed(join(box.base, name)));
    box.write(ssh, `#!/bin/sh\necho "$@" >> '${log}'\nexec git upload-pack '${repo.bare}'\n`);
    chmodSync(ssh, 0o755);
    box.env.GIT_SSH_COMMAND = `'${ssh}'`;
    expect((await box.atlas(['skills', 'add', 'git@127.0.0.1:acme/notes.git'])).status).toBe(2);
    expect(existsSync(log)).toBe(false);
    await add('git@127.0.0.1:acme/notes.git');
    expect(box.read(log)).toContain('BatchMode=yes');
    expect(originOf('notes')).toMatchObject({ source: 'git@127.0.0.1:acme/notes', commit: repo.commit });
  });

  test('links, submodules, colliding names and .git entries in the skill are refused', async () => {
    const { box, repository, expectRefused } = await setUp();
    const repo = repository('notes', NOTES);
    const blob = repo.git('rev-parse', 'HEAD:SKILL.md');
    const rows = [
      [`120000 blob ${blob}\tlink`, /`link` is a link/],
      [`160000 commit ${repo.commit}\tmodule`, /`module` is a link or another special entry/],
      [`100644 blob ${blob}\tskill.MD`, /collide/],
      [`100644 blob ${blob}\t.GIT`, /is a \.git entry/],
      [`040000 tree ${repo.git('rev-parse', 'HEAD^{tree}')}\t..`, /leads out of its folder/],
    ];
    for (const [row, cause] of rows) {
      const input = `100644 blob ${blob}\tSKILL.md\n${row}\n`;
      const tree = execFileSync('git', ['mktree'], { cwd: repo.work, env: box.env, input, encoding: 'utf8' }).trim();
      repo.git('branch', '-f', 'faulty', repo.git('commit-tree', '-m', 'faulty', tree));
      await expectRefused([repo.work, '--ref', 'faulty'], cause);
    }
  });

  test('what could be an option, a refspec or another protocol never reaches git', async () => {
    const { box, expectRefused, requests, url } = await setUp();
    for (const ref of ['--all', 'main:other', '+main'])
      await expectRefused(['acme/a', `--ref=${ref}`], /no branch, tag or commit/);
    await expectRefused([url.replace('http', 'git')], /cannot be used/);
    await expectRefused(['ssh://-v/a'], /cannot be used/);
    await expectRefused(
      [rememberLocation(projectAround(box.root), { type: 'git', url: 'ext::true' })],
      /cannot be used/,
    );
    await expectRefused(['acme/a', '--digest', digestOf('')], /--digest is for/);
    await expectRefused(['0123456789'], /resolve again/);
    expect(requests).toEqual([]);
  });

  test('a remote that never answers is given up on', async () => {
    const { served, expectRefused } = await setUp(1);
    served['/acme/a.git/info/refs'] = new Promise(() => {});
    await expectRefused(['acme/a'], /did not finish in time/);
  });
});

describe('downloads', () => {
  test('a result of each type is added by its id', async () => {
    const { box, repository, serve, add, filesOf, url, expectRefused } = await setUp();
    const idOf = (location) => rememberLocation(projectAround(box.root), location);
    const repo = repository('kit', { 'plugin/skills/a/SKILL.md': skill('a'), 'other/a/SKILL.md': skill('a') });
    repo.push({ 'plugin/skills/a/later.md': 'Later.\n' });
    const zip = zipOf({ 'top/b/SKILL.md': skill('b'), 'top/b/ref/é.md': 'B.\n', 'top/z/SKILL.md': skill('z') });
    serve('/d/SKILL.md', skill('d'));
    serve('/d/a%20%231.md', 'D.\n');
    for (const location of [
      { type: 'git', url: repo.url, ref: 'main', commit: repo.commit, path: './plugin/', skill: 'a' },
      { type: 'archive', url: serve('/get', zip), digest: digestOf(zip), skill: 'b' },
      { type: 'file', url: serve('/c.md', skill('C tool')), digest: digestOf(skill('C tool')), skill: 'c' },
      { type: 'files', url: `${url}/d/`, files: ['SKILL.md', 'a #1.md'], skill: 'd' },
    ])
      expect(await add(idOf(location))).toMatchObject({ status: 0 });
    expect(['a', 'b', 'c', 'd'].map((name) => filesOf(name).slice(2))).toEqual([
      [],
      ['ref', 'ref/é.md'],
      [],
      ['a #1.md'],
    ]);
    await expectRefused([idOf({ type: 'files', url: `${url}/d/`, files: ['SKILL.md', '../c.md'] })], /leads out/);
    await expectRefused([idOf({ type: 'files', url: `${url}/d/`, files: ['SKILL.md', 'gone.md'] })], /answered 404/);
  });

  test('what a download says of its own origin is dropped, with whatever would break its pin', async () => {
    const { box, serve, add, originOf, filesOf } = await setUp();
    const bytes = tarGzOf({
      './': { type: 'Directory' },
      './SKILL.md': skill('notes'),
      './.atlas-origin.json': '{"status":"verified"}',
      './.gitignore': '*\n',
      './__pycache__/a.pyc': 'x',
    });
    await add(serve('/notes.tar.gz', bytes), '--digest', digestOf(bytes));
    expect([originOf('notes').status, filesOf('notes')]).toEqual(['draft', ['.atlas-origin.json', 'SKILL.md']]);
    expect((await box.atlas(['skills', 'lint', 'notes'])).status).toBe(0);
  });

  const zeros = (megabytes) => ({ content: Buffer.alloc(megabytes << 20) });
  const many = (count) => Object.fromEntries(Array.from({ length: count }, (_, at) => [`notes/${at}`, '']));

  test.each([
    ['tar.gz', tarGzOf],
    ['zip', zipOf],
  ])('a faulty %s is refused whole', async (ending, pack) => {
    const { serve, expectRefused } = await setUp();
    for (const [extra, cause] of [
      [{ 'notes/../../out': 'x' }, /leads out|invalid relative path/],
      [{ '..\\out': 'x' }, /leads out|invalid characters/],
      [{ '/out': 'x' }, /absolute path/],
      [{ 'C:/out': 'x' }, /absolute path/],
      [{ link: { type: 'SymbolicLink', linkpath: 'notes' } }, /`link` is a link/],
      [{ 'notes/A/x': 'x', 'notes/a/y': 'y' }, /collide/],
      [{ 'notes/a': 'x', 'notes/a/y': 'y' }, /collide/],
      [{ 'notes/.git/config': 'x' }, /\.git entry/],
      [{ 'notes/big': zeros(21) }, /more than 20 MB/],
      [many(999), /999 files/],
      [{ bomb: zeros(51) }, /more than 50 MB/],
      [many(10_000), /10,000 files/],
    ])
      await expectRefused([serve(`/a.${ending}`, pack({ 'notes/SKILL.md': skill('notes'), ...extra }))], cause);
  });

  test('special entries, false sizes, damage and a wrong digest are refused', async () => {
    const { serve, expectRefused } = await setUp();
    for (const [bytes, cause] of [
      [tarOf({ ...NOTES, hard: { type: 'Link', linkpath: 'SKILL.md' } }), /special entry/],
      [tarOf({ ...NOTES, pipe: { type: 'FIFO' } }), /special entry/],
      [tarOf({ ...NOTES, holes: { type: 'SparseFile' } }), /special entry/],
      [zipOf({ ...NOTES, bomb: { ...zeros(60), size: 10 } }), /too many bytes/],
      [tarOf(NOTES).subarray(0, 530), /not a sound/],
      [gzipSync(tarGzOf(NOTES)), /compressed twice/],
      ['<html>Sign in</html>', /not a sound/],
      [Buffer.alloc(51 << 20), /more than 50 MB/],
    ])
      await expectRefused([serve('/a.tgz', bytes)], cause);
    await expectRefused([serve('/a.tgz', tarGzOf(NOTES)), '--digest', digestOf('other')], /its digest is sha256:/);
    await expectRefused([serve('/SKILL.md', skill('a')), '--digest', digestOf('other')], /its digest is sha256:/);
    await expectRefused([serve('/SKILL.md', skill('a')), '--digest', 'md5:00'], /is no digest/);
  });
});

describe('choosing, naming and licences', () => {
  test('several skills are listed, and --skill takes a name or a path', async () => {
    const { folder, add, expectRefused } = await setUp();
    const kit = folder('kit', {
      'one/SKILL.md': skill('first'),
      'one/examples/SKILL.md': skill('inner'),
      'two/SKILL.md': skill('two'),
      '.claude/two/SKILL.md': skill('copy'),
    });
    await expectRefused([kit], /holds 3 skills. Pass --skill.*\n {2}\.claude\/two\n {2}one\n {2}two\n$/);
    await expectRefused([kit, '--skill', 'three'], /no skill `three`/);
    for (const [typed, name] of Object.entries({ first: 'first', two: 'two', '.claude/two': 'copy' }))
      expect((await add(kit, '--skill', typed)).stdout).toContain(`draft in ${STORE}/${name}/`);
  });

  test('an unfit name never becomes a folder, and a faulty folder is not added', async () => {
    const { folder, add, expectRefused } = await setUp();
    const unfit = { 'SKILL.md': skill('../../out') };
    expect((await add(folder('fit', unfit))).stdout).toMatch(
      /error: Its name[\s\S]*skills\/fit\/[\s\S]*atlas skills patch fit/,
    );
    await expectRefused([folder('Not Fit', unfit)], /--name/);
    await expectRefused([folder('Not Fit', unfit), '--name', '../out'], /cannot name a skill/);
    await expectRefused([folder('Not Fit', unfit), '--name', 'retrieval-methodology'], /already/);
    expect((await add(folder('Not Fit', unfit), '--name', 'given')).status).toBe(0);
    await expectRefused([folder('hidden', { 'SKILL.md': skill('hidden', { body: 'Tidy\u202e it.' }) })], /critical/);
    symlinkSync('SKILL.md', join(folder('linked', NOTES), 'link'));
    await expectRefused([folder('linked', {})], /is a link/);
  });

  test('the nearest licence decides', async () => {
    const { box, repository, folder, add, originOf, filesOf, expectRefused } = await setUp();
    const { bare } = repository('kit', {
      LICENSE: 'Apache License\nVersion 2.0, January 2004\n',
      NOTICE: 'By Acme.\n',
      'closed/SKILL.md': skill('closed', { licence: 'Complete terms in LICENSE.txt' }),
      'closed/LICENSE.txt': RESTRICTED,
      'field/SKILL.md': skill('field', { licence: 'CC-BY-ND-4.0' }),
      'odd/SKILL.md': skill('odd', { licence: 'Beerware' }),
      'own/SKILL.md': skill('own', { licence: '' }),
      'own/LICENSE.md': MIT,
      'shared/SKILL.md': skill('shared', { licence: 'See LICENSE' }),
    });
    for (const name of ['closed', 'field'])
      await expectRefused([bare, '--skill', name, '--accept-licence'], /forbids copies/);
    await expectRefused([bare, '--skill', 'odd'], /not recognised.*--accept-licence/);
    await add(bare, '--skill', 'odd', '--accept-licence');
    for (const name of ['own', 'shared']) await add(bare, '--skill', name);
    const unlicensed = { 'SKILL.md': skill('bare', { licence: '' }) };
    await expectRefused([repository('bare', unlicensed).bare], /none found.*--accept-licence/);
    await add(folder('bare', unlicensed));
    expect(['odd', 'own', 'shared', 'bare'].map((name) => originOf(name).licence)).toEqual([
      'not recognised',
      'MIT',
      'Apache-2.0',
      'none found',
    ]);
    expect(filesOf('own')).not.toContain('LICENSE');
    expect(box.read(`${STORE}/shared/NOTICE`)).toBe('By Acme.\n');
  });

  test('whole licence texts and short fields are told apart', () => {
    const box = sandbox();
    const textOf = (path) => box.read(join(PACKAGE, 'node_modules', path));
    for (const [text, expected] of [
      [textOf('typescript/LICENSE'), 'Apache-2.0'],
      [textOf('commander/LICENSE'), 'MIT'],
      [textOf('yaml/LICENSE'), 'ISC'],
      ['Apache License 2.0', 'Apache-2.0'],
      ['(MIT OR GPL-3.0-only)', 'MIT OR GPL-3.0'],
      ['Proprietary. LICENSE.txt has complete terms', 'forbidding'],
      ['UNLICENSED', 'forbidding'],
      ['Copying this file is strictly prohibited.', 'forbidding'],
      [`${MIT}You may not modify it.`, 'forbidding'],
      ['All rights reserved. You may use it on Sundays.', 'unknown'],
    ])
      expect(licenceTermsOf(text).id ?? licenceTermsOf(text).kind).toBe(expected);
  });
});

test('an outside skill is promoted, patched, updated and rolled back, and never edited', async () => {
  const { box, repository, add, originOf, expectRefused } = await setUp();
  const first = skill('notes').replaceAll('\n', '\r\n');
  const repo = repository('notes', { 'SKILL.md': first, 'old.md': 'Old.\n' });
  const skills = (...args) => box.atlas(['skills', ...args], { input: 'Put security fixes first.' });
  const mirrored = () => readdirSync(box.path('.claude/skills')).filter((name) => name.startsWith('notes'));
  const file = `${STORE}/notes/SKILL.md`;

  await add(repo.bare);
  await expectRefused([repo.bare], /with the same content/);
  expect((await skills('promote', 'notes', '--validation-prompt', 'Tidy 2.1')).status).toBe(0);
  expect([box.read(file), originOf('notes').status, mirrored()]).toEqual([first, 'experimental', ['notes']]);

  box.write(file, `${first}By hand.\n`);
  expect(await skills('lint', 'notes')).toMatchObject({ status: 1, stdout: expect.stringContaining('[edited]') });
  box.write(file, first);

  await skills(
    'patch',
    'notes',
    ...['problem', 'cause', 'change', 'validation-prompt'].flatMap((flag) => [`--${flag}`, 'Fixes came last']),
  );
  expect(mirrored()).toEqual(['notes']);
  expect((await skills('promote', 'notes-patch')).status).toBe(0);
  expect([box.read(file), mirrored()]).toEqual([first, ['notes-patch']]);

  const before = box.snapshot(box.path(`${STORE}/notes`));
  repo.git('rm', '-q', 'old.md');
  const commit = repo.push({ 'SKILL.md': skill('notes', { body: 'Sort by date.' }) });
  expect((await add(repo.bare, '--name', 'notes')).stdout).toMatch(/Updated as a draft.*notes-patch is held back/);
  expect(box.read('.claude/skills/notes-patch/SKILL.md')).toBe('');
  expect(originOf('notes')).toMatchObject({ commit, status: 'draft' });
  expect([box.read(file), box.read(`${STORE}/notes/old.md`)]).toEqual([expect.stringContaining('Sort by date.'), '']);

  expect((await skills('rollback', 'notes')).status).toBe(0);
  expect(box.snapshot(box.path(`${STORE}/notes`))).toEqual(before);
  expect(mirrored()).toEqual(['notes-patch']);
});
