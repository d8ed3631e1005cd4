// What a scorecard amounts to, and taking a canary off offer once that is decided.
import type { Project } from '../../project/project.ts';
import { plural } from '../../util/text.ts';
import { DAY_MS } from '../../util/time.ts';
import { postNotice } from '../inbox.ts';
import { invocationsOf, isError } from './scorecard.ts';
import { type Canary, withdraw, writeCanary } from './store.ts';

export interface CanaryVerdict {
  state: 'running' | 'passed' | 'failed' | 'inconclusive';
  /** Those whose turn is still open too. */
  invocations: number;
  errors: number;
  reason: string;
}

export function isOverdue({ startedAt, terms }: Canary, atMs: number): boolean {
  return atMs - Date.parse(startedAt) >= terms.maxDays * DAY_MS;
}

export function judge(project: Project, canary: Canary, now: Date): CanaryVerdict {
  const { window, errorBudgetPct, maxDays } = canary.terms;
  const all = invocationsOf(project, canary);
  const errors = all.filter(isError);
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

/** The loop may not run until tomorrow, so a failure takes effect, and is told, from here. */
export function settle(project: Project, canary: Canary, now: Date): CanaryVerdict {
  const verdict = judge(project, canary, now);
  if (verdict.state === 'failed' && !canary.failedBecause) {
    postNotice(project, `The canary ${canary.name} failed and is no longer offered: ${verdict.reason}.`, now);
    writeCanary(project, { ...canary, failedBecause: verdict.reason });
  }
  // One that is out of time is not offered either, but its sessions may still have turns to report.
  if (verdict.state === 'failed' || verdict.state === 'passed') withdraw(project, canary.name);
  return verdict;
}
