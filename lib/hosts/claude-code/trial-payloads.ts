// Made-up payloads that between them reach every hook, for `atlas doctor`.

import { join } from 'node:path';
import type { Fields } from '../../util/json.ts';
import type { HookEvent } from './hook-events.ts';
import { inSession, madeUp } from './made-up-payloads.ts';

/** What the host might send to a hook that is registered for this event. */
export function trialPayloads(event: string, root: string): Fields[] {
  const file = join(root, 'probe.txt');
  const byEvent: Record<HookEvent, Fields[]> = {
    PostToolUse: [madeUp.shell('grep -rn probe .', ''), madeUp.read(file)],
    PostToolUseFailure: [madeUp.failedShell('probe', 'bash: probe: command not found'), madeUp.missedRead(file)],
    SessionStart: [madeUp.start()],
    SubagentStart: [{ agent_id: 'probe' }],
    UserPromptSubmit: [{ prompt: 'Probe.' }],
    UserPromptExpansion: [{ prompt: '/probe', command_name: 'probe' }],
    SessionEnd: [madeUp.end()],
  };
  return (byEvent[event as HookEvent] ?? []).map((payload, at) =>
    inSession({ ...payload, hook_event_name: event }, 'doctor', root, `${event}-${at}`),
  );
}
