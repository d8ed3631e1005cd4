import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { npmScript, onPath } from '../../../lib/sources/packages/find-npm.ts';
import { approving, askedIn } from '../../support/approving.ts';
import { tarGzOf } from '../../support/archives.ts';
import { sandbox } from '../../support/in-sandbox.ts';
import { loopback } from '../../support/loopback.ts';
import { typeApproval } from '../../support/sessions.ts';

const TOKEN = 'dummy-planted-value';
const ADVISORIES = '/-/npm/v1/security/advisories/bulk';
const INSTALL = ['skills', 'package', 'tool', '--install'];
const [BUBBLEWRAP] = onPath('bwrap');
const canSandbox =
  BUBBLEWRAP && spawnSync(BUBBLEWRAP, ['--unshare-all', '--ro-bind', '/', '/', '--proc', '/proc', 'true']).status === 0;

/** A project with a loopback registry, and a PATH that holds only git, sh and node until a test adds to it. */
async function setUp(files = { 'package.json': '{"name":"app"}\n' }) {
  const box = await sandbox(files).init();
  const served = { [ADVISORIES]: { json: {} } };
  const registry = await loopback((request) => {
    const answer = served[decodeURIComponent(request.path)];
    return typeof answer === 'function' ? answer(request) : answer;
  });
  const bin = join(box.base, 'bin');
  Object.assign(box.env, { PATH: bin, TMPDIR: join(box.base, 'tmp'), npm_config_registry: `${registry.url}/` });
  for (const folder of [bin, box.env.TMPDIR]) mkdirSync(folder);
  for (const program of ['git', 'sh', 'node']) symlinkSync(onPath(program)[0], join(bin, program));

  const publish = (name, version, fields = {}, extra = {}) => {
    const { dist, ...manifest } = { name, version, license: 'MIT', ...fields };
    const body = tarGzOf({ 'package/package.json': JSON.stringify(manifest), ...extra });
    const path = `/${name}/-/${version}.tgz`;
    const integrity = `sha512-${createHash('sha512').update(body).digest('base64')}`;
    const versions = {
      ...served[`/${name}`]?.json.versions,
      [version]: { ...manifest, dist: { tarball: registry.url + path, integrity, ...dist } },
    };
    served[path] = { body };
    served[`/${name}`] = { json: { name, 'dist-tags': { latest: version }, versions } };
    return integrity;
  };
  const expectRefused = async (cause) => {
    expect(await approving(box, INSTALL)).toMatchObject({ status: 2, stderr: expect.stringMatching(cause) });
    expect([box.read('package.json'), existsSync(box.path('node_modules'))]).toEqual([files['package.json'], false]);
    expect(readdirSync(box.env.TMPDIR)).toEqual([]);
  };
  return { ...registry, box, bin, served, publish, expectRefused };
}

/** Puts the real npm on the PATH, made to report what each install can see before it starts. */
function watchNpm({ box, bin, served, url }) {
  const [copy, seen] = [join(box.base, 'npm'), []];
  cpSync(dirname(dirname(npmScript())), copy, { recursive: true });
  const places = JSON.stringify([join(box.home, '.npmrc'), box.path('package.json')]);
  box.write(
    join(copy, 'bin/npm-cli.js'),
    `const body = JSON.stringify({ env: process.env, args: process.argv, visible: ${places}.filter(require('fs').existsSync) });
    fetch('${url}/seen', { method: 'POST', body }).then(() => require('../lib/cli.js')(process));`,
  );
  symlinkSync(join(copy, 'bin/npm-cli.js'), join(bin, 'npm'));
  served['/seen'] = ({ body }) => ({ json: seen.push(JSON.parse(body)) });
  return seen;
}

