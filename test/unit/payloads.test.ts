import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseHookInput } from '../../lib/hosts/claude-code/hook-input.ts';
import { bash, failing, tool } from '../support/calls.ts';
import { eventOf, eventOfPayload } from '../support/observed.ts';

const FOLDER = new URL('../fixtures/payloads/', import.meta.url);
const recorded = (name) => JSON.parse(readFileSync(new URL(`${name}.json`, FOLDER), 'utf8'));
const outcomes = (event) => event.searches?.map(({ outcome }) => outcome);

const OUTCOMES = {
  hit: [
    'Bash-find-hits',
    'Bash-grep-hidden',
    'Bash-grep-hits',
    'Bash-grep-huge',
    'Bash-rg-hits',
    'Glob-hits',
    'Glob-truncated',
    'Grep-content-hits',
    'Grep-count-hits',
    'Grep-files-hits',
    'Grep-head-limit',
    'mcp-hits',
    'Bash-grep-partial-error',
  ],
  empty: [
    'Bash-find-none',
    'Bash-git-grep-none',
    'Bash-grep-count-none',
    'Bash-grep-gitignored',
    'Bash-grep-none',
    'Bash-grep-none-after-cd',
    'Bash-grep-none-in-subdir',
    'Bash-grep-none-or-echo',
    'Bash-grep-none-pipe-head',
    'Bash-in-subagent',
    'Bash-rg-none',
    'Glob-none',
    'Grep-content-none',
    'Grep-count-none',
    'Grep-files-none',
    'mcp-none',
    'mcp-structured',
    'Bash-grep-none-and',
    'Bash-xargs-grep-none',
  ],
  error: [
    'Bash-find-missing-path',
    'Bash-grep-missing-path-pipe-head',
    'Bash-grep-bad-regex',
    'Bash-grep-missing-path',
    'Bash-grep-missing-path-devnull',
    'Bash-rg-bad-regex',
    'Glob-missing-path',
    'Grep-bad-regex',
    'Grep-missing-path',
  ],
  timeout: ['Bash-timeout-grep'],
  crash: ['mcp-error', 'Bash-not-found'],
};
const DEAD_PATHS = [
  'Bash-find-missing-path',
  'Bash-grep-missing-path-pipe-head',
  'Bash-grep-missing-path',
  'Bash-grep-partial-error',
  'Bash-ls-missing',
  'Glob-missing-path',
  'Grep-missing-path',
  'Read-missing',
];

const toolPayloads = readdirSync(FOLDER).flatMap((file) => /^(PostToolUse.*)\.json$/.exec(file)?.[1] ?? []);

test.each(toolPayloads)('the recorded payload %s is understood', (name) => {
  const short = name.replace(/^\w+-/, '');
  const expected = Object.keys(OUTCOMES).find((outcome) => OUTCOMES[outcome].includes(short));
  const event = eventOfPayload(recorded(name));
  expect(outcomes(event)).toEqual(expected && [expected]);
  expect(event.deadPath !== undefined).toBe(DEAD_PATHS.includes(short));
});

test('paths are relative to the checkout, wherever the shell is', () => {
  expect(eventOfPayload(recorded('PostToolUse-Bash-grep-none-in-subdir')).searches[0].scope).toEqual(['src/db.ts']);
  expect(eventOfPayload(recorded('PostToolUse-Read-relative')).opened).toEqual(['src/db.ts']);
  expect(eventOf({ ...bash('cd src && grep x a.ts', 'x'), cwd: '/project/src' }).searches[0].scope).toEqual([
    'src/a.ts',
  ]);
  expect(eventOf({ ...bash('cd ../lib && grep x a.ts', 'x'), cwd: '/project/lib' }).searches[0].scope).toEqual([
    'lib/a.ts',
  ]);
  expect(eventOf(bash('cat /d/repo/src/a.go .claude/worktrees/w1/b.go', 'x'), 'D:/repo').opened).toEqual([
    'src/a.go',
    'b.go',
  ]);
});

test('a skill load is an event whether the model or the user asked for it', () => {
  expect(eventOfPayload(recorded('PostToolUse-Skill-ok'))).toMatchObject({ type: 'skill', name: 'demo' });
  expect(eventOfPayload(recorded('UserPromptExpansion-plugin'))).toMatchObject({ type: 'skill', name: 'evolve' });
});

test('a task notification is not a prompt', () => {
  expect(parseHookInput(recorded('UserPromptSubmit-task-notification'), new Date()).activity).toBeUndefined();
  expect(eventOfPayload(recorded('UserPromptSubmit-plain')).type).toBe('prompt');
});

test.each([
  undefined,
  null,
  '',
  7,
  {},
  { output: '' },
  { stdout: null },
  { mode: 'ranked', numFiles: 0 },
  [{ type: 'image' }],
])('the unknown response %j is never an empty search', (response) => {
  const calls = [
    ['Bash', { command: 'grep -r x .' }],
    ['Grep', { pattern: 'x' }],
    ['Glob', { pattern: 'x' }],
    ['WebSearch', { query: 'x' }],
    ['mcp__docs__search', { query: 'x' }],
  ];
  for (const [name, input] of calls) expect(outcomes(eventOf(tool(name, input, response)))).toEqual(['unknown']);
});

test('web and MCP searches are told from other tools', () => {
  const web = (content) => tool('WebSearch', { query: 'zod mini' }, { results: [{ content }, 'Some prose.'] });
  expect(outcomes(eventOf(web([{ title: 't', url: 'u' }])))).toEqual(['hit']);
  expect(outcomes(eventOf(web([])))).toEqual(['empty']);
  expect(
    outcomes(eventOf(tool('mcp__gh__searchCode', { q: 'x' }, [{ type: 'text', text: 'No results found.' }]))),
  ).toEqual(['empty']);
  expect(outcomes(eventOf(tool('mcp__search__create_issue', { title: 'x' }, [])))).toBeUndefined();
  expect(outcomes(eventOf(tool('mcp__editor__search_and_replace', { query: 'x' }, [])))).toBeUndefined();
});

test.each([
  "The user doesn't want to proceed with this tool use.",
  '<tool_use_error>Sibling tool call errored</tool_use_error>',
  'Permission to use Bash with command grep has been denied.',
])('a call that ended with "%s" never ran', (error) => {
  const event = eventOf(failing('Bash', { command: 'grep -r x .' }, error));
  expect([event.status, event.searches, event.failure]).toEqual(['cancelled', undefined, undefined]);
});
