import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { appendIteration, nextIteration, noProposal } from '../../../lib/evolve/discovery/history.ts';
import { planRevision, previousRevision } from '../../../lib/library/revisions.ts';
import { projectAround } from '../../../lib/project/find-project.ts';
import { invocationsOf } from '../../../lib/remedies/canaries/scorecard.ts';
import { prunePrivateFolders } from '../../../lib/session/retention.ts';
import { applyChanges } from '../../../lib/storage/changes.ts';
import { sandbox } from '../../support/in-sandbox.ts';
import { enter } from '../../support/run-pool.ts';
import { PACKAGE } from '../../support/sandbox.ts';
import { privateSizes, runCanary, simulateWeeks } from '../../support/year.ts';

const count = (box, folder) => readdirSync(box.path(`.git/spiral-atlas/${folder}`)).length;

test('a year of heavy use stays under the documented cap, and loses no episode', { timeout: 600_000 }, async () => {
  const [, capMb] = /stays under (\d+) MB/.exec(readFileSync(join(PACKAGE, 'docs/reference/files.md'), 'utf8'));
  const box = await sandbox().init();
  enter(box);
  const { calls, episodes } = await simulateWeeks(box, 52);
  expect(calls).toBeGreaterThan(500_000);
  expect(await box.json(['status'])).toMatchObject({ episodes, faults: 0 });

  const sizes = privateSizes(box);
  expect(Object.values(sizes).reduce((sum, bytes) => sum + bytes)).toBeLessThan(capMb * 1e6);
  // These are too small to break the cap in one year, so they are counted.
  const most = { cache: 102, 'cache/results': 500, requests: 200, map: 101, canaries: 50, archive: 100, sessions: 0 };
  for (const [folder, limit] of Object.entries(most)) expect(count(box, folder), folder).toBeLessThanOrEqual(limit);
  expect((await box.json(['skill-discovery-loop', '--status'])).candidates).toHaveLength(364);
  expect(box.read('.git/spiral-atlas/archive/auto-routine-363-364/report.md')).toContain('abandoned');
});

test('tidying spares a canary on offer, the memory of a checkout, and whatever a link leads to', () => {
  const box = sandbox();
  const kept = ['canaries/live/canary.json', 'map/main.json', 'cache/index/stamp.json'];
  for (const path of [...kept, 'canaries-on-offer/live']) box.write(`.git/spiral-atlas/${path}`, 'old');
  for (const folder of ['.git/spiral-atlas/canaries', '.git/spiral-atlas/map', '.git/spiral-atlas/cache', 'photos'])
    for (let at = 0; at < 150; at++) box.write(`${folder}/${at}`, '');
  symlinkSync(box.path('photos'), box.path('.git/spiral-atlas/archive'));
  prunePrivateFolders(projectAround(box.root));
  expect(kept.map((path) => box.read(`.git/spiral-atlas/${path}`))).toEqual(['old', 'old', 'old']);
  expect(['canaries', 'map', 'cache', 'archive'].map((folder) => count(box, folder))).toEqual([51, 101, 101, 150]);
});

test('a skill keeps its last 20 revisions', () => {
  const box = sandbox();
  const project = projectAround(box.root);
  for (let at = 1; at <= 25; at++)
    applyChanges(planRevision(project, 'notes', new Map([['SKILL.md', { content: Buffer.from(String(at)) }]])));
  const undo = () => previousRevision(project, 'notes', new Map());
  const restored = [];
  for (let revision = undo(); revision; revision = undo()) {
    restored.push(Number(revision.tree.get('SKILL.md').content));
    applyChanges(revision.changes);
  }
  expect(restored).toEqual(Array.from({ length: 20 }, (_, at) => 25 - at));
});

test("the scorecard and the loop's history rotate, and their last entries still count", () => {
  const box = sandbox();
  enter(box);
  const [project, now] = [projectAround(box.root), new Date()];
  const canary = runCanary(project, { name: 'busy', description: 'Any', instructions: 'Any' }, 10_000, now);
  appendIteration(project, noProposal(7, 'x'.repeat(3 << 20)), now, now);
  expect(Object.keys(privateSizes(box)).filter((name) => name.includes('.jsonl'))).toEqual([
    'scorecard.jsonl.1',
    'skill-discovery-loop.jsonl.1',
  ]);
  expect([invocationsOf(project, canary).length, nextIteration(project, [])]).toEqual([10_000, 8]);
});
