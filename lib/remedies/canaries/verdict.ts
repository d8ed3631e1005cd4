// Decides from its scorecard whether a canary has passed or failed, and stops offering it then.
import type { Project } from '../../project/project.ts';
import { plural } from '../../util/text.ts';
import { DAY_MS } from '../../util/time.ts';
import { postNotice } from '../inbox.ts';
import { endedInError, invocationsOf } from './scorecard.ts';
import { type Canary, withdrawCanary, writeCanary } from './store.ts';

export interface CanaryVerdict {
  state: 'running' | 'passed' | 'failed' | 'inconclusive';
  /** The number of invocations, including those whose turn is still open. */
  invocations: number;
  errors: number;
  reason: string;
}

export function isOverdue({ startedAt, terms }: Canary, atMs: number): boolean {
  return atMs - Date.parse(startedAt) >= terms.maxDays * DAY_MS;
}

export function canaryVerdictOf(project: Project, canary: Canary, now: Date): CanaryVerdict {
  const { window, errorBudgetPct, maxDays } = canary.terms;
  const all = invocationsOf(project, canary);
  const errors = all.filter(endedInError);
  const finished = all.filter(({ outcome, at }) => outcome !== 'open' && !isOverdue(canary, Date.parse(at))).length;
  const allowed = Math.floor((window * errorBudgetPct) / 100);
  const counts = { invocations: all.length, errors: errors.length };
  if (canary.failedBecause) return { state: 'failed', ...counts, reason: canary.failedBecause };
  const budget = `${plural(errors.length, 'error')} where ${errorBudgetPct}% of ${window} allows ${allowed}`;
  if (errors.length > allowed) {
    const kinds = [...new Set(errors.map(({ outcome }) => outcome))].join(', ');
    return { state: 'failed', ...counts, reason: `${budget} (${kinds})` };
  }
  const progress = `${finished} of ${plural(window, 'invocation')} finished, with ${budget}`;
  if (finished >= window) return { state: 'passed', ...counts, reason: progress };
  return isOverdue(canary, now.getTime())
    ? { state: 'inconclusive', ...counts, reason: `after ${plural(maxDays, 'day')}, only ${progress}` }
    : { state: 'running', ...counts, reason: progress };
}

/** Withdraws a canary that passed or failed, and tells the user of a failure, without waiting for the loop's next run. */
export function applyCanaryVerdict(project: Project, canary: Canary, now: Date): CanaryVerdict {
  const verdict = canaryVerdictOf(project, canary, now);
  if (verdict.state === 'failed' && !canary.failedBecause) {
    postNotice(
      project,
      `The skill ${canary.name} failed its trial as a canary, and is no longer offered: ${verdict.reason}.`,
      now,
    );
    writeCanary(project, { ...canary, failedBecause: verdict.reason });
  }
  // An overdue canary keeps its marker, so that open turns are still scored. The brief skips it anyway.
  if (verdict.state === 'failed' || verdict.state === 'passed') withdrawCanary(project, canary.name);
  return verdict;
}
