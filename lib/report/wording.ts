// Formats figures as text, for both the terminal and the report page.
import { plural } from '../util/text.ts';
import type { BacktestReport } from './backtest.ts';
import type { ArmReport, TrialReport } from './lessons.ts';
import type { PainReport } from './pain-report.ts';

export function costOf({ sessions, wasted, count }: PainReport): string {
  const calls = wasted > 0 ? `${plural(Math.max(1, Math.round(wasted)), 'call')} wasted` : plural(count, 'time');
  return `${plural(sessions, 'session')}, ${calls}`;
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
      : `Foreseen: ${foreseen} of ${plural(repeats, 'repeat episode')} (${percent(share)}). Whether the agent would have heeded them is not known.`;
  if (briefed === 0) return [foresight, 'No session would have had a brief.'];
  return [
    foresight,
    `Briefs: ${briefed} of ${plural(briefs.length, 'session')}, ${meanCharacters} characters on average and ${maxCharacters} at most.`,
    `Of no use: ${unusedLines} of their ${plural(lines, 'line')} named no pain that struck that session.`,
  ];
}
