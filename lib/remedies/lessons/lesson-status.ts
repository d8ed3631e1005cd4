// Works out a lesson's status: whether it is retired, how sure we are of it, and what showing it is worth.

import type { HostName } from '../../hosts/host-names.ts';
import { painId } from '../../pain/episode.ts';
import { holdsUnder } from '../../pain/host-scope.ts';
import type { MachineTally } from '../../pain/ledger/machine-log.ts';
import { LESSON_SESSIONS, type Pain, type PainTally } from '../../pain/ledger/tally.ts';
import type { Config } from '../../project/config/schema.ts';
import { errorMessage } from '../../util/errors.ts';
import type { CureFinder } from '../fixes/in-force.ts';
import { isLearntHere } from '../rules/provenance.ts';
import { type Rule, routeOf, ruleSentence } from '../rules/rule.ts';
import { unsafeTextReason } from '../rules/unsafe-text.ts';
import { sessionsSince, type TrialSummary } from '../trials/summary.ts';
import { trialVerdictOf } from '../trials/verdict.ts';
import { type Lesson, lessonFor } from './lesson.ts';
import type { LessonVerifier } from './verify.ts';

/** The assumed cost of a wasted call, its output and the turn that recovers from it. The estimate is a low one. */
export const TOKENS_PER_WASTED_CALL = 2000;
/** Rates start as if this many quiet sessions had gone before, so that two bad days do not look like a habit. */
const PRIOR_SESSIONS = 10;
/** The lowest share of sessions that a rule is assumed to help, since this clone may never have seen its pain. */
const RULE_RATE = 0.1;

export interface LessonEvidence {
  tally: PainTally;
  /** The host whose agent is to be told. Left out for a person, who is shown every host's lessons. */
  host?: HostName;
  /** The pain that depends on no project, from all of the user's projects. */
  machine?: MachineTally;
  trials: TrialSummary;
  rules: readonly Rule[];
  verify: LessonVerifier;
  config: Pick<Config, 'trials' | 'brief'>;
  /** Left out where no fix could have applied, as in a backtest. */
  curedBy?: CureFinder;
}

export interface Retirement {
  cause: 'by-hand' | 'unverified' | 'contradicted' | 'no-help' | 'quiet' | 'unsafe' | 'fixed';
  detail: string;
}

export interface LessonStatus {
  lesson: Lesson;
  pain?: Pain;
  rule?: Rule;
  confirmations: number;
  contradictions: number;
  confidence: number;
  /** The tokens that showing the lesson is expected to save in one session. */
  expectedSaving: number;
  retirement?: Retirement;
}

/** The status of a pain's rule if it has one, and else of its lesson. Undefined where there is neither. */
export function lessonStatusOf(id: string, evidence: LessonEvidence): LessonStatus | undefined {
  const pain = evidence.tally.tables.pains.get(id);
  const rule = evidence.rules.findLast((candidate) => candidate.id === id);
  if (rule)
    return pain && evidence.host && !holdsUnder(pain, evidence.host) ? undefined : ruleStatus(rule, pain, evidence);
  const [own, machine] = [evidence.tally, evidence.machine].map((tally) => tally && learntStatus(id, tally, evidence));
  // What worked in this project comes before what worked elsewhere.
  const status = own && (own.lesson.hasRemedy || !machine?.lesson.hasRemedy) ? own : machine;
  const retiredEverywhere = status?.lesson.isForMachine && machine?.pain ? retirementByHand(machine.pain) : undefined;
  const byHand = (pain && retirementByHand(pain)) ?? retiredEverywhere;
  if (status && byHand) return { ...status, retirement: byHand };
  const cure = status?.pain && !status.retirement && evidence.curedBy?.(pain ?? status.pain);
  return cure ? { ...status, retirement: { cause: 'fixed', detail: `fixed in ${cure}` } } : status;
}

/** The status of the lesson that one tally teaches. Rules are left aside. */
function learntStatus(id: string, tally: PainTally, evidence: LessonEvidence): LessonStatus | undefined {
  const pain = tally.tables.pains.get(id);
  if (!pain || pain.sessions < LESSON_SESSIONS) return undefined;
  if (evidence.host && !holdsUnder(pain, evidence.host)) return undefined;
  const { contradictions = 0, contradictedAt = '', uses = 0 } = evidence.trials.lessons[id] ?? {};
  // A new episode revives a contradicted lesson, but not the advice from before the contradiction.
  const fixes = pain.fixes.filter(({ lastAt }) => lastAt > contradictedAt || contradictedAt > pain.lastAt);
  const lesson = lessonFor({ ...pain, fixes }, tally);
  if (!lesson) return undefined;
  return {
    lesson,
    pain,
    ...weigh(pain.sessions + uses, contradictions, (unaidedRate(pain, evidence.trials) * pain.wasted) / pain.sessions),
    retirement: lessonRetirement(lesson, pain, evidence),
  };
}

