// Formats figures as text, for both the terminal and the report page.
import { DEFAULT_HOST, hostTitles } from '../hosts/host-names.ts';
import { bypassSentence } from '../pain/repairs/bypass.ts';
import { causePlaces } from '../remedies/instructions/find-causes.ts';
import { quoted } from '../util/quoted.ts';
import { plural } from '../util/text.ts';
import type { BacktestReport } from './backtest.ts';
import type { FailureTotals } from './failure-cost.ts';
import type { ArmReport, TrialReport } from './lessons.ts';
import type { PainReport } from './pain-report.ts';

export function costOf({ sessions, wasted, count }: PainReport): string {
  const calls = wasted > 0 ? `${plural(Math.max(1, Math.round(wasted)), 'call')} wasted` : plural(count, 'time');
  return `${plural(sessions, 'session')}, ${calls}`;
}

/** The lines that follow a pain's problem: its error, its cause, what worked, any way round a guard, and its lesson. */
export function painDetails(pain: PainReport): string[] {
  const { problem, error, causes, remedy, bypass, lesson } = pain;
  return [
    error && !problem.endsWith(` with ${quoted(error, 140)}`) && `Error: ${quoted(error, 140)}`,
    hostLine(pain),
    causes[0] && `Named in ${causePlaces(causes)}: ${quoted(causes[0].text, 100)}`,
    remedy && `Worked: ${remedy}`,
    bypass && `${bypassSentence(bypass)}${bypass.text && `: ${quoted(bypass.text, 100)}`}. No agent is taught that.`,
    lesson && `Lesson: ${lesson}`,
  ].flatMap((line) => line || []);
}

/** Says nothing of pain that only the default host has met, so that its users read of no other. */
function hostLine({ hosts, hostPart }: PainReport): string | undefined {
  if (hosts.length === 1 && (hosts[0] === DEFAULT_HOST || !hostPart)) return undefined;
  if (hosts.length > 1) return `Met under ${hostTitles(hosts)}.`;
  const why = hostPart === 'sandbox' ? 'its sandbox seems to be the cause' : `this is about its own ${hostPart}`;
  return `Only under ${hostTitles(hosts)}: ${why}.`;
}

export function failureLines({ failed, recurring, withLesson, cost }: FailureTotals): string[] {
  if (recurring === 0)
    return failed === 0 ? [] : [`${plural(failed, 'call')} failed, none in a way that came back in another session.`];
  const short = (count: number): string => count.toLocaleString('en', { notation: 'compact' });
  const minutes = Math.round(cost.seconds / 60);
  const parts = [
    plural(cost.calls, 'call'),
    cost.seconds > 0 && (minutes > 1 ? plural(minutes, 'minute') : plural(cost.seconds, 'second')),
    cost.tokens > 0 &&
      `${short(cost.tokens)} tokens (${Math.floor((100 * cost.cachedTokens) / cost.tokens)}% read from the cache)`,
  ].flatMap((part) => part || []);
  return [
    `${plural(failed, 'call')} failed. Recurring pain, the same mistake in several sessions, accounts for ${recurring}.`,
    `Those ${recurring} cost ${new Intl.ListFormat('en-GB').format(parts)}.`,
    `There is a lesson, one line that would warn the agent, for ${withLesson} of them.`,
  ];
}

export function shortTime(iso: string): string {
  return `${iso.slice(0, 16).replace('T', ' ')} UTC`;
}

export function percent(share: number): string {
  return `${Math.round(100 * share)}%`;
}

export function armText({ hits, n, rate, interval }: ArmReport): string {
  return rate === null
    ? '(no session yet)'
    : `${hits} of ${n} (${percent(rate)}, ${interval.map(percent).join(' to ')})`;
}

export const TRIAL_VERDICT_TEXT: Record<TrialReport['verdict'], string> = {
  helps: 'helps',
  'does-not-help': 'does not help',
  'too-early': 'too early to tell',
};

export function trialText({ shown, withheld, verdict }: TrialReport): string {
  return `with ${armText(shown)}; without ${armText(withheld)}; ${TRIAL_VERDICT_TEXT[verdict]}`;
}

export function differenceText({ estimate, interval }: NonNullable<TrialReport['difference']>): string {
  const points = (share: number): number => Math.round(100 * share);
  return `${points(estimate)} points (${interval.map(points).join(' to ')})`;
}

export const BACKTEST_HEADING = 'Backtest, in which each session sees only what earlier ones taught:';

export function backtestLines(backtest: BacktestReport): string[] {
  const { repeats, foreseen, share, briefed, meanCharacters, maxCharacters, lines, unusedLines, briefs } = backtest;
  const foresight =
    share === null
      ? 'No pain came back in a later session, so there was nothing to foresee.'
      : `Foreseen: ${foreseen} of ${plural(repeats, 'repeated mistake')} (${percent(share)}). Whether the agent would have heeded them is not known.`;
  if (briefed === 0) return [foresight, 'No session would have been told a lesson.'];
  return [
    foresight,
    `Told lessons: ${briefed} of ${plural(briefs.length, 'session')}, ${meanCharacters} characters on average and ${maxCharacters} at most.`,
    `Of no use: ${unusedLines} of their ${plural(lines, 'line')} named no pain that struck that session.`,
  ];
}
