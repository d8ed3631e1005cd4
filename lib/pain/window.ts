// One agent's calls, numbered so that detectors can ask what lies within a window.

import type { CallEvent, Event } from '../observe/event.ts';
import type { Config } from '../project/config/schema.ts';
import type { Fix, Level, PainKind, Subject } from './episode.ts';

/** Where a rule sends an agent. */
export interface Route {
  rule: string;
  /** The day on which the rule was written. */
  since?: string;
  domain: string;
  advice: string;
  paths: string[];
  /** Of the advice, among which are any program and flag that it recommends. */
  words: string[];
}

export type Thresholds = Config['detect'];

export interface Moment {
  call: CallEvent;
  index: number;
  /** Counts model turns, so a parallel batch counts once. */
  turn: number;
  /** Advances at each prompt. */
  task: number;
  /** Advances at each prompt and after each edit. */
  stretch: number;
}

/** What a detector found, before it becomes an episode. */
export interface Detection {
  kind: PainKind;
  key: string;
  subject: Subject;
  /** Pains of one kind and family share a ticket. */
  family?: string;
  level: Level;
  moments: Moment[];
  wasted?: number;
  fix?: Fix;
}

const LOOKAHEAD_TURNS = 6;

export class Timeline {
  readonly moments: Moment[] = [];
  readonly thresholds: Thresholds;
  readonly routes: readonly Route[];
  /** Calls that an episode of higher precedence already holds. */
  readonly taken = new Set<Moment>();

  constructor(events: readonly Event[], thresholds: Thresholds, routes: readonly Route[]) {
    this.thresholds = thresholds;
    this.routes = routes;
    let [turn, task, stretch] = [0, 0, 0];
    for (const event of events) {
      if (event.type === 'prompt') [task, stretch] = [task + 1, stretch + 1];
      if (event.type !== 'call' || event.status === 'cancelled') continue;
      if (event.batch === undefined || event.batch !== this.moments.at(-1)?.call.batch) turn++;
      this.moments.push({ call: event, index: this.moments.length, turn, task, stretch });
      if (event.effect === 'edit') stretch++;
    }
  }

  free(): Moment[] {
    return this.moments.filter((moment) => !this.taken.has(moment));
  }

  isNear(earlier: Moment, later: Moment, boundary: 'stretch' | 'task' = 'stretch'): boolean {
    return earlier[boundary] === later[boundary] && later.turn - earlier.turn < this.thresholds.window;
  }

  /** Chains of calls with one key, each within a window of the one before. */
  runs(
    moments: readonly Moment[],
    keysOf: (moment: Moment) => readonly string[],
    boundary?: 'task',
  ): { key: string; moments: Moment[] }[] {
    const all: { key: string; moments: Moment[] }[] = [];
    const open = new Map<string, Moment[]>();
    for (const moment of moments) {
      for (const key of keysOf(moment)) {
        const run = open.get(key);
        const last = run?.at(-1);
        if (run && last && this.isNear(last, moment, boundary)) {
          if (last !== moment) run.push(moment);
          continue;
        }
        const fresh = [moment];
        open.set(key, fresh);
        all.push({ key, moments: fresh });
      }
    }
    return all;
  }

  /** Whether this many separate turns of a run fit in one window. */
  reaches(run: readonly Moment[], count: number): boolean {
    const turns = turnsOf(run);
    return turns.some(
      (turn, at) => (turns[at + count - 1] ?? Number.POSITIVE_INFINITY) - turn < this.thresholds.window,
    );
  }

  /** The calls that follow in the same task, for at most `turns`. */
  after(moment: Moment, turns = LOOKAHEAD_TURNS): Moment[] {
    const later: Moment[] = [];
    for (let next = this.moments[moment.index + 1]; next; next = this.moments[next.index + 1]) {
      if (next.task !== moment.task || next.turn - moment.turn > turns) break;
      later.push(next);
    }
    return later;
  }

  /** The calls just before, nearest first. */
  before(moment: Moment, count: number): Moment[] {
    return this.moments.slice(Math.max(0, moment.index - count), moment.index).reverse();
  }
}

export function turnsOf(run: readonly Moment[]): number[] {
  return [...new Set(run.map(({ turn }) => turn))];
}

export function lastOf(run: readonly Moment[]): Moment {
  return run.at(-1) as Moment;
}
