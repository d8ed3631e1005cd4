import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { approving, askedIn } from '../support/approving.ts';
import { claude, runHost } from '../support/claude.ts';
import { callApi } from '../support/forge-site.ts';
import { hasGitea, useGitea } from '../support/gitea.ts';
import { githubRepository } from '../support/github.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { PLANTED } from '../support/secrets.ts';
import { typeApproval } from '../support/sessions.ts';
import { DESCRIPTION, ENTRY, skillText, stored, withSkills } from '../support/skills.ts';

const LIST = '.claude-plugin/marketplace.json';
const BRANCH = 'graduate/notes';
const MIT = { extra: 'license: MIT\n' };
const gitea = useGitea();

const graduate = (to, ...flags) => ['skills', 'graduate', 'notes', '--to', to, ...flags];
const record = async (box, result = 'pass') =>
  expect(
    (await box.atlas(['skills', 'record', 'notes', '--result', result, '--evidence', 'SESSION-EVIDENCE'])).stderr,
  ).toBe('');
const graduations = (box) => box.records('.atlas/decisions.jsonl').filter(({ action }) => action === 'graduate');

async function verify(box) {
  await record(box);
  const promotion = ['skills', 'promote', 'notes', '--to', 'verified', '--validation-prompt', 'SESSION-PROMPT'];
  expect((await box.atlas(promotion)).status).toBe(0);
  return box;
}

/** Writes a personal skill, and records a passing run of it. */
async function personal(box, options = {}) {
  box.write(join(box.home, '.claude/skills/notes/SKILL.md'), skillText('notes', { ...MIT, ...options }));
  await record(box);
  return box;
}

function emptyCatalog(box, ...flags) {
  const catalog = join(box.base, 'team skills');
  box.git('init', '-q', '-b', 'trunk', ...flags, catalog);
  return { catalog, git: (...args) => box.git('-C', catalog, ...args) };
}

