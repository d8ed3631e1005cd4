// The one table of our hooks in Codex. The user's trust is a hash of a hook's command, timeout and `async`, and is kept
// under its position. So a row is never changed or moved: a new one goes at the end.
import type { Fields } from '../../util/json.ts';
import type { HookJob } from '../host.ts';

export interface HookRow {
  event: string;
  /** Given on the hook's command line, to tell it from the event's other hook. */
  argument?: string;
  job: HookJob;
  isAsync?: true;
  timeoutSeconds: number;
}

export const HOOK_EVENTS: readonly HookRow[] = [
  { event: 'SessionStart', job: 'session-start', timeoutSeconds: 10 },
  { event: 'SessionStart', argument: 'catch-up', job: 'catch-up', isAsync: true, timeoutSeconds: 120 },
  { event: 'SubagentStart', job: 'subagent-start', timeoutSeconds: 10 },
  { event: 'UserPromptSubmit', job: 'record', isAsync: true, timeoutSeconds: 60 },
  // Failures have no event of their own, and a known fix must come with the failure. So the host waits for every call's hook.
  { event: 'PostToolUse', job: 'record', timeoutSeconds: 10 },
  // The host always waits for this one, and warns of a longer timeout. What it cuts short is left to the next catch-up.
  { event: 'SessionEnd', job: 'session-end', timeoutSeconds: 3 },
];

export function hookRowFor(payload: Fields | undefined, argument?: string): HookRow | undefined {
  return HOOK_EVENTS.find((row) => row.event === payload?.hook_event_name && row.argument === argument);
}

/** Whether Codex sent this payload, to a hook that was copied from another host's settings. */
export function isCodexPayload({ transcript_path: path }: Fields = {}): boolean {
  return (
    typeof path === 'string' && path.startsWith('rollout-', Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1)
  );
}
