// Whole runs of training by chance alone, through the real gate.

import { ROLLOUTS, ruleOnEdits } from '../../lib/evolve/training/keep-edits.ts';
import { defaultConfig } from '../../lib/project/config/schema.ts';
import { seededRandom } from './random.ts';
import { evenCases } from './simulated-gate.ts';

const { steps: STEPS, pairs: PAIRS } = defaultConfig().training;
const TRAINING_CASES = 3;

/** Worlds of an edit that helps some cases and leaves the others as they were, or breaks one. */
export const BESIDE_NOISE = [...evenCases(0.3, 0.8), ...evenCases(0.7, 0.7)];
export const BREAKS_ONE = [...evenCases(0.3, 0.8), [1, 0]];

/** Each case has one check of its own. */
function runsOf(random, rates, repeats) {
  return rates.map((rate, at) =>
    Array.from({ length: repeats }, () => {
      const passed = random.chance(rate);
      return { passed, checks: [{ check: `answer: ${at}`, passed, isTask: true }] };
    }),
  );
}

const paired = (before, after) =>
  before.map((runs, at) => ({
    id: String(at),
    pairs: runs.map((baseline, repeat) => ({ baseline, candidate: after[at][repeat] })),
  }));

/**
 * The shares of runs that end in a proposal, under our gate and under "more runs passed than before". Every step offers
 * an edit with the world's effect, `edits` times. As in the product, the current text's runs are made once and reused.
 */
export async function proposals(world, { times, edits = STEPS }) {
  const random = seededRandom(JSON.stringify([world, edits]));
  const arm = (side) => {
    const rates = world.map((pair) => pair[side]);
    return {
      validation: runsOf(random, rates, PAIRS),
      training: runsOf(random, rates.slice(0, TRAINING_CASES), ROLLOUTS),
    };
  };
  const counts = { gate: 0, greater: 0 };
  for (let time = 0; time < times; time++) {
    const before = arm(0);
    const rulings = await Promise.all(
      Array.from({ length: edits }, () => {
        const after = arm(1);
        return ruleOnEdits(
          paired(before.validation, after.validation),
          async () => paired(before.training, after.training),
          STEPS,
        );
      }),
    );
    if (rulings.some(({ verdict }) => verdict === 'kept')) counts.gate++;
    if (rulings.some(({ validation }) => validation.after.hits > validation.before.hits)) counts.greater++;
  }
  return { gate: counts.gate / times, greater: counts.greater / times };
}