describe('a graduated skill', { timeout: 240_000 }, () => {
  it('is added by its slug elsewhere, and nothing private reaches the catalog', async () => {
    const box = await withSkills({
      notes:
        '---\nname: notes\n# SESSION-COMMENT\ndescription: DESC\nmetadata:\n  version: 1.10\n  pain: SESSION-PAIN\n---\n\nRun sort.sh.\n'.replace(
          'DESC',
          DESCRIPTION,
        ),
    });
    const planted = {
      'evals/one/prompt.md': 'SESSION-CASE',
      '.atlas-training.json': 'SESSION-RECORD',
      'telemetry/loads.jsonl': 'SESSION-LOAD',
      '.env': 'DB_PASSWORD=SESSION-PASSWORD',
      'deploy.pem': 'SESSION-KEY',
    };
    for (const [path, text] of Object.entries(planted)) box.write(`.atlas/skills/notes/${path}`, text);
    box.write('.atlas/skills/notes/sort.sh', 'sort "$1"\n', 0o755);
    await verify(box);
    expect(box.read(stored('notes'))).toContain('SESSION-EVIDENCE');
    const { catalog, git } = emptyCatalog(box, '--bare');
    const command = graduate(catalog, '--licence', 'MIT');

    expect(await box.json([...command, '--dry-run'])).toMatchObject({
      state: 'previewed',
      files: ['SKILL.md', 'sort.sh'],
    });
    expect((await box.atlas(command)).status).toBe(2);
    expect(git('for-each-ref')).toBe('');
    expect(await approving(box, command)).toMatchObject({ status: 0, stderr: '' });
    expect(git('ls-tree', 'trunk')).toBe('');
    expect(git('ls-tree', BRANCH, 'skills/notes/sort.sh')).toMatch(/^100755/);
    const objects = git('cat-file', '--batch-all-objects', '--batch');
    expect(objects).toContain('version: 1.10');
    expect(objects).not.toMatch(/SESSION-|atlas-test-|verified/);
    expect(graduations(box)).toHaveLength(1);
    expect(box.read('.atlas/decisions.jsonl')).not.toContain(box.base);

    const other = await withSkills();
    other.write(
      '.atlas/config.yaml',
      `sources:\n  catalogs: [${JSON.stringify(sandbox().root)}, ${JSON.stringify(catalog)}]\n`,
    );
    expect((await other.atlas(['skills', 'add', 'notes'])).stderr).toContain('notes is not listed in');
    git('branch', '-f', 'trunk', BRANCH);
    expect(await other.json(['skills', 'add', 'notes'])).toMatchObject({
      decisions: [{ to: 'draft' }],
      origin: { licence: 'MIT', commit: git('rev-parse', 'trunk').trim() },
    });
    expect((await other.atlas(['skills', 'promote', 'notes', '--validation-prompt', 'Tidy 2.1'])).status).toBe(0);
    expect((await claude(other, ['Done.'])).requests[0].text).toContain(`notes: ${DESCRIPTION}`);
    expect((await box.json(command)).state).toBe('listed');
  });

  it('is installed by the host from a catalog that began empty', async () => {
    const box = await personal(await withSkills());
    const { catalog, git } = emptyCatalog(box);
    expect((await approving(box, graduate(catalog))).stderr).toBe('');
    git('merge', '-q', BRANCH);
    const user = sandbox();
    // Whatever the host's plugin commands look up by themselves ends at this proxy.
    const proxy = createServer((socket) => socket.destroy());
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void proxy.close());
    Object.assign(user.env, { HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}`, NO_PROXY: '127.0.0.1' });
    expect((await runHost(user, ['plugin', 'validate', catalog])).stdout).toMatch(/Validation passed\s*$/);
    await runHost(user, ['plugin', 'marketplace', 'add', catalog]);
    await runHost(user, ['plugin', 'install', 'notes@team-skills-catalog']);
    expect((await claude(user, ['Done.'])).requests[0].text).toContain(`notes: ${DESCRIPTION}`);
  });

  it("keeps the catalog's formatting, refreshes one branch, and is checked against its hash", async () => {
    const box = await personal(await withSkills());
    const start =
      '{\n\t"name": "ours", "owner": {"name": "Us"},\n\t"plugins": [\n\t\t{ "name":"old",  "source":"./old" }';
    const licence = 'Permission is hereby granted, free of charge, to deal without restriction.';
    const catalog = sandbox({ [LIST]: `${start}\n\t]\n}\n`, LICENSE: licence });
    await approving(box, graduate(catalog.root));
    const first = catalog.git('rev-parse', BRANCH).trim();
    expect((await box.json(graduate(catalog.root))).pull.head).toBe(first);
    expect(graduations(box)).toHaveLength(1);
    catalog.git('merge', '-q', BRANCH);

    for (const body of ['Second.', 'Third.']) {
      await personal(box, { body });
      const asked = await box.atlas(graduate(catalog.root));
      expect(asked.status).toBe(2);
      await typeApproval(box, askedIn(asked));
      expect((await box.atlas(graduate(catalog.root))).stderr).toBe('');
    }
    expect(catalog.git('rev-list', '--count', `main..${BRANCH}`).trim()).toBe('1');
    expect(catalog.git('diff', '--numstat', 'main', BRANCH, '--', LIST)).toMatch(/^1\t1\t/);
    catalog.git('merge', '-q', BRANCH);
    expect(catalog.read(LIST).startsWith(start)).toBe(true);

    const other = await withSkills();
    const add = ['skills', 'add', 'notes', '--catalog', catalog.root];
    expect((await other.atlas(add)).stderr).toBe('');
    expect(other.read('.atlas/skills/notes/LICENSE')).toBe(licence);
    catalog.write('skills/notes/SKILL.md', skillText('notes', { ...MIT, body: 'Altered.' }));
    catalog.commit();
    expect((await other.atlas(add)).stderr).toContain('not the ones whose hash the catalog records');
    expect(other.read(stored('notes'))).toContain('Third.');
  });

  it('is one pull request on GitHub, which is not opened again once it is closed', async () => {
    const box = await withSkills();
    const site = await githubRepository(box);
    const propose = () => approving(box, graduate(site.url, '--forge', 'github'));
    for (const body of ['First.', 'Second.']) {
      await personal(box, { body });
      expect(await propose()).toMatchObject({ stderr: '', stdout: expect.stringContaining('/bot/project/pull/1') });
    }
    await site.api('PATCH', '/pulls/1', { state: 'closed' });
    expect(await propose()).toMatchObject({ status: 2, stderr: expect.stringContaining('pull/1 was closed') });
    await personal(box, { body: 'Third.' });
    await propose();
    expect(await site.pulls()).toMatchObject([{ state: 'closed' }, { state: 'open', head: { ref: BRANCH } }]);
    expect(graduations(box)).toHaveLength(3);
    await site.api('PUT', '/pulls/2/merge', {});
    expect((await propose()).stdout).toContain('holds this revision already');
  });

  it.skipIf(!hasGitea)('is one pull request on Gitea after two runs', async () => {
    const box = await withSkills();
    const site = await gitea.repository(box);
    for (const body of ['First.', 'Second.'])
      expect((await approving(await personal(box, { body }), graduate(site.url, '--forge', 'gitea'))).stderr).toBe('');
    expect(await site.pulls()).toMatchObject([{ state: 'open', head: { ref: BRANCH } }]);

    const other = await withSkills();
    const add = ['skills', 'add', 'notes', '--catalog', site.url, '--ref', BRANCH];
    expect((await other.run(add)).status).toBe(2);
    await approving(other, add);
    expect(other.read(stored('notes'))).toContain('Second.');

    const { origin } = new URL(site.url);
    await callApi(`${origin}/api/v1/user/repos`, site.tokens.bot, 'POST', { name: 'empty' });
    const opened = await approving(box, graduate(`${origin}/bot/empty.git`, '--forge', 'gitea'));
    expect(opened.stdout + opened.stderr).toContain('/bot/empty/pulls/1');
  });
});

describe('graduation is refused', { timeout: 240_000 }, () => {
  const said = async (box, ...flags) => {
    const { status, stdout, stderr } = await box.atlas(graduate(box.root, '--dry-run', ...flags));
    return status === 0 ? 'ready' : stdout + stderr;
  };

  it('until a stored skill is verified at this content', async () => {
    const box = await withSkills({ notes: { ...MIT, status: 'verified' } });
    expect(await said(box)).toContain('No promotion stands behind its status');
    box.write(stored('notes'), skillText('notes', { ...MIT, status: 'experimental' }));
    expect(await said(box)).toContain('It is experimental, not verified');
    expect(await said(await verify(box))).toBe('ready');
    await record(box, 'fail');
    expect(await said(box)).toContain('The last run of this content failed');
    box.write(stored('notes'), box.read(stored('notes')).replace('by kind', 'by date'));
    expect(await said(box)).toContain('It has changed since it was verified');
  });

  it('without a run, a clean lint or a licence, and with a secret', async () => {
    const box = await withSkills();
    expect(await said(box)).toContain('Neither this project nor your personal skills');
    box.write('.claude/skills/notes/SKILL.md', skillText('notes', { body: 'See [more](gone.md).' }));
    expect(await said(box)).toMatch(/gone\.md.*No successful run/s);
    box.write('.claude/skills/notes/SKILL.md', skillText('notes', { body: `Use ${PLANTED[5].text}` }));
    await record(box);
    expect(await said(box)).toMatch(/It has no licence.*SKILL\.md:6 looks like a secret/s);
    expect(await said(box, '--licence', 'Proprietary')).toContain('forbids copies');
    expect(await said(box, '--licence', 'MIT', '--not-secret', 'SKILL.md:6')).toBe('ready');
    expect(await said(box, '--forge', 'gitea')).toContain('A local repository has no pull requests');
  });

  it('for a deprecated skill', async () => {
    expect(await said(await withSkills({ notes: { ...MIT, status: 'deprecated' } }))).toContain('it is deprecated');
  });

  it('without a token, or with a login in the address, before anything is sent', async () => {
    const box = await personal(await withSkills());
    const site = await githubRepository(box);
    const refusal = async (to, ...flags) => {
      const { status, stderr } = await box.run(graduate(to, ...flags), { env: { ATLAS_FORGE_TOKEN: ' ' } });
      return status === 2 ? stderr : '';
    };
    expect(await refusal(site.url, '--forge', 'github')).toContain('needs a token');
    for (const to of [
      site.url.replace('//', '//bot:made-up@'),
      site.url.replace('//', '//made-up@'),
      `${site.url}?t=made-up`,
    ])
      expect(await refusal(to)).toMatch(/^atlas: Give the catalog's address with no login or query(?!.*made-up)/s);
    expect(site.requests).toEqual([]);
  });

  it.each(['skills', 'skills/notes', '.claude-plugin', LIST])("where the catalog's %s is a link", async (path) => {
    const box = await personal(await withSkills());
    const catalog = sandbox();
    catalog.folder(join(path, '..'));
    symlinkSync(catalog.folder('../elsewhere'), catalog.path(path));
    catalog.commit();
    expect((await approving(box, graduate(catalog.root))).stderr).toContain(`${path} is a link`);
    expect([catalog.git('branch', '--list', BRANCH), catalog.snapshot(catalog.path('../elsewhere'))]).toEqual(['', {}]);
  });

  it('for an outside skill and its patch', async () => {
    const box = await withSkills();
    await box.atlas(['skills', 'add', sandbox({ 'SKILL.md': skillText('notes', MIT) }).root]);
    expect(await said(box)).toContain('it is an outside skill');
    await box.atlas(['skills', 'patch', 'notes', ...ENTRY], { input: 'Sort them.' });
    expect((await box.atlas(['skills', 'graduate', 'notes-patch', '--to', box.root])).stderr).toContain(
      'it is a patch',
    );
  });

  it("where the catalog's name or branch is somebody else's", async () => {
    const box = await personal(await withSkills());
    const catalog = sandbox({ [LIST]: '{"plugins": [{"name": "notes", "source": "./theirs"}]}' });
    expect((await approving(box, graduate(catalog.root))).stderr).toContain('The catalog has another notes');
    catalog.git('branch', BRANCH, catalog.git('commit-tree', 'HEAD^{tree}', '-m', 'theirs').trim());
    catalog.write(LIST, '{"plugins": []}');
    catalog.commit();
    expect((await box.atlas(graduate(catalog.root))).stderr).toContain("holds somebody else's work");
    expect(graduations(box)).toEqual([]);
  });
});
