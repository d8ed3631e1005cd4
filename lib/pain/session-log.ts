// What hooks keep about a session until its transcript has been read: where that is, and each agent's recent events.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder, readCache, statOf, writeCache } from '../base/files.ts';
import { shortHash } from '../base/hash.ts';
import { appendRecords, parseJson, tailLines } from '../base/log.ts';
import type { Project } from '../base/project.ts';
import type { Event } from '../observe/event.ts';

const LOG_VERSION = 1;
/** Well above the usual 500 bytes. */
const BYTES_PER_EVENT = 1500;

export interface SessionNote {
  v: 1;
  id: string;
  transcript?: string;
  /** The checkout in which it started. */
  root: string;
  /** The size of its transcripts when they were last read. */
  readBytes?: number;
}

export class SessionLog {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  static of(project: Project, session: string): SessionLog {
    return new SessionLog(project.local('sessions', shortHash(session, 13)));
  }

  static all(project: Project): SessionLog[] {
    return listFolder(project.local('sessions')).map((name) => new SessionLog(project.local('sessions', name)));
  }

  note(): SessionNote | undefined {
    return readCache<SessionNote>(`${this.#folder}/session.json`);
  }

  writeNote(note: SessionNote): void {
    writeCache(`${this.#folder}/session.json`, note);
  }

  /** Returns whether the log had ended in half a line. */
  append(event: Event): boolean {
    return appendRecords(this.#logOf(event.agent), [{ v: LOG_VERSION, ...event }]).wasTorn;
  }

  /** An event, the `count` before it, and any that other hooks have logged since. */
  eventsAround({ id, agent }: Event, count: number): Event[] {
    const lines = tailLines(this.#logOf(agent), count * BYTES_PER_EVENT);
    const at = lines.findLastIndex((line) => line.includes(id));
    return eventsIn(lines.slice(Math.max(0, at - count)));
  }

  /** For a session that left no transcript. */
  latestEvents(): Event[] {
    const logs = listFolder(this.#folder).filter((name) => name.endsWith('.jsonl'));
    return logs.flatMap((name) => eventsIn(tailLines(join(this.#folder, name), 1000 * BYTES_PER_EVENT)));
  }

  lastActiveMs(): number {
    return Math.max(0, ...listFolder(this.#folder).map((name) => statOf(join(this.#folder, name))?.mtimeMs ?? 0));
  }

  remove(): void {
    rmSync(this.#folder, { recursive: true, force: true, maxRetries: 2 });
  }

  #logOf(agent: string): string {
    return `${this.#folder}/${shortHash(agent)}.jsonl`;
  }
}

/** Each event comes once, though a hook of version 0.1 that ran beside ours has logged it too. */
function eventsIn(lines: readonly string[]): Event[] {
  const events = new Map<string, Event>();
  for (const line of lines) {
    const record = parseJson(line) as (Event & { v?: number }) | undefined;
    if (record?.v === LOG_VERSION && typeof record.id === 'string' && !events.has(record.id))
      events.set(record.id, record);
  }
  return [...events.values()];
}
