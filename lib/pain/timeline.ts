// One agent's calls, numbered so that detectors can ask what lies within a window.

import type { AgentEvent, CallEvent } from '../observe/event.ts';
import type { Config } from '../project/config/schema.ts';

/** The paths and commands that a rule recommends. */
export interface RuleRoute {
  rule: string;
  /** The day on which the rule was written. */
  since?: string;
  domain: string;
  advice: string;
  paths: string[];
  /** The words of the advice, among which are any program and flag that it recommends. */
  words: string[];
}

export type DetectThresholds = Config['detect'];

export interface IndexedCall extends CallEvent {
  index: number;
  /** Counts model turns, so a parallel batch counts once. */
  turn: number;
  /** Advances at each prompt. */
  task: number;
  /** Advances at each prompt and after each edit. */
  stretch: number;
  /** How many parallel calls the host cancelled because this one failed. */
  cancelled: number;
}

type CallRun = { key: string; calls: IndexedCall[] };

const LOOKAHEAD_TURNS = 6;

export class Timeline {
  readonly calls: IndexedCall[] = [];
  readonly prompts: Extract<AgentEvent, { type: 'prompt' }>[];
  readonly thresholds: DetectThresholds;
  readonly routes: readonly RuleRoute[];
  /** Calls that an episode of higher precedence already holds. */
  readonly claimed = new Set<IndexedCall>();

  /** Whether the events reach back to the agent's start. A hook sees only the latest. */
  readonly isWhole: boolean;

  constructor(
    events: readonly AgentEvent[],
    thresholds: DetectThresholds,
    routes: readonly RuleRoute[],
    isWhole = true,
  ) {
    this.isWhole = isWhole;
    this.thresholds = thresholds;
    this.routes = routes;
    this.prompts = events.filter((event) => event.type === 'prompt');
    let [turn, task, stretch] = [0, 0, 0];
    for (const event of events) {
      if (event.type === 'prompt') [task, stretch] = [task + 1, stretch + 1];
      if (event.type !== 'call' || (event.status === 'cancelled' && !event.complaint)) continue;
      if (event.batch === undefined || event.batch !== this.calls.at(-1)?.batch) turn++;
      this.calls.push({ ...event, index: this.calls.length, turn, task, stretch, cancelled: 0 });
      if (event.effect === 'edit') stretch++;
    }
    this.#chargeCancelledCalls(events);
  }

  /** Charges each call that the host cancelled to the failure of its batch, or else to the one before it. */
  #chargeCancelledCalls(events: readonly AgentEvent[]): void {
    for (const [at, event] of events.entries()) {
      if (event.type !== 'call' || event.stoppedBy !== 'sibling') continue;
      const hasFailed = (other: AgentEvent): boolean => other.type === 'call' && other.status === 'failed';
      const cause =
        this.calls.find((call) => call.batch !== undefined && call.batch === event.batch && hasFailed(call)) ??
        events.slice(0, at).findLast((other) => other.type !== 'call' || other.stoppedBy !== 'sibling');
      const failed = this.calls.find((call) => call.id === cause?.id && hasFailed(call));
      if (failed) failed.cancelled++;
    }
  }

  unclaimed(): IndexedCall[] {
    return this.calls.filter((call) => !this.claimed.has(call));
  }

  /** Whether two calls lie in one window, with no boundary between them. */
  isNear(earlier: IndexedCall, later: IndexedCall, boundary: 'stretch' | 'task' = 'stretch'): boolean {
    return earlier[boundary] === later[boundary] && later.turn - earlier.turn < this.thresholds.window;
  }

  /**
   * Groups calls into runs: calls with one key, each within a window of the one before. A prompt ends a run, and so
   * does an edit unless `boundary` is `task`.
   */
  runs(calls: readonly IndexedCall[], keysOf: (call: IndexedCall) => readonly string[], boundary?: 'task'): CallRun[] {
    const all: CallRun[] = [];
    const latest = new Map<string, CallRun>();
    for (const call of calls) {
      for (const key of new Set(keysOf(call))) {
        const open = latest.get(key);
        const run: CallRun = open && this.isNear(lastOf(open.calls), call, boundary) ? open : { key, calls: [] };
        if (run !== open) all.push(run);
        run.calls.push(call);
        latest.set(key, run);
      }
    }
    return all;
  }

  /** Whether `count` separate turns of a run fit in one window. */
  recursInWindow(run: readonly IndexedCall[], count: number): boolean {
    const turns = turnsOf(run);
    return turns.some((turn, at) => (turns[at + count - 1] ?? Infinity) - turn < this.thresholds.window);
  }

  /** The calls that follow in the same task, for at most `turns`. */
  after(call: IndexedCall, turns = LOOKAHEAD_TURNS): IndexedCall[] {
    const later: IndexedCall[] = [];
    for (let next = this.calls[call.index + 1]; next; next = this.calls[next.index + 1]) {
      if (next.task !== call.task || next.turn - call.turn > turns) break;
      later.push(next);
    }
    return later;
  }

  /** The calls just before, nearest first. */
  before(call: IndexedCall, count: number): IndexedCall[] {
    return this.calls.slice(Math.max(0, call.index - count), call.index).reverse();
  }
}

export function turnsOf(run: readonly IndexedCall[]): number[] {
  return [...new Set(run.map(({ turn }) => turn))];
}

export function lastOf(run: readonly IndexedCall[]): IndexedCall {
  return run.at(-1) as IndexedCall;
}