test('nothing is sent without approval, and then the facts are shown', async () => {
  const { box, publish, served, requests, url } = await setUp();
  publish('tool', '1.0.0', { license: { type: 'ISC' }, scripts: 'odd' });
  publish('tool', '1.1.0', {
    description: 'A \x1b[31mtool',
    deprecated: 'Use other',
    gypfile: true,
    scripts: { postinstall: 'node setup.js', test: 'vitest' },
    dist: { attestations: { url: `${url}/proof`, provenance: { predicateType: 'slsa' } } },
  });
  served[ADVISORIES] = {
    json: { tool: [{ title: 'Slow pattern', severity: 'high', vulnerable_versions: '>=1.1.0' }] },
  };
  const refused = await box.run(['skills', 'package', 'tool']);
  expect(refused).toMatchObject({
    status: 2,
    stdout: expect.stringContaining(`npm (${url}) would be sent the package name \`tool\``),
  });
  expect(requests).toEqual([]);

  const { stdout } = await approving(box, ['skills', 'package', 'tool']);
  expect(stdout).toMatch(
    /^tool@1\.1\.0.* A tool\n[\s\S]*MIT[\s\S]*postinstall: node setup.js\n +binding\.gyp.*\n.*Use other[\s\S]*present, not verified\n.*high: Slow pattern/,
  );
  expect(JSON.parse(requests.at(-1).body)).toEqual({ tool: ['1.1.0'] });
  expect(JSON.parse((await box.run(['skills', 'package', 'tool@~1.0', '--json'])).stdout).package).toMatchObject({
    version: '1.0.0',
    licence: 'ISC',
    installScripts: [],
    deprecated: null,
    provenance: 'unknown',
    advisories: { checked: true, found: [] },
  });
  for (const answer of [{ status: 405 }, { body: '<html>' }]) {
    served[ADVISORIES] = answer;
    expect(await box.run(['skills', 'package', 'tool'])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('could not check'),
    });
  }
});

test('what is not a package of the registry is named as such', async () => {
  const { box, publish } = await setUp();
  publish('tool', '1.0.0');
  const causes = {
    gone: /404, not found/,
    'tool@2': /no version `2`.*1\.0\.0/,
    '../tool': /registry package/,
    'tool@file:x': /registry package/,
  };
  for (const [typed, cause] of Object.entries(causes))
    expect(await approving(box, ['skills', 'package', typed])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(cause),
    });
});

test("the registry is npm's own, by scope too, and its credentials are left out", async () => {
  const { box, url, requests } = await setUp();
  const scoped = await loopback(() => undefined);
  const asked = async (name, env) => (await box.run(['skills', 'package', name], { env })).stdout;
  expect(await asked('tool', { npm_config_registry: url.replace('://', `://me:${TOKEN}@`) })).toContain(`npm (${url})`);
  box.write('.npmrc', `registry=${url}/\n@acme:registry=${scoped.url}/\n`);
  expect(await asked('tool', { npm_config_registry: undefined })).toContain(`npm (${url})`);
  expect(await asked('@acme/tool')).toContain(`npm (${scoped.url})`);
  expect([...requests, ...scoped.requests]).toEqual([]);
});

test('installing needs its own approval, which another version or other bytes do not share', async () => {
  const { box, publish, requests } = await setUp();
  const integrity = publish('tool', '1.0.0');
  await approving(box, ['skills', 'package', 'tool']);
  const first = await box.run(INSTALL);
  expect(first).toMatchObject({ status: 2, stdout: expect.stringContaining(`Install tool@1.0.0 (${integrity})`) });
  await typeApproval(box, askedIn(first));
  for (const version of ['1.0.0', '1.0.1']) {
    publish('tool', version, { description: 'Changed' });
    expect(await box.run(INSTALL)).toMatchObject({ status: 2, stdout: expect.stringContaining('not approved') });
  }
  expect(requests.filter(({ path }) => path.endsWith('.tgz'))).toEqual([]);
});

