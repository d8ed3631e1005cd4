// Adds up pain by day, week or four weeks. All of a session's pain counts in the period in which the session started.
import { DAY_MS } from '../util/time.ts';
import type { PainReport } from './pain-report.ts';

const PERIOD_DAYS = [1, 7, 28] as const;
const MAX_PERIODS = 31;
/** Weeks start on a Monday, and this is the first since 1970 began. */
const MONDAY_MS = 4 * DAY_MS;

export interface SessionPain {
  startedAt: string;
  episodes: { pain: string; wasted: number }[];
}

export interface Period {
  /** The period's first day, in UTC. */
  start: string;
  sessions: number;
  /** Calls wasted on pain that two or more sessions met. `once` holds those wasted on all other pain. */
  recurring: number;
  once: number;
  /** For each recurring pain, the number of this period's sessions that it struck. */
  struck: Record<string, number>;
}

export interface Trend {
  days: (typeof PERIOD_DAYS)[number];
  /** The most recent periods, oldest first and with no gaps. */
  periods: Period[];
}

export function isRecurring({ sessions, minor }: PainReport): boolean {
  return sessions > 1 && !minor;
}

export function trendOf(history: readonly SessionPain[], pains: readonly PainReport[]): Trend {
  const times = history.map(({ startedAt }) => Date.parse(startedAt)).filter(Number.isFinite);
  if (times.length === 0) return { days: 1, periods: [] };
  const [earliest, latest] = [times.reduce((a, b) => Math.min(a, b)), times.reduce((a, b) => Math.max(a, b))];
  const numberOf = (ms: number, length: number): number => Math.floor((ms - MONDAY_MS) / (length * DAY_MS));
  const days = PERIOD_DAYS.find((length) => numberOf(latest, length) - numberOf(earliest, length) < MAX_PERIODS) ?? 28;
  const last = numberOf(latest, days);
  const first = Math.max(numberOf(earliest, days), last - MAX_PERIODS + 1);
  const periods = Array.from({ length: last - first + 1 }, (_, at): Period => {
    const start = new Date(MONDAY_MS + (first + at) * days * DAY_MS).toISOString().slice(0, 10);
    return { start, sessions: 0, recurring: 0, once: 0, struck: {} };
  });

  const recurring = new Set(pains.filter(isRecurring).map(({ id }) => id));
  for (const { startedAt, episodes } of history) {
    const period = periods[numberOf(Date.parse(startedAt), days) - first];
    if (!period) continue;
    period.sessions++;
    for (const { pain, wasted } of episodes) period[recurring.has(pain) ? 'recurring' : 'once'] += wasted;
    for (const pain of new Set(episodes.map(({ pain }) => pain)))
      if (recurring.has(pain)) period.struck[pain] = (period.struck[pain] ?? 0) + 1;
  }
  return { days, periods };
}
