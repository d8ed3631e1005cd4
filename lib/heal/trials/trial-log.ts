// Which lessons each session was shown or denied, how it ended, and what we put into its context.
import { numericHash } from '../../base/hash.ts';
import { appendRecords, forEachKeptRecord, rotatePast } from '../../base/log.ts';
import type { Project } from '../../base/project.ts';

/** With the rotated file, about 5,000 sessions. */
const ROTATE_BYTES = 2 << 20;

export type TrialRecord =
  | { type: 'start'; session: string; at: string; shown: string[]; withheld: string[] }
  /** A later one for the same session replaces it. `contradicted` gives the time of the call for each lesson. */
  | {
      type: 'end';
      session: string;
      at: string;
      calls: number;
      recurred: string[];
      contradicted: Record<string, string>;
    }
  | { type: 'injected'; session: string; at: string; event: string; characters: number };

/** The same for a session and all its subagents, and unrelated from one lesson or session to the next. */
export function isWithheld(lesson: string, session: string, share: number): boolean {
  return numericHash(`${lesson} ${session}`) % 2 ** 24 < share * 2 ** 24;
}

export function trialFile(project: Project): string {
  return project.local('trials.jsonl');
}

export function logTrials(project: Project, records: readonly TrialRecord[]): void {
  if (records.length === 0) return;
  const { size } = appendRecords(
    trialFile(project),
    records.map((record) => ({ v: 1, ...record })),
  );
  if (size > ROTATE_BYTES) rotatePast(trialFile(project), ROTATE_BYTES);
}

export function readTrials(project: Project): TrialRecord[] {
  const records: TrialRecord[] = [];
  forEachKeptRecord(trialFile(project), (value) => {
    if (isTrialRecord(value)) records.push(value);
  });
  return records;
}

function isTrialRecord(value: unknown): value is TrialRecord {
  const record = (value ?? {}) as Record<string, unknown>;
  if (record.v !== 1 || typeof record.session !== 'string' || typeof record.at !== 'string') return false;
  if (record.type === 'start') return Array.isArray(record.shown) && Array.isArray(record.withheld);
  if (record.type === 'end') return Array.isArray(record.recurred) && record.contradicted instanceof Object;
  return record.type === 'injected' && typeof record.characters === 'number';
}
