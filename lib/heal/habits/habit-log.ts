// A summary of each session: what it ran, was asked and looked up. docs/files.md gives the format.
import { appendRecords, forEachRecord, rotatePast } from '../../base/log.ts';
import type { Project } from '../../base/project.ts';

const ROTATE_BYTES = 1 << 20;

export interface Request {
  words: string[];
  /** Only on a request that had come in other sessions too. */
  example?: string;
}

export interface Habits {
  session: string;
  at: string;
  /** The project's commands, in order, for each turn of each agent. */
  runs: string[][];
  requests: Request[];
  lookups: string[];
}

function habitFile(project: Project): string {
  return project.local('habits.jsonl');
}

export function logHabits(project: Project, habits: Habits): void {
  appendRecords(habitFile(project), [{ v: 1, ...habits }]);
  rotatePast(habitFile(project), ROTATE_BYTES);
}

/** By session. A later record replaces an earlier one. */
export function readHabits(project: Project): Map<string, Habits> {
  const sessions = new Map<string, Habits>();
  for (const file of [`${habitFile(project)}.1`, habitFile(project)]) {
    forEachRecord(file, (value) => {
      if (isHabits(value)) sessions.set(value.session, value);
    });
  }
  return sessions;
}

function areTexts(value: unknown): boolean {
  return Array.isArray(value) && value.every((item) => typeof item === 'string');
}

function isHabits(value: unknown): value is Habits {
  const { v, session, at, runs, requests, lookups } = (value ?? {}) as Record<string, unknown>;
  return (
    v === 1 &&
    areTexts([session, at]) &&
    areTexts(lookups) &&
    Array.isArray(runs) &&
    runs.every(areTexts) &&
    Array.isArray(requests) &&
    requests.every((request) => areTexts(request?.words) && areTexts([request.example ?? '']))
  );
}
