// Cases run with and without a candidate, paired and repeated.

import { capture } from '../util/redact.ts';
import type { Count } from '../util/statistics.ts';
import { type Case, needsEditing } from './cases/case.ts';
import { eventsOf, type Graded, grade, inputOf, loadsSkill, wastedCalls } from './cases/graders.ts';
import type { Job, Lab, Outcome } from './lab.ts';
import { isTypedOnly } from './runners/offer.ts';
import type { OfferedSkill } from './runners/runner.ts';
import { ALPHA, type Judgement, judge, type Pairs } from './verdict.ts';

export const TRIGGER_REPEATS = 3;

/** What the agent has on one side of a comparison. */
export interface Arm {
  /** The first is the one whose loading counts as a trigger. */
  skills: OfferedSkill[];
  files?: Record<string, string>;
  brief?: string;
}

export const NOTHING: Arm = { skills: [] };

export interface Score {
  passed: boolean;
  checks: Graded[];
  /** Null where the agent does not report its calls. */
  triggered: boolean | null;
  wasted: number | null;
  /** Redacted and cut short, for whoever has to see why it failed. */
  answer: string;
  calls: string[];
}

export function toolsFor({ checks }: Case): string[] {
  return ['Bash', 'Read', 'Skill', ...(needsEditing(checks) ? ['Edit', 'Write'] : [])];
}

/** `scope` says which earlier runs may stand in for this one: those of the same scope, case, arm and repeat. */
export function caseJob(lab: Lab, scope: string, one: Case, arm: Arm, repeat: number): Job<Score> {
  const [skill] = arm.skills;
  const isTyped = skill !== undefined && isTypedOnly(skill) && one.checks.length > 0;
  return {
    key: ['case', scope, one.checks, repeat],
    files: { ...arm.files, ...one.files },
    task: {
      prompt: isTyped ? `/${skill.name} ${one.prompt}` : one.prompt,
      tools: toolsFor(one),
      skills: arm.skills,
      brief: arm.brief,
    },
    async grade(aftermath) {
      const { ending, text, calls } = aftermath.run;
      const checks = await grade(lab, one, aftermath);
      if (ending === 'capped')
        checks.push({ check: 'finishes within its turns and money', passed: false, isTask: true });
      const relative = (line: string): string => line.replaceAll(`${aftermath.folder}/`, '');
      return {
        passed: checks.every(({ passed }) => passed),
        checks,
        triggered: calls ? isTyped || (skill !== undefined && loadsSkill(calls, skill.name)) : null,
        wasted: calls ? wastedCalls(eventsOf(calls, aftermath.folder)) : null,
        answer: capture(relative(text), 600),
        calls: (calls ?? [])
          .slice(0, 20)
          .map((call) => capture(relative(`${call.tool} ${inputOf(call)} (${call.result.status})`), 200)),
      };
    },
  };
}

export interface Evaluation {
  scope: string;
  cases: readonly Case[];
  candidate: Arm;
  baseline: Arm;
  pairs: number;
  alpha?: number;
}

export interface ArmTotals {
  passed: Count;
  /** Runs that got the task done, whatever they wasted on the way. */
  done: Count;
  /** Means over its runs. Null with none. */
  tokens: number | null;
  wasted: number | null;
  /** How often each check failed. */
  failures: Record<string, number>;
}

export interface Comparison extends Judgement {
  cases: (Pairs & { id: string })[];
  candidate: ArmTotals;
  baseline: ArmTotals;
  triggers: { id: string; expected: boolean; fired: Count; passed: boolean | null }[];
  /** Runs that have no score, by what went wrong. */
  crashes: Record<string, number>;
}

export interface Slot {
  one: Case;
  arm: 'candidate' | 'baseline';
  repeat: number;
  job: Job<Score>;
}

/** The two runs of a pair stand side by side, so that whatever drifts meanwhile meets both. */
export function slotsOf(lab: Lab, evaluation: Evaluation): Slot[] {
  const { scope, cases, pairs } = evaluation;
  return Array.from({ length: Math.max(pairs, TRIGGER_REPEATS) }, (_, repeat) =>
    cases.flatMap((one) => {
      const hasChecks = one.checks.length > 0;
      const arms =
        repeat >= (hasChecks ? pairs : TRIGGER_REPEATS)
          ? []
          : hasChecks
            ? (['candidate', 'baseline'] as const)
            : (['candidate'] as const);
      return arms.map((arm) => ({ one, arm, repeat, job: caseJob(lab, scope, one, evaluation[arm], repeat) }));
    }),
  ).flat();
}

