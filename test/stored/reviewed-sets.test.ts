// What every later version must make of the sets of reviewed work in test/fixtures/stored/.

import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { WorkLog } from '../../lib/evolve/loop/work-log.ts';
import { notesIn } from '../../lib/evolve/training/history.ts';
import { findTrainee } from '../../lib/evolve/training/trainee.ts';
import { projectAround } from '../../lib/project/find-project.ts';
import { pausedAt } from '../../lib/project/pauses.ts';
import { plainGitHost } from '../../lib/review/plain-git-host.ts';
import { enter } from '../support/run-pool.ts';
import { unpack } from '../support/stored.ts';

describe.each([
  {
    set: 'v1-reviewed',
    options: ['2e62e28eaa', 'b3a38ffe10', 'cc0e991251'],
    times: ['2026-12-25T16:44:05.300Z', '2026-12-25T16:44:06.000Z'],
  },
  {
    set: 'v2-reviewed',
    options: ['a05644c829', '30eb4a2edc', 'ada8aac2e3'],
    times: ['2026-12-29T09:58:32.600Z', '2026-12-29T09:58:33.000Z'],
  },
])('the set $set', ({ set, options, times }) => {
  test('candidates that have ended, and the sign-off that one of them earned', async () => {
    const box = unpack(set);
    expect(await box.json(['skill-discovery-loop', '--status'])).toMatchObject({
      candidates: [
        { name: 'auto-alpha-routine', stage: 'promote', result: 'survived' },
        { name: 'auto-beta-routine', stage: 'canary', result: 'abandoned' },
      ],
      signOffs: 1,
    });
    expect((await box.json(['report'])).funnel.map(({ count }) => count)).toEqual([2, 2, 2, 1, 1, 1, 1]);
    expect((await box.json(['skills', 'log', 'auto-alpha-routine'])).decisions).toMatchObject([
      { action: 'promote', to: 'verified', score: expect.stringContaining('30 of 30') },
    ]);
  });

  test('exported evidence gives its gap on a machine with no telemetry', async () => {
    const box = unpack(set);
    for (const folder of ['.atlas/local', '.git/spiral-atlas'])
      rmSync(box.path(folder), { recursive: true, force: true });
    const { gap, runnersUp } = await box.json(['skill-discovery-loop', '--propose-only']);
    expect([gap, ...runnersUp].find(({ topic }) => topic.includes('gamma'))).toMatchObject({
      evidence: { sessions: 5 },
      rubric: { checks: [{ with: 'make gamma-build' }, { with: 'make gamma-check' }] },
    });
  });

  test('an outage, with the options that can be approved', async () => {
    const [diagnosis] = (await unpack(set).json(['diagnose'])).diagnoses;
    expect(diagnosis).toMatchObject({ channel: 'ripgrep', queries: ['one', 'two', 'three'] });
    expect(diagnosis.options.map(({ id }) => id)).toEqual(options);
  });

  test('cases with their split, a run of training, a merged branch and a pause', async () => {
    const box = unpack(set);
    enter(box);
    const project = projectAround(box.root);
    const { training, validation, test: heldOut } = findTrainee(project, 'notes').split;
    expect([training.length, validation.length, heldOut.length]).toEqual([3, 6, 3]);
    const notes = notesIn(new WorkLog(project, 'train-notes-1', () => new Date()));
    expect(notes.flatMap(({ rejected = [] }) => rejected)).toMatchObject([{ edits: [{ text: 'HELPS-TRAINING' }] }]);
    expect(notes.at(-1).ending).toMatchObject({ outcome: 'proposed', review: { branch: 'train/notes' } });
    const forge = plainGitHost(project, { remote: 'origin', base: 'main' });
    expect(await forge.find('draft/auto-alpha-routine')).toMatchObject({ state: 'merged' });
    expect(times.map(pausedAt(project))).toEqual([true, false]);
  });
});
