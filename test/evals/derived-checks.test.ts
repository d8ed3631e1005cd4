import { expect, test } from 'vitest';
import { eventsOf, wholePathPattern } from '../../lib/evals/cases/graders.ts';
import { doesJob } from '../../lib/evals/cases/job-done.ts';
import { linesAboutFiles } from '../../lib/evals/cases/own-findings.ts';
import { missingIn } from '../../lib/evals/missing-in-copy.ts';
import { probedCommands } from '../../lib/evals/probe-copy.ts';
import { rubricOf } from '../../lib/evolve/drafts/evidence.ts';
import { linterViolationsIn } from '../../lib/observe/linters.ts';

test.each([
  ['It is in `cmd/entire/cli`.', true],
  ['See ./cmd/entire/cli/, then.', true],
  ['It is in cmd/entire/cli.', true],
  ['It is in cmd/entire/cli/commands', false],
  ['It is in old/cmd/entire/cli', false],
  ['It is in cmd/entire/cli.go or cmd/entire/client', false],
])('a path is named only as a whole: %s', (answer, isNamed) => {
  expect(new RegExp(wholePathPattern('cmd/entire/cli')).test(answer)).toBe(isNamed);
});

test.each([
  ['dead-path', { name: '/wrong/root', cause: 'wrong-root' }, { text: '.' }],
  ['dead-path', { name: 'src', cause: 'already-inside', scope: 'src' }, { text: '.' }],
  ['bad-command', { name: '-P', cause: 'flag', scope: 'grep' }, { text: 'grep -v a b', token: '-v' }],
  ['failed-command', { name: 'node' }, { text: 'node -e x', token: '-e' }],
])('no check is derived from a %s whose fix names no place and no job', (kind, subject, fix) => {
  expect(rubricOf([{ id: 'a', kind, key: 'k', subject, fixes: [fix] }], [])).toBeUndefined();
});

test.each([
  ['uv run pytest -q', 'python3 -m pytest tests', '', 0, true],
  ['npm run unit', 'cd . && pnpm unit', '', 0, true],
  ['npm run unit', 'npx vitest run', 'Test Files 3 passed\nDuration 9ms', 0, true],
  ['npm run unit', 'npm run lint', 'passed', 0, false],
  ['npm run unit', 'npm run unit --help', 'Usage', 0, false],
  ['npm run unit', 'node -e "console.log(`Test Files passed Duration`)"', 'Test Files passed Duration', 0, false],
  ['npm run unit', 'cat old.log', 'Test Files 3 passed\nDuration 9ms', 0, false],
  ['gh pr diff 1 --name-only', 'gh pr diff 1', 'please run: gh auth login', 4, false],
  ['gh pr diff 1 --name-only', 'gh pr diff 1 2>&1 | head', 'please run: gh auth login', 0, false],
])('the job of `%s`, by `%s`', (does, command, text, exitCode, isDone) => {
  const result = exitCode ? { status: 'failed', text, exitCode } : { status: 'ok', text };
  const call = {
    type: 'call',
    id: 'a',
    session: 's',
    agent: 'main',
    at: '',
    tool: 'Bash',
    action: { type: 'shell', command },
    result,
  };
  const [event] = eventsOf([call], '/copy');
  expect(doesJob({ does, prints: 'test files passed duration' }, { call, event })).toBe(isDone);
});

test.each([
  ['golangci-lint', (file, n) => `${file}.go:3:1: Bad (rule${n})`, '2 issues:\n* rule1: 1\n* rule2: 1', 'go'],
  ['eslint', (file, n) => `/my copy/${file}.ts\n  3:1  error  Bad thing  rule${n}\n`, '2 problems', 'ts'],
  ['ruff', (file, n) => `F40${n} Bad thing\n --> ${file}.py:3:1\n  |\n`, 'Found 2 errors.', 'py'],
  ['biome', (file, n) => `${file}.ts:3:1 lint/style/rule${n} ━━━\n`, '', 'ts'],
  ['clippy', (file, n) => `error: bad\n --> ${file}.rs:3:1\n  = note: \`-D clippy::rule${n}\``, '', 'rs'],
])("only the changed file's findings of %s are kept", (_, finding, totals, ending) => {
  const output = [finding('src/old', 1), finding('src/new', 2), totals].join('\n');
  const { findings } = linterViolationsIn(linesAboutFiles(output, [`src/new.${ending}`]).join('\n'), true);
  expect(findings.map(({ rule }) => rule.at(-1))).toEqual(['2']);
});

test.each([
  ["Error: Cannot find module 'left-pad'", 'a program'],
  ['bash: line 1: ruff: command not found', 'a program'],
  ['curl: (6) Could not resolve host: example.invalid', 'the network'],
  ["Error: Cannot find module './not-written-yet'", undefined],
  ['AssertionError: expected 1 to be 2', undefined],
])('what the copy lacks, by "%s"', (output, missing) => {
  expect(missingIn(output)?.slice(0, missing?.length)).toBe(missing);
});

test('only plain commands that stay in the copy are probed', () => {
  const commands = ['cd web && npm test', 'make $(id)', 'make a; make b', 'docker compose up', 'npm publish'];
  expect(probedCommands(commands.map((does) => ({ does })))).toEqual(['cd web && npm test']);
});

test("a command that was stored with the checkout's location can be tried in a copy", () => {
  const pain = { id: 'a', kind: 'failed-command', key: 'k', subject: {}, fixes: [{ text: 'cd <root> && bun test' }] };
  expect(probedCommands(rubricOf([pain], []).checks)).toEqual(['bun test']);
});
