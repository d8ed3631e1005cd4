// Evaluations by chance alone, judged by the real test.
import { alphaForAttempt, pairedTest } from '../../lib/evals/verdict.ts';
import { seededRandom } from './random.ts';

/** A world is each case's chance of passing, as [without, with]. */
export const evenCases = (without, withIt, cases = 6) => Array(cases).fill([without, withIt]);
const unchanged = (rates) => rates.map((rate) => [rate, rate]);

export const DO_NOTHING = {
  ...Object.fromEntries([0.1, 0.3, 0.5, 0.8].map((rate) => [`every case at ${100 * rate}%`, evenCases(rate, rate)])),
  'cases from 5% to 95%': unchanged([0.05, 0.2, 0.4, 0.6, 0.8, 0.95]),
  '10 cases from 10% to 82%': unchanged(Array.from({ length: 10 }, (_, at) => 0.1 + 0.08 * at)),
};

export const LIFTS = {
  '30% to 80%': evenCases(0.3, 0.8),
  '30% to 80%, unequal cases': [0.1, 0.15, 0.25, 0.35, 0.45, 0.5].map((rate) => [rate, rate + 0.5]),
};

function verdictIn(random, world, pairs, alpha) {
  const runs = Array(pairs).fill(0);
  const passes = (rate) => runs.reduce((sum) => sum + random.chance(rate), 0);
  const cases = world.map(([without, withIt]) => ({ n: pairs, candidate: passes(withIt), baseline: passes(without) }));
  return pairedTest(cases, alpha).verdict;
}

function shareOf(times, seed, happens) {
  const random = seededRandom(JSON.stringify(seed));
  return Array.from({ length: times }).filter(() => happens(random)).length / times;
}

/** The share of skills that are called better in any of their attempts. */
export function admitted(world, { times, attempts = 1, pairs = 5 }) {
  const alphas = Array.from({ length: attempts }, (_, at) => alphaForAttempt(at + 1));
  return shareOf(times, [world, pairs], (random) =>
    alphas.some((alpha) => verdictIn(random, world, pairs, alpha) === 'better'),
  );
}

/** The share of `atlas eval` runs that end in one of these verdicts. */
export function endingIn(verdicts, world, { times, pairs = 5 }) {
  return shareOf(times, [world, pairs], (random) => verdicts.includes(verdictIn(random, world, pairs, undefined)));
}
