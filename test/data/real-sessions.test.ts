// Checks against public sessions and model-labelled commands and prompts, which are not part of this repository.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, prompt } from '../support/calls.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { eventOf } from '../support/observed.ts';

const DATA = process.env.ATLAS_TEST_DATA;
const labelled = (name) =>
  readFileSync(join(DATA, name), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

test.each([
  ['cli', 'failed-check', 'errcheck', 17],
  // Five through the Grep tool, and one through find.
  ['cli', 'dead-path', 'cmd/entire/cli/commands', 6],
  ['git-sync', 'bad-command', 'grep --include=*.go', 4],
  ['oh-my-posh', 'dead-path', 'cd src from inside src', 4],
])('the top ten of %s hold the %s %s, in %i sessions', async (project, kind, key, sessions) => {
  const { pains } = await sandbox().json(['scan', join(DATA, 'sessions', project)]);
  expect(pains.slice(0, 10)).toContainEqual(expect.objectContaining({ kind, key, sessions }));
});

test('the top ten of context-evaluator hold the wrapper, the formatter and the unknown skill, with their lessons', async () => {
  const { pains } = await sandbox().json(['scan', join(DATA, 'sessions', 'context-evaluator')]);
  expect(pains.slice(0, 10).map(({ lesson }) => lesson)).toEqual(
    expect.arrayContaining([
      '`rtk` has no subcommand `bun`; run `bun` without it.',
      'biome often fails here on formatting; `bun run lint:fix` fixed that.',
      'There is no skill `commit`.',
    ]),
  );
});

test('recurring pain holds 85% of the labelled failures, and most calls of 7 of the 9 mistakes', async () => {
  const mistakes = [];
  for (const [project, labels] of Object.entries(JSON.parse(readFileSync(join(DATA, 'recurring.json'), 'utf8')))) {
    const recurring = (await sandbox().json(['scan', join(DATA, 'sessions', project)])).pains.filter(
      ({ sessions }) => sessions > 1,
    );
    const countIn = (pains, ids) => ids.filter((id) => pains.some(({ callIds }) => callIds.includes(id))).length;
    const taught = recurring.filter(({ lesson }) => lesson);
    for (const ids of Object.values(labels))
      mistakes.push({ calls: ids.length, found: countIn(recurring, ids), taught: countIn(taught, ids) });
  }
  const [calls, found, taught] = ['calls', 'found', 'taught'].map((field) =>
    mistakes.reduce((sum, one) => sum + one[field], 0),
  );
  const mostlyFound = mistakes.filter((one) => one.found > one.calls / 2).length;
  console.log(
    `found ${found} of ${calls} calls, ${taught} with a lesson; ${mostlyFound} of ${mistakes.length} mistakes`,
  );
  expect(found / calls).toBeGreaterThanOrEqual(0.85);
  expect(mostlyFound).toBeGreaterThanOrEqual(7);
});

async function backtestOf(project) {
  const { briefs, ...figures } = (await sandbox().json(['scan', join(DATA, 'sessions', project), '--backtest']))
    .backtest;
  return { ...figures, sizes: briefs.map(({ text }) => text.length) };
}

test('the backtest foresees at least 65% of the repeat episodes of cli', async () => {
  expect((await backtestOf('cli')).share).toBeGreaterThanOrEqual(0.65);
});

test.each(['cli', 'context-evaluator', 'oh-my-posh', 'git-sync', 'chkit', 'cipher-box', 'entire-graph'])(
  'every brief of %s is at most 600 characters',
  async (project) => {
    const { foreseen, repeats, share, briefed, sizes, meanCharacters, lines, unusedLines } = await backtestOf(project);
    const longest = Math.max(...sizes);
    console.log(
      `${project}: foreseen ${foreseen} of ${repeats} (${share === null ? 'no share' : `${Math.round(100 * share)}%`});`,
      `briefs in ${briefed} of ${sizes.length} sessions, mean ${meanCharacters} and at most ${longest} characters;`,
      `${unusedLines} of ${lines} lines of no use`,
    );
    expect(longest).toBeGreaterThan(0);
    expect(longest).toBeLessThanOrEqual(600);
  },
);

test('at least 97% of commands are classed correctly', () => {
  const commands = labelled('commands.jsonl');
  const right = commands.filter(
    ({ command, is_search }) => (eventOf(bash(command)).searches !== undefined) === is_search,
  );
  console.log(`commands: ${right.length} of ${commands.length}`);
  expect(right.length / commands.length).toBeGreaterThanOrEqual(0.97);
});

test('corrections reach precision 0.9 with recall 0.9, and none counts inside machine text', () => {
  const prompts = labelled('prompts.jsonl');
  const isFlagged = (text) => eventOf(prompt(text))?.correction !== undefined;
  const flagged = prompts.filter((row) => isFlagged(row.prompt));
  const right = flagged.filter((row) => row.is_correction).length;
  const all = prompts.filter((row) => row.is_correction).length;
  console.log(`corrections: ${right} right of ${flagged.length} flagged, out of ${all}`);
  expect(right / flagged.length).toBeGreaterThanOrEqual(0.9);
  expect(right / all).toBeGreaterThanOrEqual(0.9);
  expect(prompts.filter((row) => isFlagged(`<task-notification>\n${row.prompt}\n</task-notification>`))).toEqual([]);
});
