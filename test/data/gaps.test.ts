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
  console.log([project, ...gaps.filter(({ kind }, at) => at < 3 || kind === 'sequence').map(lineOf)].join('\n'));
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

test('the first gap of cli is its linter, as the transcripts bear out', async () => {
  const [lint] = await importedGaps('cli');
  expect(lint.topic).toMatch(/^Keeps breaking \d+ rules of golangci-lint, most often .*`errcheck`/);
  expect(lint.confidence).toBeGreaterThanOrEqual(0.7);
  expect(lint.rubric.checks).toContainEqual({ does: 'mise run lint' });

  const finding = /\.go:\d+:\d+: .* \([a-z]\w+\)$|\(typecheck\)$/m;
  const textOf = (content) => (Array.isArray(content) ? content.map(({ text }) => text).join('\n') : content);
  const sessions = rawBlocks('cli', 'tool_result');
  const linted = sessions.filter((results) => results.some(({ content }) => finding.test(textOf(content)))).length;
  console.log(`Of ${sessions.length} transcripts, ${linted} hold a finding`);
  expect(Math.abs(lint.evidence.sessions - linted)).toBeLessThanOrEqual(0.1 * linted);
  expect(Math.abs(lint.evidence.of - sessions.length)).toBeLessThanOrEqual(0.1 * sessions.length);
});

const PROJECTS = ['chkit', 'cipher-box', 'cli', 'context-evaluator', 'entire-graph', 'git-sync', 'oh-my-posh'];
/** A sequence of nothing but building, formatting, linting and testing. */
const EVERYDAY = /^Runs (?:`[^`]*\b(?:build|fmt|format|lint|typecheck|vet|test)\b[^`]*`(?:, then )?)+$/;

test.each(PROJECTS)('no untroubled sequence is proposed for %s', async (project) => {
  const sequences = (await importedGaps(project)).filter(({ kind }) => kind === 'sequence');
  expect(sequences.map(({ topic }) => topic).filter((topic) => EVERYDAY.test(topic))).toEqual([]);
  const results = rawBlocks(project, 'tool_result').flat();
  const failed = new Set(results.filter(({ is_error }) => is_error).map(({ tool_use_id }) => tool_use_id));
  const sessions = rawBlocks(project, 'tool_use');
  for (const { rubric, topic } of sequences) {
    const stumbles = ({ id, input }) => failed.has(id) && rubric.spoilers.some((step) => input.command?.includes(step));
    expect(sessions.filter((calls) => calls.some(stumbles)).length, topic).toBeGreaterThanOrEqual(3);
  }
});
