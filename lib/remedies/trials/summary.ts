// Adds up the trial log for each lesson. Commands do that afresh; hooks read the summary that the last catch-up stored.

import type { PainTally } from '../../pain/ledger/tally.ts';
import type { Project } from '../../project/project.ts';
import { readCache, statOf, writeCache } from '../../storage/files.ts';
import { holdsMark, type LogMark, markLog } from '../../storage/log-mark.ts';
import type { HitCount } from '../../util/statistics.ts';
import { type TrialRecord, trialLog } from './trial-log.ts';

/** For each arm of a trial, the number of sessions (`n`) and of those in which the pain came back (`hits`). */
export interface TrialArms {
  shown: HitCount;
  withheld: HitCount;
}

interface LessonRecord extends TrialArms {
  /**
   * Counts the sessions since the pain's last episode. After a lesson's first trial, a session whose brief had no room
   * for it counts as withheld; otherwise a lesson that has dropped out of the brief could never retire.
   */
  quiet: { since: string; shown: number; withheld: number };
  contradictions: number;
  contradictedAt?: string;
  /** The number of sessions that used the lesson's repair with success. */
  uses?: number;
}

export interface TrialSummary {
  v: 1;
  /** When each session that made a call started, in milliseconds, earliest first. */
  starts: number[];
  lessons: Record<string, LessonRecord>;
}

export function emptySummary(): TrialSummary {
  return { v: 1, starts: [], lessons: {} };
}

export function sessionsSince(summary: TrialSummary, at: string): number {
  return startsAfter(summary, Date.parse(at));
}

/** Counts the sessions that started after a time, by binary search. */
function startsAfter({ starts }: TrialSummary, since: number): number {
  let [low, high] = [0, starts.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((starts[middle] as number) > since) high = middle;
    else low = middle + 1;
  }
  return starts.length - low;
}

export function lessonRecord(summary: TrialSummary, id: string, tally: PainTally): LessonRecord {
  summary.lessons[id] ??= {
    shown: { hits: 0, n: 0 },
    withheld: { hits: 0, n: 0 },
    quiet: { since: tally.tables.pains.get(id)?.lastAt ?? '', shown: 0, withheld: 0 },
    contradictions: 0,
  };
  return summary.lessons[id];
}

export function addContradictions(summary: TrialSummary, contradicted: Record<string, string>, tally: PainTally): void {
  for (const [id, at] of Object.entries(contradicted)) {
    const record = lessonRecord(summary, id, tally);
    record.contradictions++;
    if (at > (record.contradictedAt ?? '')) record.contradictedAt = at;
  }
}

type Start = Extract<TrialRecord, { type: 'start' }>;

/** Tells the sessions that are known to have made a call. No pain could strike any other, so its silence is nothing. */
export function workWitness(records: readonly TrialRecord[], tally: PainTally): (start: Start) => boolean {
  const calls = new Map<string, number>();
  for (const record of records)
    if (record.type === 'end') calls.set(record.session, Math.max(record.calls, calls.get(record.session) ?? 0));
  return ({ session, live, shown, withheld }) => {
    const counted = calls.get(session);
    if (counted !== undefined) return counted > 0;
    const isImported = !live && shown.length + withheld.length === 0;
    return isImported || tally.painsIn(session).length > 0;
  };
}

export function summariseTrials(records: readonly TrialRecord[], tally: PainTally): TrialSummary {
  const summary = emptySummary();
  const ends = new Map(records.flatMap((record) => (record.type === 'end' ? [[record.session, record]] : [])));
  for (const { contradicted, confirmed = [] } of ends.values()) {
    addContradictions(summary, contradicted, tally);
    for (const record of confirmed.map((id) => lessonRecord(summary, id, tally))) record.uses = (record.uses ?? 0) + 1;
  }
  const didWork = workWitness(records, tally);
  const counted = new Set<string>();
  const firstTried = new Map<string, number>();
  for (const start of records) {
    if (start.type !== 'start' || counted.has(start.session)) continue;
    counted.add(start.session);
    const end = ends.get(start.session);
    const worked = didWork(start);
    // Earlier versions did not mark a start as live. One with no end stays in its arm, which dilutes both arms alike.
    if (!worked && (end || start.live)) continue;
    const startMs = Date.parse(start.at);
    if (worked) summary.starts.push(startMs);
    if (start.shown.length + start.withheld.length === 0) continue;
    const recurred = end?.recurred ?? tally.painsIn(start.session);
    for (const arm of ['shown', 'withheld'] as const) {
      for (const id of start[arm]) {
        const record = lessonRecord(summary, id, tally);
        if (!firstTried.has(id)) firstTried.set(id, startMs);
        record[arm].n++;
        if (recurred.includes(id)) record[arm].hits++;
        else if (worked && arm === 'shown' && start.at > record.quiet.since) record.quiet.shown++;
      }
    }
  }
  summary.starts.sort((a, b) => a - b);
  for (const [id, firstMs] of firstTried) {
    const { quiet } = lessonRecord(summary, id, tally);
    const sinceTried = startsAfter(summary, firstMs - 1);
    quiet.withheld = Math.max(0, Math.min(sinceTried, sessionsSince(summary, quiet.since)) - quiet.shown);
  }
  return summary;
}

/** Reads the stored summary. If the trial log has been replaced since, it adds up the log afresh. */
export function storedSummary(project: Project, tally: PainTally): TrialSummary {
  const stored = readCache<TrialSummary & { log?: LogMark }>(project.local('cache', 'trials.json'));
  if (stored?.v !== 1) return emptySummary();
  const log = trialLog(project).file;
  const isCurrent = holdsMark(log, stored.log) || holdsMark(`${log}.1`, stored.log);
  return isCurrent ? stored : summariseTrials(trialLog(project).read(), tally);
}

export function storeSummary(project: Project, summary: TrialSummary): void {
  const log = statOf(trialLog(project).file) ? trialLog(project).file : `${trialLog(project).file}.1`;
  writeCache(project.local('cache', 'trials.json'), { ...summary, log: markLog(log, statOf(log)?.size ?? 0) });
}
