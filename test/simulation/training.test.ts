import { expect, test } from 'vitest';
import { DO_NOTHING, evenCases, LIFTS } from '../support/simulated-gate.ts';
import { BESIDE_NOISE, BREAKS_ONE, proposals } from '../support/simulated-training.ts';

const ONE_EDIT = { times: 400, edits: 1 };

test.each(Object.entries(DO_NOTHING))('useless edits seldom end in a proposal: %s', async (_, world) => {
  const { gate, greater } = await proposals(world, { times: 600 });
  expect(gate).toBeLessThanOrEqual(0.05);
  expect(greater).toBeGreaterThan(0.5);
});

test('that holds with many cases, where the test is at its least cautious', async () => {
  expect((await proposals(evenCases(0.5, 0.5, 20), { times: 1000 })).gate).toBeLessThanOrEqual(0.05);
});

test.each(Object.entries(LIFTS))('an edit that helps is kept: %s', async (_, world) => {
  expect((await proposals(world, ONE_EDIT)).gate).toBeGreaterThanOrEqual(0.8);
});

test('cases that are merely noisy seldom look broken, and a broken one always does', async () => {
  expect((await proposals(BESIDE_NOISE, ONE_EDIT)).gate).toBeGreaterThan(0.65);
  expect(await proposals(BREAKS_ONE, ONE_EDIT)).toMatchObject({ gate: 0, greater: expect.closeTo(1, 1) });
});
