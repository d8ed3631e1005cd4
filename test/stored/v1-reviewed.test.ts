// What every later version must make of the files in test/fixtures/stored/v1-reviewed/.
import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { pausedAt } from '../../lib/base/pauses.ts';
import { projectAround } from '../../lib/base/project.ts';
import { WorkLog } from '../../lib/evolve/loop/work-log.ts';
import { notesIn } from '../../lib/evolve/training/history.ts';
import { findTrainee } from '../../lib/evolve/training/trainee.ts';
import { plainGit } from '../../lib/forge/plain-git.ts';
import { enter } from '../support/lab.ts';
import { unpack } from '../support/stored.ts';

test('candidates that have ended, and the sign-off that one of them earned', () => {
  const box = unpack('v1-reviewed');
  expect(box.json(['skill-discovery-loop', '--status'])).toMatchObject({
    candidates: [
      { name: 'auto-alpha-routine', stage: 'promote', result: 'survived' },
      { name: 'auto-beta-routine', stage: 'canary', result: 'abandoned' },
    ],
    signOffs: 1,
  });
  expect(box.json(['report']).funnel.map(({ count }) => count)).toEqual([2, 2, 2, 1, 1, 1, 1]);
  expect(box.json(['skills', 'log', 'auto-alpha-routine']).decisions).toMatchObject([
    { action: 'promote', to: 'verified', score: expect.stringContaining('30 of 30') },
  ]);
});

test('exported evidence gives its gap on a machine with no telemetry', () => {
  const box = unpack('v1-reviewed');
  rmSync(box.path('.atlas/local'), { recursive: true });
  const { gap, runnersUp } = box.json(['skill-discovery-loop', '--propose-only']);
  expect([gap, ...runnersUp].find(({ topic }) => topic.includes('gamma'))).toMatchObject({
    evidence: { sessions: 5 },
    rubric: { checks: [{ with: 'make gamma-build' }, { with: 'make gamma-check' }] },
  });
});

test('an outage, with the options that can be approved', () => {
  const [diagnosis] = unpack('v1-reviewed').json(['diagnose']).diagnoses;
  expect(diagnosis).toMatchObject({ channel: 'ripgrep', queries: ['one', 'two', 'three'] });
  expect(diagnosis.options.map(({ id }) => id)).toEqual(['2e62e28eaa', 'b3a38ffe10', 'cc0e991251']);
});

test('cases with their split, a run of training, a merged branch and a pause', async () => {
  const box = unpack('v1-reviewed');
  enter(box);
  const project = projectAround(box.root);
  const { training, validation, test: heldOut } = findTrainee(project, 'notes').split;
  expect([training.length, validation.length, heldOut.length]).toEqual([3, 6, 3]);
  const notes = notesIn(new WorkLog(project, 'train-notes-1', () => new Date()));
  expect(notes.flatMap(({ rejected = [] }) => rejected)).toMatchObject([{ edits: [{ text: 'HELPS-TRAINING' }] }]);
  expect(notes.at(-1).ending).toMatchObject({ outcome: 'proposed', review: { branch: 'train/notes' } });
  const forge = plainGit(project, { remote: 'origin', base: 'main' });
  expect(await forge.find('draft/auto-alpha-routine')).toMatchObject({ state: 'merged' });
  const times = ['2026-12-25T16:44:05.300Z', '2026-12-25T16:44:06.000Z'];
  expect(times.map(pausedAt(project))).toEqual([true, false]);
});
