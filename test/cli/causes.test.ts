import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { bash, bashFails, failing, read, readMissing } from '../support/calls.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { misled, SHOP, wrongScript } from '../support/instructions.ts';
import { inSessions, wrongTurn } from '../support/sessions.ts';

const places = async (box) =>
  (await box.json(['scan'])).pains.flatMap(({ causes }) => causes.map(({ file, line }) => `${file}:${line}`));
const LINE = 'Login is in `lib/auth.ts`.\n';

test('every kind of instruction file is searched, with its imports', async () => {
  const files = [
    ...[
      'AGENTS.md',
      'GEMINI.md',
      'docs/agents.txt',
      '.cursorrules',
      '.github/copilot-instructions.md',
      'web/AGENTS.md',
    ],
    ...['.cursor/rules/a.mdc', '.claude/rules/a.md', '.claude/agents/a.md', '.claude/commands/a/b.md'],
    '.claude/skills/a/SKILL.md',
  ];
  const others = ['README.md', 'docs/quoted.md', 'node_modules/a/AGENTS.md', 'notes.json'];
  const texts = Object.fromEntries([...files, ...others].map((file) => [file, LINE]));
  const box = misled(
    { ...texts, 'CLAUDE.md': 'See @docs/agents.txt, @notes.json and `@docs/quoted.md`.\n' },
    wrongTurn,
  );
  expect((await places(box)).sort()).toEqual(files.map((file) => `${file}:1`).sort());
});

test('a dead name is reported after one episode, in scan, why and the page', async () => {
  const box = misled({ 'CLAUDE.md': `# Shop\n\n${LINE}` }, wrongTurn, 1);
  const [{ id }] = (await box.json(['scan'])).pains;
  for (const args of [
    ['scan', '--html', '../page.html'],
    ['why', id],
  ])
    expect((await box.atlas(args)).stdout).toContain('Named in `CLAUDE.md:3`: `` Login is in `lib/auth.ts`. ``');
  expect(box.read('../page.html')).toContain('CLAUDE.md:3');
});

test('a ticket names the line, and still counts as untouched', async () => {
  const box = await sandbox({ ...SHOP, 'CLAUDE.md': LINE, 'lib/CLAUDE.md': LINE }).init();
  await inSessions(box, 3, () => wrongTurn(box));
  expect(box.plan()).toContain('- **Named in**: `CLAUDE.md:1`, `lib/CLAUDE.md:1`\n');
  await box.atlas(['purge', '--yes']);
  expect(box.plan()).toBe('');
});

describe('a line that names a missing path', () => {
  test.each([
    'Login is in lib/auth.ts.',
    '| login | ./lib/auth.ts |',
    'See [login](lib/auth.ts).',
    'Anmeldung—`lib/auth.ts`—zuerst lesen',
    "Don't forget to read `lib/auth.ts`.",
    'Never commit without checking `lib/auth.ts`.',
    'Do not use globals. Login is in `lib/auth.ts`.',
    'Run with `--no-cache` on `lib/auth.ts`.',
    'If the tests do not pass, look at `lib/auth.ts`.',
    'To create a session, call `login()` in `lib/auth.ts`.',
    'Verwende `lib/auth.ts`, nicht `a.ts`.',
    '```\nshop/\n├── lib/\n│   └── auth.ts   # login\n└── src/\n```',
    '### `lib/`\n\n- `auth.ts`: login',
    '# Changelog\n# Layout\n- `lib/auth.ts`',
    '`lib/auth.ts` → handles sessions',
    'Legacy tokens are checked in `lib/auth.ts`',
    'Open `lib/auth.ts` (not `a.ts`)',
    "| Don't | Do |\n|---|---|\n| `a.ts` | `lib/auth.ts` |",
    '## Never skip these\n- `lib/auth.ts`',
    '```sh\n# Login\ncat lib/auth.ts\n```',
  ])('is a cause: %j', async (text) => {
    expect(await places(misled({ 'AGENTS.md': text }, wrongTurn))).toHaveLength(1);
  });

  test.each([
    'Never look in `lib/auth.ts`.',
    'Use `src/auth.ts`, not `lib/auth.ts`.',
    'Read src/auth.ts instead of lib/auth.ts',
    'Don’t open `a.ts` or `lib/auth.ts`.',
    'Please do not\nread `lib/auth.ts`.',
    '`lib/auth.ts` no longer exists.',
    '`lib/auth.ts` was moved to `src/`.',
    '❌ lib/auth.ts',
    '`lib/auth.ts` → `web/login.ts`',
    '`lib/auth.ts`: DO NOT USE',
    '`lib/auth.ts` used to hold this',
    "| Don't | Do |\n|---|---|\n| `lib/auth.ts` | `a.ts` |",
    'Renamed lib/auth.ts in v2.',
    '## Changelog\n\n### 1.2\n\n- Tidied `lib/auth.ts`',
    'Käytä `src/auth.ts`, älä `lib/auth.ts`.',
    '`lib/auth.ts` existiert nicht mehr.',
    "N'utilisez pas `lib/auth.ts`.",
    '不要使用 `lib/auth.ts`。',
    'If it exists, read `lib/auth.ts`.',
    '```\nsrc/\n├── lib/\n│   └── auth.ts\n```',
    '## Avoid\n\n- `lib/cart.ts`\n- `lib/auth.ts`',
    '```sh\n# Wrong\ncat lib/auth.ts\n```',
    'Create `lib/auth.ts` for your provider.',
    'Read `lib/auth.ts` if it exists.',
    'See `lib/auth.tsx`, `mylib/auth.ts` and `lib/auth.ts.bak`.',
    'See https://example.invalid/lib/auth.ts',
  ])('is none: %j', async (text) => {
    expect(await places(misled({ 'AGENTS.md': text }, wrongTurn))).toEqual([]);
  });

  test('is a cause when it gives only the last parts, unless those name another file', async () => {
    const steps = (box) => [readMissing(box.path('cmd/tool/cli/commands')), read(box.path('src/auth.ts'))];
    const files = { 'CLAUDE.md': '- `cli/commands`: the commands\n' };
    expect(await places(misled(files, steps))).toEqual(['CLAUDE.md:1']);
    expect(await places(misled({ ...files, 'old/cli/commands/a.go': '' }, steps))).toEqual([]);
  });

  test.each([
    ['it exists now', { 'lib/auth.ts': '' }],
    ['git ignores it', { '.gitignore': 'lib/\n' }],
  ])('is none when %s', async (_, files) => {
    expect(await places(misled({ 'AGENTS.md': LINE, ...files }, wrongTurn))).toEqual([]);
  });
});

