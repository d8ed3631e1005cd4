// Measures what a scan's failed calls cost, from the transcripts' own times and token counts.
import type { Activity, ToolCall } from '../hosts/activity.ts';
import type { AgentEvent, CallEvent } from '../observe/event.ts';
import type { ReplayedSession } from '../pain/replay-sessions.ts';

/** A longer wait than this is taken for a person's absence, and is cut to this. */
const MAX_SECONDS_PER_TURN = 600;

export interface Cost {
  /** Failed calls, and the parallel calls that the host cancelled because of them. */
  calls: number;
  seconds: number;
  /** The tokens that the model read and wrote, and how many of those it read from its cache. */
  tokens: number;
  cachedTokens: number;
}

export interface FailureTotals {
  failed: number;
  /** The failed calls that belong to a pain seen in two sessions or more, and those whose pain also has a lesson. */
  recurring: number;
  withLesson: number;
  /** The cost of the `recurring` calls. */
  cost: Cost;
}

export class FailureCosts {
  #failed = 0;
  /** The failed calls that belong to some pain. */
  readonly #inPains: { pains: string[]; cost: Cost }[] = [];
  readonly #tokens = new Map<string, ToolCall['tokens']>();

  readonly onEvent = (activity: Activity, event: AgentEvent): void => {
    if (activity.type === 'call' && hasFailed(event)) this.#tokens.set(event.id, activity.tokens);
  };

  add({ agents, episodes }: ReplayedSession): void {
    for (const events of agents) {
      for (const [at, event] of events.entries()) {
        if (!hasFailed(event)) continue;
        this.#failed++;
        const pains = episodes.filter(({ calls }) => calls.includes(event.id)).map(({ pain }) => pain);
        if (pains.length > 0) this.#inPains.push({ pains, cost: this.#costOf(event, events, at) });
      }
    }
    this.#tokens.clear();
  }

  totals(isRecurring: (pain: string) => boolean, hasLesson: (pain: string) => boolean): FailureTotals {
    const recurring = this.#inPains.filter(({ pains }) => pains.some(isRecurring));
    const sum = (field: keyof Cost): number =>
      Math.round(recurring.reduce((total, { cost }) => total + cost[field], 0));
    return {
      failed: this.#failed,
      recurring: recurring.length,
      withLesson: recurring.filter(({ pains }) => pains.some(hasLesson)).length,
      cost: { calls: sum('calls'), seconds: sum('seconds'), tokens: sum('tokens'), cachedTokens: sum('cachedTokens') },
    };
  }

  /** A turn lasts until the agent's next call. Its time and tokens are shared among the calls that ran in it. */
  #costOf(call: CallEvent, events: readonly AgentEvent[], at: number): Cost {
    const isInTurn = (other: AgentEvent): other is CallEvent =>
      other === call || (other.type === 'call' && call.batch !== undefined && other.batch === call.batch);
    const turn = events.filter(isInTurn);
    const cancelled =
      turn.find(hasFailed) === call ? turn.filter(({ stoppedBy }) => stoppedBy === 'sibling').length : 0;
    const share = (1 + cancelled) / turn.length;
    const next = events.find((other, index) => index > at && !isInTurn(other));
    const waited = next && next.type !== 'prompt' ? (Date.parse(next.at) - Date.parse(call.at)) / 1000 : 0;
    const { all = 0, cached = 0 } = this.#tokens.get(call.id) ?? {};
    const seconds = Math.min(MAX_SECONDS_PER_TURN, Math.max(0, waited || 0));
    return { calls: 1 + cancelled, seconds: share * seconds, tokens: share * all, cachedTokens: share * cached };
  }
}

function hasFailed(event: AgentEvent): event is CallEvent {
  return event.type === 'call' && event.error !== undefined;
}
