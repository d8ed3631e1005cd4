// The statistical test that compares a candidate with a baseline. Only passed runs count; tokens are merely reported.

type EvalVerdict = 'better' | 'no-worse' | 'worse' | 'inconclusive';

/** One case: its complete pairs of runs, and how many passed in each arm. */
export interface CasePairs {
  n: number;
  candidate: number;
  baseline: number;
}

export const MIN_CASES = 6;
export const MIN_PAIRS = 5;
export const ALPHA = 0.05;
/** `no-worse` rules out a loss of this much of the pass rate. */
const MARGIN = 0.15;
const Z_ONE_SIDED = 1.644854;

/** The significance level for a goal's nth attempt. It halves each time, so all attempts together stay within ALPHA. */
export function alphaForAttempt(attempt: number): number {
  return ALPHA / 2 ** attempt;
}

function choose(n: number, k: number): number {
  let ways = k < 0 || k > n ? 0 : 1;
  for (let at = 1; at <= k; at++) ways = (ways * (n - k + at)) / at;
  return ways;
}

/**
 * The exact, one-sided permutation test within cases: the chance that the candidate would pass this often or more, were
 * each case's runs dealt to the two arms at random.
 */
export function permutationP(cases: readonly CasePairs[]): number {
  let chances = [1];
  for (const { n, candidate, baseline } of cases) {
    const passes = candidate + baseline;
    const next = Array<number>(chances.length + n).fill(0);
    for (let dealt = 0; dealt <= n; dealt++) {
      const chance = (choose(passes, dealt) * choose(2 * n - passes, n - dealt)) / choose(2 * n, n);
      for (let sum = 0; chance > 0 && sum < chances.length; sum++)
        next[sum + dealt] = (next[sum + dealt] ?? 0) + (chances[sum] ?? 0) * chance;
    }
    chances = next;
  }
  const seen = cases.reduce((sum, { candidate }) => sum + candidate, 0);
  const tail = chances.slice(seen).reduce((sum, chance) => sum + chance, 0);
  return Math.min(1, tail);
}

/** The 95% lower bound of the mean gain in pass rate. Adding 0.25 to each count keeps 5 of 5 from seeming certain. */
function gainLowerBound(cases: readonly CasePairs[]): number {
  const variance = (passes: number, n: number): number =>
    ((passes + 0.25) * (n - passes + 0.25)) / (n + 0.5) ** 2 / (n - 1);
  const mean = cases.reduce((sum, { n, candidate, baseline }) => sum + (candidate - baseline) / n, 0) / cases.length;
  const spread = cases.reduce(
    (sum, { n, candidate, baseline }) => sum + variance(candidate, n) + variance(baseline, n),
    0,
  );
  return mean - (Z_ONE_SIDED * Math.sqrt(spread)) / cases.length;
}

export interface PairedTestResult {
  verdict: EvalVerdict;
  /** The p-value for the candidate being better. Null when there are too few runs to test. */
  p: number | null;
  alpha: number;
  /** Why the verdict is inconclusive, if it is. */
  missing?: string;
}

export function pairedTest(all: readonly CasePairs[], alpha = ALPHA): PairedTestResult {
  const cases = all.filter(({ n }) => n >= MIN_PAIRS);
  const untested = (missing: string): PairedTestResult => ({ verdict: 'inconclusive', p: null, alpha, missing });
  if (cases.length < MIN_CASES)
    return untested(
      `a verdict takes ${MIN_CASES} cases with ${MIN_PAIRS} finished pairs of runs each, and there are ${cases.length}`,
    );
  // At most a tenth may be left out, since a case that keeps crashing may be the very one that the candidate breaks.
  if (cases.length < 0.9 * all.length)
    return untested(`${all.length - cases.length} of ${all.length} cases have too few finished runs`);
  const p = permutationP(cases);
  const reversed = cases.map(({ n, candidate, baseline }) => ({ n, candidate: baseline, baseline: candidate }));
  if (p <= alpha) return { verdict: 'better', p, alpha };
  if (permutationP(reversed) <= ALPHA) return { verdict: 'worse', p, alpha };
  if (gainLowerBound(cases) > -MARGIN) return { verdict: 'no-worse', p, alpha };
  const missing = 'the difference is within the noise; more cases or more pairs would settle it';
  return { verdict: 'inconclusive', p, alpha, missing };
}

/** Explains why even a perfect candidate could not be called better with this many runs. Undefined if it could. */
export function whyNoVerdict(cases: number, pairs: number, alpha = ALPHA): string | undefined {
  const best = pairedTest(Array<CasePairs>(cases).fill({ n: pairs, candidate: pairs, baseline: 0 }), alpha);
  if (cases < MIN_CASES || pairs < MIN_PAIRS)
    return `a verdict takes at least ${MIN_CASES} cases with checks and ${MIN_PAIRS} pairs, and this has ${cases} and ${pairs}`;
  return best.verdict === 'better' ? undefined : 'too many attempts have been made on these cases; add some';
}
