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
  ['git-sync', 'bad-command', 'grep --include=*.go', 5],
  ['oh-my-posh', 'dead-path', 'cd src from inside src', 4],
])('the top ten of %s hold the %s %s, in %i sessions', async (project, kind, key, sessions) => {
  const { pains } = await sandbox().json(['scan', join(DATA, 'transcripts', project)]);
  expect(pains.slice(0, 10)).toContainEqual(expect.objectContaining({ kind, key, sessions }));
});

async function backtestOf(project) {
  const { briefs, ...figures } = (await sandbox().json(['scan', join(DATA, 'transcripts', project), '--backtest']))
    .backtest;
  return { ...figures, sizes: briefs.map(({ text }) => text.length) };
}

test('the backtest foresees at least 65% of the repeat episodes of cli', async () => {
  expect((await backtestOf('cli')).share).toBeGreaterThanOrEqual(0.65);
});

test.each(['cli', 'chkit', 'git-sync', 'oh-my-posh'])(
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

test('corrections reach precision 0.9 with recall 0.5, and none counts inside machine text', () => {
  const prompts = labelled('prompts.jsonl');
  const isFlagged = (text) => eventOf(prompt(text))?.correction !== undefined;
  const flagged = prompts.filter((row) => isFlagged(row.prompt));
  const right = flagged.filter((row) => row.is_correction).length;
  const all = prompts.filter((row) => row.is_correction).length;
  console.log(`corrections: ${right} right of ${flagged.length} flagged, out of ${all}`);
  expect(right / flagged.length).toBeGreaterThanOrEqual(0.9);
  expect(right / all).toBeGreaterThanOrEqual(0.5);
  expect(prompts.filter((row) => isFlagged(`<task-notification>\n${row.prompt}\n</task-notification>`))).toEqual([]);
});