test.each([
  ['a script', 'Run `pnpm test:unit`.', 'Run `npm run test:unit:watch`.', wrongScript],
  [
    'a flag',
    'Use `gh pr diff 12 --stat`.',
    'Use `git diff --stat`.',
    () => [bashFails('gh pr diff --stat', 'unknown flag: --stat')],
  ],
  [
    'a wrapper',
    '**Always prefix commands with `rtk`.**',
    '`rtk gain` shows the savings.',
    () => [
      bashFails('rtk bun test', "error: unrecognized subcommand 'bun'\n\nUsage: rtk <COMMAND>", 2),
      bash('bun test', 'ok'),
    ],
  ],
  [
    'a flag that belongs behind two dashes',
    '`cargo test --nocapture`\n`cargo test -- --nocapture`',
    '`cargo test -- --nocapture`',
    () => [
      bashFails('cargo test --nocapture', "error: unexpected argument '--nocapture' found"),
      bash('cargo test -- --nocapture', 'ok'),
    ],
  ],
  [
    'a folder that a build keeps failing on',
    'Run `go build ./cmd/server`.',
    'Run `go build ./cmd/api`.',
    () => [bashFails('go build ./cmd/server', 'stat cmd/server: directory not found')],
  ],
  [
    'a skill',
    'Finish with /commit.',
    'Then commit.',
    () => [failing('Skill', { skill: 'commit' }, '<tool_use_error>Unknown skill: commit</tool_use_error>')],
  ],
  [
    'a command that needs more',
    'Test with `npm run unit`.',
    'Set LOG_LEVEL=info.\nTest with `npm run unit`.',
    () => [bashFails('npm run unit', 'Error: no log level was given'), bash('LOG_LEVEL=info npm run unit', '3 passed')],
  ],
])('%s is found in the line that names it, and in no look-alike', async (_, cause, lookAlike, steps) => {
  expect(await places(misled({ 'CLAUDE.md': cause, 'AGENTS.md': lookAlike }, steps))).toEqual(['CLAUDE.md:1']);
});

test('a script that exists is no cause, though it was run from the wrong folder', async () => {
  const steps = () => [bashFails('cd src && npm run unit', 'npm error Missing script: "unit"')];
  expect(await places(misled({ 'CLAUDE.md': 'Run `npm run unit`.' }, steps))).toEqual([]);
});

test('a line that runs a script in the package that has it is no cause', async () => {
  const text = 'Run `npm run test:unit`.\n\nIn `web/`, run `npm run test:unit`.\n```\ncd web\nnpm run test:unit\n```\n';
  const box = misled({ 'CLAUDE.md': text, 'web/package.json': '{"scripts":{"test:unit":"x"}}' }, wrongScript);
  expect(await places(box)).toEqual(['CLAUDE.md:1']);
});

test('no link or import is followed out of the repository, and a file that cannot be read is named', async () => {
  const box = misled(
    { 'CLAUDE.md': '@../outside.md\n@~/notes.md\n', 'GEMINI.md': Buffer.from(LINE, 'utf16le') },
    wrongTurn,
  );
  for (const file of ['../outside.md', join(box.home, 'notes.md')]) box.write(file, LINE);
  symlinkSync('../outside.md', box.path('AGENTS.md'));
  box.commit();
  expect(await places(box)).toEqual([]);
  const { stdout } = await box.atlas(['scan']);
  expect(stdout).toContain('AGENTS.md is a link that leads out');
  expect(stdout).toContain('GEMINI.md is not UTF-8 text. Save it as UTF-8.');
});