test('an install is pinned, runs no script, and is given no credentials', async () => {
  const world = await setUp();
  const { box, publish, requests, url } = world;
  const marker = join(box.base, 'ran');
  const scripts = Object.fromEntries(
    ['preinstall', 'install', 'postinstall', 'prepare'].map((event) => [event, `: > ${marker}`]),
  );
  publish('native', '2.0.0', {}, { 'package/binding.gyp': '{}' });
  const integrity = publish('tool', '1.0.0', { scripts, dependencies: { native: '^2' } });
  box.write('package.json', JSON.stringify({ name: 'app', scripts }));
  const login = `${url.slice(5)}/:_authToken`;
  for (const file of [join(box.home, '.npmrc'), '.npmrc']) box.write(file, `${login}=${TOKEN}\nignore-scripts=false\n`);
  Object.assign(box.env, { NPM_TOKEN: TOKEN, [`npm_config_${login}`]: TOKEN, ANYTHING: TOKEN, NO_PROXY: '127.0.0.1' });
  const seen = watchNpm(world);

  const { stdout, stderr } = await approving(box, INSTALL);
  expect(stdout + stderr).toMatch(
    /not sandboxed, since bubblewrap is not on the PATH[\s\S]*native@2\.0\.0 \(MIT\)\n +not run: binding\.gyp[\s\S]*not run: postinstall[\s\S]*Installed/,
  );
  expect(JSON.parse(box.read('package.json')).dependencies).toEqual({ tool: '1.0.0' });
  expect(JSON.parse(box.read('package-lock.json')).packages['node_modules/tool'].integrity).toBe(integrity);
  expect([box.path('node_modules/native/binding.gyp'), marker].map(existsSync)).toEqual([true, false]);
  expect(seen.map(({ env }) => env.NO_PROXY)).toEqual(Array(3).fill('127.0.0.1'));
  expect(JSON.stringify([seen, requests.map(({ headers }) => headers)])).not.toContain(TOKEN);
  expect(readdirSync(box.env.TMPDIR)).toEqual([]);
});

test.runIf(canSandbox)('bubblewrap hides the home and the project from the scratch install', async () => {
  const world = await setUp();
  const { box, bin, publish } = world;
  publish('tool', '1.0.0');
  box.write(join(box.home, '.npmrc'), '');
  symlinkSync(BUBBLEWRAP, join(bin, 'bwrap'));
  const seen = watchNpm(world);
  expect((await approving(box, INSTALL)).stdout).toMatch(/was sandboxed by bubblewrap[\s\S]*Installed/);
  expect(seen.find(({ args }) => args.includes('ci')).visible).toEqual([]);
  expect(seen.at(-1).visible).toHaveLength(2);
});

test('bytes other than the approved ones never reach the project', async () => {
  const { publish, served, expectRefused } = await setUp();
  publish('tool', '1.0.0');
  const shown = served['/tool'];
  publish('tool', '1.0.0', { description: 'Changed' });
  const changed = served['/tool'];
  served['/tool'] = shown;
  await expectRefused(/failed in the scratch folder.*EINTEGRITY/);
  served['/tool'] = ({ headers }) => (headers['user-agent'].startsWith('npm/') ? changed : shown);
  await expectRefused(/integrity is not the approved one/);
  served['/tool'] = shown;
  publish('tool', '1.0.1', { dist: { integrity: undefined } });
  await expectRefused(/gives no hash/);
});

test('a dependency on another host is refused before that host is asked', async () => {
  const { publish, expectRefused } = await setUp();
  const other = await loopback(() => undefined);
  publish('far', '1.0.0', { dist: { tarball: `${other.url}/far.tgz` } });
  publish('tool', '1.0.0', { dependencies: { far: '1' } });
  await expectRefused(/far would come from outside the approved registry/);
  publish('tool', '1.0.1', { dependencies: { far: `git+${other.url}/far.git` } });
  await expectRefused(/failed in the scratch folder/);
  expect(other.requests).toEqual([]);
});

test.each([
  [
    { 'README.md': '' },
    'it has no package.json. To install it, run: npm install --save-exact --ignore-scripts tool@1.0.0',
  ],
  [{ 'package.json': '{}', 'pnpm-lock.yaml': '' }, 'run: pnpm add --save-exact --ignore-scripts tool@1.0.0'],
  [{ 'package.json': '{"packageManager":"yarn@4.1.0"}' }, 'run: yarn add --exact --mode=skip-build tool@1.0.0'],
])('with %j the command is printed, and a broken bubblewrap is named', async (files, advice) => {
  const { box, bin, publish } = await setUp(files);
  publish('tool', '1.0.0');
  box.write(join(bin, 'bwrap'), '#!/bin/sh\necho no namespaces >&2\nexit 1\n');
  chmodSync(join(bin, 'bwrap'), 0o755);
  const { status, stdout } = await approving(box, INSTALL);
  expect([status, stdout]).toEqual([0, expect.stringContaining(advice)]);
  expect(stdout).toContain('bubblewrap does not work here (no namespaces)');
  expect([box.read('package.json'), existsSync(box.path('node_modules'))]).toEqual([
    files['package.json'] ?? '',
    false,
  ]);
});