function weigh(confirmations: number, contradictions: number, callsSaved: number): Omit<LessonStatus, 'lesson'> {
  const confidence = (confirmations + 1) / (confirmations + contradictions + 2);
  const expectedSaving = confidence * callsSaved * TOKENS_PER_WASTED_CALL;
  return { confirmations, contradictions, confidence, expectedSaving };
}

/** How often the pain strikes sessions that were not shown the lesson. Only those can show the need for it. */
function unaidedRate({ id, sessions, firstAt, lastAt }: Pain, trials: TrialSummary): number {
  const record = trials.lessons[id];
  const hits = Math.max(1, sessions - (record?.shown.hits ?? 0));
  const unaided = Math.max(hits, sessionsSince(trials, firstAt) - (record?.shown.n ?? 0));
  const quiet = Math.max(0, sessionsSince(trials, lastAt) - (record?.quiet.since === lastAt ? record.quiet.shown : 0));
  // After n quiet sessions, a rate above 3/n is unlikely, however common the pain once was.
  return Math.min(hits / (unaided + PRIOR_SESSIONS), 3 / (quiet + 1));
}

function unverified(lesson: Lesson, { verify }: LessonEvidence): Retirement | undefined {
  try {
    const detail = verify(lesson.checks);
    return detail === undefined ? undefined : { cause: 'unverified', detail };
  } catch (error) {
    // An unreadable file retires this one lesson, so that the rest of the brief is still given.
    return { cause: 'unverified', detail: errorMessage(error) };
  }
}

function retirementByHand({ status, lessonRetired }: Pain): Retirement | undefined {
  if (status === 'dismissed') return { cause: 'by-hand', detail: 'its pain was dismissed' };
  return lessonRetired ? { cause: 'by-hand', detail: 'retired by hand' } : undefined;
}

/** Says why a lesson is retired, if it is. A new episode undoes a retirement for being contradicted or quiet. */
function lessonRetirement(lesson: Lesson, pain: Pain, evidence: LessonEvidence): Retirement | undefined {
  const record = evidence.trials.lessons[pain.id];
  if (!record) return unverified(lesson, evidence);
  if ((record.contradictedAt ?? '') > pain.lastAt)
    return { cause: 'contradicted', detail: 'a later call contradicted it' };
  if (trialVerdictOf(record) === 'does-not-help')
    return { cause: 'no-help', detail: 'its trial showed that it does not help' };
  if (record.quiet.since === pain.lastAt && record.quiet.withheld >= evidence.config.trials.quietSessions)
    return { cause: 'quiet', detail: `its pain stayed away for ${record.quiet.withheld} sessions without it` };
  return unverified(lesson, evidence);
}

function ruleStatus(rule: Rule, pain: Pain | undefined, evidence: LessonEvidence): LessonStatus {
  const lesson: Lesson = {
    id: rule.id,
    item: `Rule${rule.number ? ` ${rule.number}` : ''}: ${ruleSentence(rule)}`,
    isFromRepository: !isLearntHere(rule, evidence.tally),
    checks: routeOf(rule).paths.map((path) => ({ is: 'there', path })),
    hasRemedy: true,
  };
  const deadRoute = evidence.tally.tables.pains.get(painId('dead-route', rule.id));
  const contradictions = deadRoute?.status === 'open' ? deadRoute.sessions - (deadRoute.sessionsWhenResolved ?? 0) : 0;
  const rate = Math.max(RULE_RATE, pain?.sessions ? unaidedRate(pain, evidence.trials) : 0);
  const calls = pain?.sessions ? Math.max(1, pain.wasted / pain.sessions) : 1;
  const objection = unsafeTextReason(lesson.item);
  let retirement = unverified(lesson, evidence);
  if (objection) retirement = { cause: 'unsafe', detail: objection };
  else if (contradictions >= 2)
    retirement ??= { cause: 'contradicted', detail: `it led nowhere in ${contradictions} sessions` };
  // Writing the rule counts as one confirmation.
  return { lesson, pain, rule, ...weigh((pain?.sessions ?? 0) + 1, contradictions, rate * calls), retirement };
}
