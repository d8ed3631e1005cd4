// What hooks keep about a session until its transcript has been read: the transcript's path, and each agent's events.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import type { AgentEvent } from '../observe/event.ts';
import type { Project } from '../project/project.ts';
import { defineLog, type Log } from '../storage/define-log.ts';
import { listFolder, readCache, statOf, writeCache } from '../storage/files.ts';
import { shortHash } from '../util/hash.ts';

/** How much of a log's end is read for each event wanted. An event is usually about 500 bytes. */
const BYTES_PER_EVENT = 1500;

export interface SessionNote {
  v: 1;
  id: string;
  /** Left out for the default host. */
  host?: string;
  transcript?: string;
  /** The checkout in which the session started. */
  root: string;
  /** The size of the session's transcripts when they were last read. */
  readBytes?: number;
}

const eventLog = defineLog({
  file: (file: string) => file,
  // Every hook reads this log, and only hooks write it, so a line is checked for its id alone.
  schema: () => z.custom<AgentEvent>((value) => typeof (value as AgentEvent).id === 'string'),
});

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
  append(event: AgentEvent): boolean {
    return this.#logOf(event.agent).append([event]).wasTorn;
  }

  /** An event, the `count` before it, and any that other hooks have logged since. */
  eventsAround({ id, agent }: AgentEvent, count: number): AgentEvent[] {
    const events = distinct(this.#logOf(agent).tail(count * BYTES_PER_EVENT));
    return events.slice(Math.max(0, events.findLastIndex((event) => event.id === id) - count));
  }

  /** Every agent's latest events. They stand in for the transcript where a session left none. */
  latestEvents(): AgentEvent[] {
    const logs = listFolder(this.#folder).filter((name) => name.endsWith('.jsonl'));
    return logs.flatMap((name) => distinct(eventLog(join(this.#folder, name)).tail(1000 * BYTES_PER_EVENT)));
  }

  lastActiveMs(): number {
    return Math.max(0, ...listFolder(this.#folder).map((name) => statOf(join(this.#folder, name))?.mtimeMs ?? 0));
  }

  remove(): void {
    rmSync(this.#folder, { recursive: true, force: true, maxRetries: 2 });
  }

  #logOf(agent: string): Log<AgentEvent> {
    return eventLog(`${this.#folder}/${shortHash(agent)}.jsonl`);
  }
}

/** Drops repeated events. A hook of version 0.1 that runs beside ours logs each event too. */
function distinct(events: readonly AgentEvent[]): AgentEvent[] {
  const byId = new Map<string, AgentEvent>();
  for (const event of events) if (!byId.has(event.id)) byId.set(event.id, event);
  return [...byId.values()];
}
