import { expect, test } from 'vitest';
import { ALPHA, alphaForAttempt, pairedTest, permutationP, whyNoVerdict } from '../../lib/evals/verdict.ts';
import { seededRandom } from '../support/random.ts';
import { admitted, DO_NOTHING, endingIn, evenCases, LIFTS } from '../support/simulated-gate.ts';

test.each(Object.entries(DO_NOTHING))('a do-nothing skill is admitted at most 5% of the time: %s', (_, world) => {
  const share = admitted(world, { times: 1500, attempts: 10 });
  expect(share).toBeGreaterThan(0);
  expect(share).toBeLessThanOrEqual(0.05);
});

test('the attempts share one alpha, however many there are', () => {
  const alphas = Array.from({ length: 40 }, (_, at) => alphaForAttempt(at + 1));
  expect(alphas.reduce((sum, alpha) => sum + alpha)).toBeLessThanOrEqual(ALPHA);
  expect([whyNoVerdict(6, 5, alphas[0]), whyNoVerdict(6, 5, alphaForAttempt(60))]).toEqual([
    undefined,
    expect.stringContaining('too many attempts'),
  ]);
});

test.each(Object.entries(LIFTS))('a real lift is admitted at least 80% of the time at once: %s', (_, world) => {
  expect(admitted(world, { times: 1500 })).toBeGreaterThanOrEqual(0.8);
});

test('a skill that loses 20 points is seldom called no worse', () => {
  for (const rate of [1, 0.8, 0.5])
    expect(endingIn(['better', 'no-worse'], evenCases(rate, rate - 0.2), { times: 1500 })).toBeLessThanOrEqual(0.05);
});

/** Deals each case's runs to the two arms in every possible way. */
function bruteForce(cases) {
  const ones = (bits) => bits.toString(2).replaceAll('0', '').length;
  let sums = [0];
  for (const { n, candidate, baseline } of cases) {
    const passing = 2 ** (candidate + baseline) - 1;
    const deals = Array.from({ length: 4 ** n }, (_, bits) => bits).filter((bits) => ones(bits) === n);
    sums = sums.flatMap((sum) => deals.map((bits) => sum + ones(bits & passing)));
  }
  const seen = cases.reduce((sum, { candidate }) => sum + candidate, 0);
  return sums.filter((sum) => sum >= seen).length / sums.length;
}

test('the p-value is that of dealing the runs in every way', () => {
  const random = seededRandom('deals');
  const upTo = (most) => Math.floor(random.next() * (most + 1));
  for (let round = 0; round < 100; round++) {
    const cases = [5, 3, 2]
      .map((most) => 1 + upTo(most - 1))
      .map((n) => ({ n, candidate: upTo(n), baseline: upTo(n) }));
    expect(permutationP(cases)).toBeCloseTo(bruteForce(cases), 10);
  }
});

test('too few cases, too few pairs or a case that keeps crashing is inconclusive', () => {
  const perfect = (count, n) => Array(count).fill({ n, candidate: n, baseline: 0 });
  const evaluations = [perfect(6, 5), perfect(5, 50), perfect(50, 4), [...perfect(6, 5), ...perfect(1, 0)], []];
  expect(evaluations.map((cases) => pairedTest(cases).verdict)).toEqual(['better', ...Array(4).fill('inconclusive')]);
});
