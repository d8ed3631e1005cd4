import type { Activity } from '../hosts/activity.ts';
import { HISTORIES } from '../hosts/histories.ts';
import type { SessionFiles } from '../hosts/host.ts';
import { type AgentEvent, sayingsOf } from './event.ts';
import { observe } from './observe.ts';
import { isMap } from './stale-sections.ts';

export interface ReplayedEvents {
  /** Each agent's events, in order. */
  agents: AgentEvent[][];
  damagedLines: number;
}

export interface ReplayOptions {
  /** Whether the activity is this session's own. A copied or resumed session repeats an earlier one's. */
  isOwn(activity: Activity): boolean;
  onBytes?(count: number): void;
  /** Called with each event and the activity that it was made from. */
  onEvent?(activity: Activity, event: AgentEvent): void;
}

/** Reads a past session's transcripts into events. */
export function replaySession(
  session: Pick<SessionFiles, 'id' | 'files'>,
  root: string,
  { isOwn, onBytes, onEvent }: ReplayOptions,
): ReplayedEvents {
  const agents = new Map<string, AgentEvent[]>();
  const seen = new Set<string>();
  let damagedLines = 0;
  for (const { host, path, agent } of session.files) {
    HISTORIES[host].readTranscript(path, session.id, agent, {
      wantsText: isMap,
      onBytes,
      damaged: () => damagedLines++,
      activity(activity) {
        if (seen.has(activity.id)) return;
        seen.add(activity.id);
        if (!isOwn(activity)) return;
        const event = observe(activity, root);
        // As in the hooks, other words in the middle of a turn are no event, and so do not end the task.
        if (activity.type === 'prompt' && activity.midTurn && sayingsOf(event).length === 0) return;
        if (!agents.has(activity.agent)) agents.set(activity.agent, []);
        agents.get(activity.agent)?.push(event);
        onEvent?.(activity, event);
      },
    });
  }
  return { agents: [...agents.values()], damagedLines };
}
