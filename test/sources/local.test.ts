import { expect, test } from 'vitest';
import { sandbox } from '../support/in-sandbox.ts';

const json = JSON.stringify;
const resolve = (box, ...words) => box.json(['skills', 'resolve', ...words, '--offline']);
const versionsIn = (run) =>
  run.needs.flatMap(({ versions }) => versions.map(({ name, version }) => `${name} ${version}`));
const skill = (description, more = '', status = 'verified') =>
  `---\ndescription: ${description}\nstatus: ${status}\n${more}\n---\nText\n`;

const PACKAGE = json({
  name: '@acme/app',
  dependencies: {
    react: '^19.0.0',
    '@acme/ui': '1.0.0',
    sibling: 'workspace:*',
    fork: 'github:acme/fork',
    '@corp/auth': '1.0.0',
  },
  devDependencies: { '@types/react': '^19.0.0' },
});
const NPM = { 'package.json': PACKAGE, '.npmrc': '@corp:registry=http://127.0.0.1/\n' };
const NPM_LOCK = json({ packages: { 'node_modules/react': { version: '19.1.0' } } });
const PYPROJECT =
  '[project]\nname = "app"\ndependencies = ["Flask_Login[x]>=0.6", "inner", "mine @ file:///x"]\n[tool.uv.sources]\ninner = { workspace = true }\n';

test.each([
  ['npm', { ...NPM, 'package-lock.json': `\ufeff${NPM_LOCK}` }, ['react 19.1.0']],
  [
    'pnpm',
    {
      ...NPM,
      'pnpm-lock.yaml':
        "lockfileVersion: '9.0'\nimporters:\n  .:\n    dependencies:\n      react:\n        specifier: ^19.0.0\n        version: 19.1.0(peer@1.0.0)\n",
    },
    ['react 19.1.0'],
  ],
  [
    'Yarn 1',
    {
      ...NPM,
      'yarn.lock': 'react@^16.0.0:\r\n  version "16.0.0"\r\n\r\nreact@*, react@^19.0.0:\r\n  version "19.1.0"\r\n',
    },
    ['react 19.1.0'],
  ],
  ['later Yarn', { ...NPM, 'yarn.lock': '"react@npm:^19.0.0":\n  version: 19.1.0\n' }, ['react 19.1.0']],
  ['Bun', { ...NPM, 'bun.lock': '{ "packages": { "react": ["react@19.1.0", "", {}], }, }' }, ['react 19.1.0']],
  [
    'a workspace',
    {
      'package.json': json({ dependencies: { web: '*' } }),
      'apps/web/package.json': json({ name: 'web', dependencies: { react: '*' } }),
      'package-lock.json': NPM_LOCK,
    },
    ['react 19.1.0'],
  ],
  [
    'uv',
    {
      'pyproject.toml': PYPROJECT,
      'uv.lock':
        '[[package]]\nname = "flask-login"\nversion = "0.6.3"\nsource = { registry = "https://pypi.org/simple" }\n',
    },
    ['flask-login 0.6.3'],
  ],
  [
    'Poetry',
    {
      'pyproject.toml': '[tool.poetry.dependencies]\npython = "^3.11"\nDjango = "^5"\nlib = { path = "lib" }\n',
      'poetry.lock': '[[package]]\nname = "django"\nversion = "5.1"\n',
    },
    ['django 5.1'],
  ],
  [
    'Pipenv',
    { Pipfile: '[packages]\nflask = "*"\n', 'Pipfile.lock': json({ default: { flask: { version: '==3.0.1' } } }) },
    ['flask 3.0.1'],
  ],
  [
    'pip',
    { 'requirements.txt': '# note\n-e .\nrequests==2.32.0 ; python_version>"3"\nnumpy>=2\ngit+https://x.test/y\n' },
    ['requests 2.32.0', 'numpy null'],
  ],
  [
    'Go',
    {
      'go.mod':
        'module x.test/acme/app\nrequire (\n\tx.test/gin-gonic/gin v1.10.0\n\tx.test/a/deep v1.0.0 // indirect\n\tx.test/acme/lib v0.1.0\n)\nrequire x.test/b/local v0.0.0\nreplace x.test/b/local => ../local\n',
    },
    ['x.test/gin-gonic/gin 1.10.0'],
  ],
  [
    'Cargo',
    {
      'Cargo.toml': '[dependencies]\nrand = "0.8"\ninner = { path = "inner" }\n',
      'Cargo.lock': ['0.8.5', '0.9.0']
        .map(
          (version) =>
            `[[package]]\nname = "rand"\nversion = "${version}"\nsource = "sparse+https://index.crates.io/"\n`,
        )
        .join(''),
    },
    ['rand 0.8.5'],
  ],
])('needs are derived from %s, without private packages', async (_, files, expected) => {
  expect(versionsIn(await resolve(sandbox(files)))).toEqual(expected);
});

