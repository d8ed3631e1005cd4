// The one table of our hooks in Claude Code. The build makes hooks/hooks.json and settings.template.json from it.
import type { Fields } from '../../util/json.ts';
import type { HookJob } from '../host.ts';

export interface HookRow {
  event: string;
  /** Given on the hook's command line, to tell it from the event's other hook. */
  argument?: string;
  job: HookJob;
  /** What the payload reports. */
  carries?: 'result' | 'error' | 'prompt' | 'typed-skill';
  /** The host does not wait for this hook. Its reply reaches only the main agent, one model request later. */
  isAsync?: true;
  timeoutSeconds: number;
  /** By tool, the permission rules for the calls that start this hook. Without any, every event starts it. */
  filters?: Record<string, readonly string[]>;
}

/** The argument with which the installed plugin starts its two start hooks. See unlisted-skills.ts. */
export const LISTS_SKILLS = 'list-skills';

export const HOOK_EVENTS = [
  { event: 'PostToolUse', job: 'record', carries: 'result', isAsync: true, timeoutSeconds: 60 },
  {
    event: 'PostToolUse',
    argument: 'map',
    job: 'map',
    carries: 'result',
    timeoutSeconds: 10,
    filters: {
      Bash: ['Bash(git *)', 'Bash(*ARCHITECTURE_MAP.md*)'],
      PowerShell: ['PowerShell(git *)', 'PowerShell(*ARCHITECTURE_MAP.md*)'],
      Read: ['Read(ARCHITECTURE_MAP.md)'],
    },
  },
  { event: 'PostToolUseFailure', job: 'record', carries: 'error', timeoutSeconds: 10 },
  { event: 'SessionStart', job: 'session-start', timeoutSeconds: 10 },
  { event: 'SessionStart', argument: 'catch-up', job: 'catch-up', isAsync: true, timeoutSeconds: 120 },
  { event: 'SubagentStart', job: 'subagent-start', timeoutSeconds: 10 },
  { event: 'UserPromptSubmit', job: 'record', carries: 'prompt', isAsync: true, timeoutSeconds: 60 },
  { event: 'UserPromptExpansion', job: 'record', carries: 'typed-skill', timeoutSeconds: 10 },
  { event: 'SessionEnd', job: 'session-end', isAsync: true, timeoutSeconds: 120 },
] as const satisfies readonly HookRow[];

export type HookEvent = (typeof HOOK_EVENTS)[number]['event'];

/** The row for a payload's event. An argument that no row of that event has is ignored. */
export function hookRowFor(payload: Fields | undefined, argument?: string): HookRow | undefined {
  const rows = HOOK_EVENTS.filter((row) => row.event === payload?.hook_event_name) as HookRow[];
  return rows.find((row) => row.argument === argument) ?? rows.find((row) => !row.argument);
}

/** Whether a registered hook is started after each tool call that succeeds. */
export function runsAfterCalls({ event }: { event: string }): boolean {
  return hookRowFor({ hook_event_name: event })?.carries === 'result';
}
