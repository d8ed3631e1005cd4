import { readdirSync, renameSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { memoryTables, PainTally } from '../../lib/pain/ledger/tally.ts';
import { projectAround } from '../../lib/project/find-project.ts';
import { emptySummary, storedSummary, storeSummary } from '../../lib/remedies/trials/summary.ts';
import { trialLog } from '../../lib/remedies/trials/trial-log.ts';
import { fileState } from '../../lib/storage/files.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { brief, inSessions, NO_TRIALS, wrongTurn } from '../support/sessions.ts';

async function taught() {
  const box = await sandbox().init();
  box.write('.atlas/config.yaml', NO_TRIALS);
  await inSessions(box, 2, () => wrongTurn(box));
  expect(await brief(box)).toContain('lib/auth.ts');
  return { box, project: projectAround(box.root) };
}

test.each([
  ['deleted', (_, file) => rmSync(file), /^$/],
  ['emptied', (box, file) => box.write(file, ''), /^$/],
  ['rewritten at its size', (box, file) => box.write(file, box.read(file).replaceAll('lib/', 'old/')), /old\/auth/],
  ['replaced by a longer one', (box, file) => box.write(file, box.read(file).replaceAll('lib/', 'older/')), /older\//],
])('a ledger that was %s no longer feeds the brief', async (_, change, expected) => {
  const { box, project } = await taught();
  change(box, project.local('pain_ledger.jsonl'));
  expect((await box.told(['SubagentStart'], { agent_id: 'helper' })).join()).toMatch(expected);
  expect(await brief(box)).toMatch(expected);
});

test('worktrees with different ticket rules each keep their index, and see what the other records', async () => {
  const { box, project } = await taught();
  box.commit();
  const cwd = box.path('../other');
  box.git('worktree', 'add', '-q', cwd);
  box.write('../other/.atlas/config.yaml', `${NO_TRIALS}tickets:\n  episodes: 9\n`);
  await brief(box, { cwd });
  const index = project.local('cache', 'index');
  const shards = () => readdirSync(index, { recursive: true }).map((name) => name + fileState(`${index}/${name}`));
  const before = shards();
  for (const folder of [box.root, cwd, box.root]) expect(await brief(box, { cwd: folder })).toContain('lib/auth.ts');
  expect(shards()).toEqual(before);

  // A rebuild would delete these.
  const witnesses = readdirSync(index).map((name) => `${index}/${name}/witness`);
  for (const witness of witnesses) box.write(witness, 'kept');
  await inSessions(box, 2, () => wrongTurn(box, 'app/auth.ts'));
  expect(await brief(box, { cwd })).toContain('app/auth.ts');
  expect(witnesses.map((witness) => box.read(witness))).toEqual(['kept', 'kept']);
});

test('the stored trial totals serve while their log grows or rotates, and not once it is gone or replaced', () => {
  const box = sandbox();
  const project = projectAround(box.root);
  const start = (session, at) => ({ type: 'start', session, at: new Date(at).toISOString(), shown: [], withheld: [] });
  const starts = () => storedSummary(project, new PainTally(memoryTables(), { episodes: 3, sessions: 2 })).starts;
  trialLog(project).append([start('a', 1)]);
  storeSummary(project, { ...emptySummary(), starts: [1] });
  trialLog(project).append([start('b', 2)]);
  expect(starts()).toEqual([1]);
  renameSync(trialLog(project).file, `${trialLog(project).file}.1`);
  expect(starts()).toEqual([1]);
  rmSync(`${trialLog(project).file}.1`);
  expect(starts()).toEqual([]);
  trialLog(project).append([start('c', 3), start('d', 4)]);
  expect(starts()).toEqual([3, 4]);
});

test.each(['{}', '[]', 'null', '7'])('caches that hold only %s are made again', async (content) => {
  const { box, project } = await taught();
  box.write(project.local('cache', 'trials.json'), '');
  for (const name of readdirSync(project.local('cache'), { recursive: true }))
    if (name.endsWith('.json')) box.write(project.local('cache', name), content);
  expect(await brief(box)).toContain('lib/auth.ts');
  expect((await box.json(['status'])).faults).toBe(0);
});