/** What these runs would add to the count at most, since each check by a judge is a run too. */
export function runsIn(slots: readonly Pick<Slot, 'one'>[]): number {
  return slots.length + slots.flatMap(({ one }) => one.checks.filter((check) => 'judge' in check)).length;
}

export function totalsOf(outcomes: readonly Outcome<Score>[]): ArmTotals {
  const runs = outcomes.filter((outcome) => outcome.crash === undefined);
  const mean = (values: readonly (number | null)[]): number | null =>
    values.length === 0 || values.includes(null)
      ? null
      : values.reduce<number>((sum, value) => sum + (value ?? 0), 0) / values.length;
  const share = (holds: (score: Score) => boolean): Count => ({
    hits: runs.filter(({ value }) => holds(value)).length,
    n: runs.length,
  });
  return {
    passed: share(({ passed }) => passed),
    done: share(({ checks }) => checks.every(({ passed, isTask }) => passed || !isTask)),
    tokens: mean(runs.map(({ tokens }) => tokens)),
    wasted: mean(runs.map(({ value }) => value.wasted)),
    failures: tallied(runs.flatMap(({ value }) => value.checks.flatMap(({ check, passed }) => (passed ? [] : check)))),
  };
}

function tallied(items: readonly string[]): Record<string, number> {
  const counts = new Map<string, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return Object.fromEntries(counts);
}

export async function compare(lab: Lab, evaluation: Evaluation): Promise<Comparison> {
  const slots = slotsOf(lab, evaluation);
  return comparisonOf(evaluation, slots, await lab.runAll(slots.map(({ job }) => job)));
}

/** `outcomes` are in the order of `slots`. */
export function comparisonOf(
  evaluation: Evaluation,
  slots: readonly Slot[],
  outcomes: readonly Outcome<Score>[],
): Comparison {
  const of = (one: Case, arm: Slot['arm']): Outcome<Score>[] =>
    outcomes.filter((_, at) => slots[at]?.one === one && slots[at]?.arm === arm);
  const paired = evaluation.cases
    .filter(({ checks }) => checks.length > 0)
    .map((one) => {
      const [candidate, baseline] = [of(one, 'candidate'), of(one, 'baseline')];
      const isComplete = (_: unknown, repeat: number): boolean =>
        !!candidate[repeat]?.value && !!baseline[repeat]?.value;
      return { id: one.id, candidate: candidate.filter(isComplete), baseline: baseline.filter(isComplete) };
    });
  const cases = paired.map(({ id, candidate, baseline }) => ({
    id,
    n: candidate.length,
    candidate: totalsOf(candidate).passed.hits,
    baseline: totalsOf(baseline).passed.hits,
  }));
  const triggers = evaluation.cases.flatMap((one) => {
    if (one.trigger === undefined) return [];
    const seen = of(one, 'candidate').flatMap(({ value }) => value?.triggered ?? []);
    const fired = { hits: seen.filter(Boolean).length, n: seen.length };
    return {
      id: one.id,
      expected: one.trigger,
      fired,
      passed: 2 * fired.hits === fired.n ? null : 2 * fired.hits > fired.n === one.trigger,
    };
  });
  const judgement = judge(cases, evaluation.alpha ?? ALPHA);
  const done = paired.map(({ candidate, baseline }) => ({
    n: candidate.length,
    candidate: totalsOf(candidate).done.hits,
    baseline: totalsOf(baseline).done.hits,
  }));
  return {
    // A baseline that always takes a detour passes nothing, and giving up half of the time would beat it.
    ...(judge(done).verdict === 'worse' ? { ...judgement, verdict: 'worse', missing: undefined } : judgement),
    cases,
    candidate: totalsOf(paired.flatMap(({ candidate }) => candidate)),
    baseline: totalsOf(paired.flatMap(({ baseline }) => baseline)),
    triggers,
    crashes: tallied(outcomes.flatMap(({ crash }) => crash ?? [])),
  };
}

/** For the armory and the decision log. */
export function scoreText({ candidate, baseline, p }: Comparison): string {
  const rate = ({ passed }: ArmTotals): string => `${passed.hits} of ${passed.n}`;
  return `passed ${rate(candidate)} runs, against ${rate(baseline)}${p === null ? '' : ` (p ${p < 0.001 ? '< 0.001' : `= ${p.toFixed(3)}`})`}`;
}
