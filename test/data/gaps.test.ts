// Gaps in public sessions, which are not part of this repository.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gapsIn } from '../support/gaps.ts';
import { sandbox } from '../support/in-sandbox.ts';

const folderOf = (project) => join(process.env.ATLAS_TEST_DATA, 'sessions', project);

async function importedGaps(project) {
  const box = await sandbox().init();
  expect((await box.atlas(['scan', folderOf(project), '--import'])).status).toBe(0);
  const gaps = await gapsIn(box.root);
  const lineOf = ({ confidence, evidence, topic }) => `${confidence} ${evidence.sessions}/${evidence.of} ${topic}`;
  console.log([project, ...gaps.slice(0, 7).map(lineOf)].join('\n'));
  return gaps;
}

/** The blocks of each transcript's messages, read with none of our code. A copied block counts once. */
function rawBlocks(project, type) {
  const seen = new Set();
  const isNew = (id) => !seen.has(id) && seen.add(id);
  const files = readdirSync(folderOf(project)).filter((name) => name.endsWith('.jsonl'));
  return files.map((name) =>
    readFileSync(join(folderOf(project), name), 'utf8')
      .split('\n')
      .filter((line) => line.includes(`"${type}"`))
      .flatMap((line) => JSON.parse(line).message?.content ?? [])
      .filter((block) => block.type === type && isNew(block.id ?? block.tool_use_id)),
  );
}

const rawCommands = (project) =>
  rawBlocks(project, 'tool_use').map((calls) => calls.map(({ input }) => input.command ?? '').join('\n'));

test('the first gaps of cli are its linter and its routine before a commit, as the transcripts bear out', async () => {
  const [lint, routine] = await importedGaps('cli');
  expect(lint.topic).toMatch(/^Keeps breaking \d+ rules of golangci-lint, most often .*`errcheck`/);
  expect(lint.confidence).toBeGreaterThanOrEqual(0.7);
  expect(lint.rubric.checks).toContainEqual({ does: 'mise run lint' });
  expect(routine.topic).toBe('Runs `mise run fmt`, then `mise run lint`, then `mise run test`');

  const finding = /\.go:\d+:\d+: .* \([a-z]\w+\)$|\(typecheck\)$/m;
  const textOf = (content) => (Array.isArray(content) ? content.map(({ text }) => text).join('\n') : content);
  const sessions = rawBlocks('cli', 'tool_result');
  const linted = sessions.filter((results) => results.some(({ content }) => finding.test(textOf(content)))).length;
  const inOrder = rawCommands('cli').filter((text) =>
    /mise run fmt.*mise run lint.*mise run test(?!:)/s.test(text),
  ).length;
  console.log(`Of ${sessions.length} transcripts, ${linted} hold a finding, and ${inOrder} the routine in order`);
  expect(Math.abs(lint.evidence.sessions - linted)).toBeLessThanOrEqual(0.1 * linted);
  expect(Math.abs(lint.evidence.of - sessions.length)).toBeLessThanOrEqual(0.1 * sessions.length);
  // The plain count also takes in runs that failed, or had another command or a prompt in between.
  expect(routine.evidence.sessions).toBeLessThanOrEqual(inOrder);
  expect(routine.evidence.sessions).toBeGreaterThanOrEqual(0.6 * inOrder);
});

test.each(['chkit', 'git-sync', 'oh-my-posh'])(
  'each command in a sequence of %s was run that often',
  async (project) => {
    const sequences = (await importedGaps(project)).filter(({ kind }) => kind === 'sequence');
    const sessions = rawCommands(project);
    expect(sequences).not.toEqual([]);
    for (const { rubric, evidence, topic } of sequences) {
      const holding = sessions.filter((commands) => rubric.checks.every((check) => commands.includes(check.with)));
      expect(holding.length, topic).toBeGreaterThanOrEqual(evidence.sessions);
    }
  },
);
