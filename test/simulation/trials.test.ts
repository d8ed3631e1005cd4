// Seeded, so every run gives the same figures.
import { describe, expect, test } from 'vitest';
import {
  coversTruth,
  MIXED_PROJECTS,
  mean,
  overRuns,
  SimulatedProject,
  shareKept,
  untilRetired,
} from '../support/simulated-trials.ts';

describe('the pooled trial', () => {
  test('counts what happened in each arm, and a fifth is withheld', () => {
    const project = new SimulatedProject('counts', MIXED_PROJECTS['lessons enter at different times']).runTo(600);
    const total = (arm, field) => project.pains.reduce((sum, { arms }) => sum + arms[arm][field], 0);
    const trial = project.pooledTrial();
    for (const arm of ['shown', 'withheld'])
      expect(trial[arm]).toMatchObject({ hits: total(arm, 'hits'), n: total(arm, 'n') });
    expect(trial.withheld.n / (trial.withheld.n + trial.shown.n)).toBeCloseTo(0.2, 1);
    expect([trial.verdict, project.verdict()]).toEqual(['helps', 'helps']);
  });

  test.each(Object.keys(MIXED_PROJECTS))('covers the true effect about 95 times in 100 when %s', (name) => {
    const world = { ...MIXED_PROJECTS[name], reviewEvery: 30 };
    const coverage = mean(overRuns(300, world, (project) => coversTruth(project.runTo(180))));
    // Three standard errors either way: an interval that is too wide fails too.
    expect(Math.abs(coverage - 0.95)).toBeLessThan(3 * Math.sqrt((0.95 * 0.05) / 300));
  });
});

describe('a lesson that works', () => {
  test.each([
    { rate: 0.3, cut: 0.5 },
    { rate: 0.3, cut: 1 },
    { rate: 0.1, cut: 1 },
  ])('is kept over 500 sessions, at a base rate of $rate and a cut of $cut', (pain) => {
    expect(
      mean(overRuns(20, { pains: [pain], reviewEvery: 20 }, (project) => shareKept(project, 500))),
    ).toBeGreaterThan(0.95);
  });

  test('is kept although it is barely worth its place and suppresses all its own evidence', () => {
    const project = new SimulatedProject('cheap', { pains: [{ rate: 0.4, cut: 1, wasted: 0.05 }], reviewEvery: 1 });
    expect(shareKept(project, 300)).toBeGreaterThan(0.95);
    expect(project.pooledTrial()).toMatchObject({ shown: { hits: 0 }, verdict: 'helps' });
  });
});

describe('an obsolete lesson', () => {
  const stopping = { rate: 0.4, cut: 0.8, until: 40 };
  const rivals = Array.from({ length: 14 }, () => ({ rate: 0.6, cut: 0.5, wasted: 5, from: 40 }));

  test.each([
    ['is in the brief until then', [stopping], false],
    ['has dropped out as not worth its cost', [{ ...stopping, wasted: 0.05 }], true],
    ['has been crowded out by better ones', [stopping, ...rivals], true],
  ])('retires after 30 quiet sessions without it, when it %s', (_, pains, dropsOut) => {
    const project = new SimulatedProject('obsolete', { pains, reviewEvery: 1 }).runTo(40);
    const [pain] = project.pains;
    expect(pain.arms.shown.n).toBeGreaterThan(0);
    project.runTo(400, () => pain.unaidedSinceLast === 29);
    expect([project.retirementOf(pain), project.isChosen(pain)]).toEqual([undefined, !dropsOut]);
    project.runTo(400, () => pain.unaidedSinceLast === 30);
    expect([project.retirementOf(pain), project.isChosen(pain)]).toEqual(['quiet', false]);
  });

  test('comes back with its pain', () => {
    const project = new SimulatedProject('returning', { pains: [stopping] }).runTo(300);
    const [pain] = project.pains;
    expect(project.retirementOf(pain)).toBe('quiet');
    pain.until = Infinity;
    expect(project.runTo(330).isChosen(pain)).toBe(true);
  });

  test('is not retired by the quiet sessions from before it was first tried', () => {
    // Until the first review there is no brief, as in a history that is imported.
    const project = new SimulatedProject('imported', { pains: [stopping], reviewEvery: 80 }).runTo(160);
    const [pain] = project.pains;
    expect(pain.unaidedSinceLast).toBeGreaterThan(30);
    expect(pain.arms.withheld.n).toBeGreaterThan(0);
    expect(project.retirementOf(pain)).toBeUndefined();
  });
});

describe('a useless lesson', () => {
  test('is found not to help, and retires', () => {
    const world = { pains: [{ rate: 0.5, cut: 0 }], reviewEvery: 50 };
    const retired = overRuns(20, world, (project) => untilRetired(project, 'no-help', 3000).isRetired);
    expect(retired).not.toContain(false);
  });

  test('is rarely said to help, though the question is asked after each of 800 sessions', () => {
    const world = { pains: [{ rate: 0.1, cut: 0 }], reviewEvery: 50 };
    expect(
      mean(overRuns(200, world, (project) => untilRetired(project, 'no-help', 800).wasCalledHelpful)),
    ).toBeLessThan(0.035);
  });
});