test('derived needs are bounded, and a damaged manifest is named and hides no other', async () => {
  const dependencies = Object.fromEntries(Array.from({ length: 40 }, (_, at) => [`lib${at}`, '1']));
  const run = await resolve(
    sandbox({ 'package.json': json({ dependencies }), 'Cargo.toml': '[oops', 'requirements.txt': 'flask==3.0' }),
  );
  expect([run.needs.length, run.needs[1].need, ...run.notes]).toEqual([
    12,
    'flask',
    expect.stringContaining('Cargo.toml could not be read'),
    expect.stringContaining('12 of 41'),
  ]);
});

test('a need names a dependency as people spell it', async () => {
  const names = ['next', 'react', 'react-router', '@sentry/react', '@prisma/client'];
  const box = sandbox({ 'package.json': json({ dependencies: Object.fromEntries(names.map((name) => [name, '1'])) }) });
  const found = async (need) => (await resolve(box, need)).needs[0].versions.map(({ name }) => name);
  expect(await Promise.all(['Next.js caching', 'React Router loaders', 'prisma', 'http client'].map(found))).toEqual([
    ['next'],
    ['react-router', 'react'],
    ['@prisma/client'],
    [],
  ]);
});

test.each([
  ['React 18 hooks.', '', 'outdated'],
  ['React hooks.', 'compatibility: Requires react >=17 <19', 'outdated'],
  ['React hooks.', 'metadata:\n  react-version: "18.2"', 'outdated'],
  ['React 18+ hooks.', '', 'current'],
  ['Hooks in React 18 and 19.', '', 'current'],
  ['Hooks in React 17-20.', '', 'current'],
  ['Moves hooks from React 18.', 'compatibility: react@19', 'current'],
  ['React hooks, with Preact 10.', '', 'current'],
  ['Git hooks.', '', 'missing'],
])('with React 19, a verified skill on "%s" %j is %s', async (description, more, state) => {
  const box = sandbox({
    ...NPM,
    'package-lock.json': NPM_LOCK,
    '.atlas/skills/one/SKILL.md': skill(description, more),
  });
  expect((await resolve(box, 'react', 'hook')).needs[0]).toMatchObject({
    skill: { state },
    verified: state === 'current' ? 'one' : null,
  });
});

test('a skill that is deprecated, or has changed since it was verified, is outdated', async () => {
  const box = sandbox({
    '.atlas/skills/old/SKILL.md': skill('Deploys.', '', 'deprecated'),
    '.atlas/skills/edited/SKILL.md': skill('データベースの移行を行う'),
    '.atlas/decisions.jsonl': `${json({ v: 1, at: '2026', skill: 'edited', action: 'promote', to: 'verified', reason: '', content: 'other' })}\n`,
  });
  expect(
    await Promise.all(
      ['deploying', 'データベース'].map(async (need) => (await resolve(box, need)).needs[0].skill.reasons),
    ),
  ).toEqual([['it is deprecated'], ['it has changed since it was verified']]);
});

test('without init it answers from what is here, and leaves nothing behind', async () => {
  const box = sandbox({ '.claude/skills/pdf/SKILL.md': skill('Fills forms.', '', 'draft') });
  const before = box.snapshot();
  expect(await box.atlas(['skills', 'resolve', 'pdf'])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/mirrors +`pdf`[\s\S]*need `atlas init`/),
  });
  expect(
    await Promise.all(
      [
        ['skills', 'resolve', 'pdf', '--all'],
        ['skills', 'docs', 'pdf'],
        ['sources', 'allow', 'context7'],
      ].map(async (args) => (await box.atlas(args)).status),
    ),
  ).toEqual([2, 2, 2]);
  expect(box.snapshot()).toEqual(before);
});
