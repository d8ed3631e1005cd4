// The held-out gate: a skill must beat its baseline on cases that its author never saw.

import * as z from 'zod/mini';
import {
  type ArmTotals,
  blockedBy,
  type Comparison,
  compareArms,
  type Evaluation,
  scoreText,
} from '../../evals/compare-arms.ts';
import { HaltError } from '../../evals/halt.ts';
import type { RunPool } from '../../evals/run-pool.ts';
import { alphaForAttempt, type PairedTestResult } from '../../evals/verdict.ts';
import type { HitCount } from '../../util/statistics.ts';

export const countSchema = z.object({ hits: z.number(), n: z.number() });
const talliesSchema = z.record(z.string(), z.number());

export const armTotalsSchema = z.object({
  passed: countSchema,
  done: countSchema,
  tokens: z.nullable(z.number()),
  wasted: z.nullable(z.number()),
  failures: talliesSchema,
  reasons: z.optional(z.record(z.string(), z.string())),
  blocked: z.optional(talliesSchema),
});

/** A logged `Comparison`. The fields that no later step decides by have defaults. */
export const comparisonSchema = z.object({
  verdict: z.enum(['better', 'no-worse', 'worse', 'inconclusive']),
  p: z.nullable(z.number()),
  alpha: z._default(z.number(), 0),
  missing: z.optional(z.string()),
  cases: z._default(
    z.array(z.object({ id: z.string(), n: z.number(), candidate: z.number(), baseline: z.number() })),
    [],
  ),
  candidate: armTotalsSchema,
  baseline: armTotalsSchema,
  triggers: z.array(
    z.object({ id: z.string(), expected: z.boolean(), fired: countSchema, passed: z.nullable(z.boolean()) }),
  ),
  crashes: z._default(talliesSchema, {}),
});

export const SHORTFALLS = ['no-effect', 'gives-up', 'harmful'] as const;
export const shortfallSchema = z.object({ cause: z.enum(SHORTFALLS), reason: z.string() });
type Shortfall = z.output<typeof shortfallSchema>;

interface Refusal {
  outcome: 'rejected' | 'inconclusive';
  cause: Shortfall['cause'] | 'trigger' | 'undecided' | 'environment';
  reason: string;
}

/** Stops the job if any run crashed. A crash says nothing about the skill, and the next run repeats it. */
export function haltOnCrash(message: string, [crash]: readonly string[]): void {
  if (crash !== undefined) throw new HaltError('outage', `${message}: ${crash}`);
}

/** Runs both arms. Each `attempt` at one goal needs a smaller p, and one that crashes leave undecided is not used up. */
export async function measureHeldOut(
  pool: RunPool,
  evaluation: Evaluation,
  attempt: number,
  crashMessage: string,
): Promise<Comparison> {
  const comparison = await compareArms(pool, { ...evaluation, alpha: alphaForAttempt(attempt) });
  if (comparison.p === null) haltOnCrash(crashMessage, Object.keys(comparison.crashes));
  return comparison;
}

/** Only a `proven` gain passes. Equalling the baseline is not enough, since a skill that does nothing does that. */
export function heldOutGain({ verdict, p }: PairedTestResult): 'proven' | 'none' | 'within-noise' | 'too-few-runs' {
  if (verdict === 'inconclusive') return p === null ? 'too-few-runs' : 'within-noise';
  return verdict === 'better' ? 'proven' : 'none';
}

/** Why a new skill does not pass the gate. Undefined if it does. */
export function heldOutRefusal(comparison: Comparison, baselineName: string): Refusal | undefined {
  const { missing, candidate, baseline, triggers } = comparison;
  const [gain, score] = [heldOutGain(comparison), scoreText(comparison)];
  const lacking = gain !== 'proven' && blockedBy(candidate);
  if (lacking)
    return { outcome: 'inconclusive', cause: 'environment', reason: `It ${score}, but the copy lacks ${lacking}.` };
  if (gain === 'none') return { outcome: 'rejected', ...shortfallOf(candidate, baseline, baselineName) };
  if (gain !== 'proven') return { outcome: 'inconclusive', cause: 'undecided', reason: `It ${score}: ${missing}.` };
  if (!triggers.some(({ passed, expected }) => passed === false && !expected)) return undefined;
  const reason = `It ${score}, but it also loads for requests that it has nothing to do with.`;
  return { outcome: 'rejected', cause: 'trigger', reason };
}

const rate = ({ hits, n }: HitCount): number => hits / (n || 1);
const share = ({ hits, n }: HitCount): string => `${hits} of ${n}`;

/** Explains from the runs why a skill did not beat its baseline. */
export function shortfallOf(candidate: ArmTotals, baseline: ArmTotals, baselineName: string): Shortfall {
  const done = `the task got done in ${share(candidate.done)} runs, against ${share(baseline.done)} with ${baselineName}`;
  const passed = `it passed ${share(candidate.passed)} runs, against ${share(baseline.passed)} with ${baselineName}`;
  const [worst] = Object.entries(candidate.failures).sort((a, b) => b[1] - a[1]);
  const why = worst && candidate.reasons?.[worst[0]];
  const check = why ? `; most often, ${why}` : worst ? `; it failed "${worst[0]}" most` : '';
  if (rate(candidate.done) < rate(baseline.done) && (candidate.tokens ?? 0) < (baseline.tokens ?? 0))
    return { cause: 'gives-up', reason: `It saves tokens by giving up: ${done}${check}.` };
  if (rate(candidate.done) < rate(baseline.done)) return { cause: 'harmful', reason: `It does harm: ${done}${check}.` };
  if (rate(candidate.passed) < rate(baseline.passed))
    return { cause: 'harmful', reason: `It does harm: ${passed}${check}.` };
  return { cause: 'no-effect', reason: `It is no better than ${baselineName}: ${passed}${check}.` };
}
