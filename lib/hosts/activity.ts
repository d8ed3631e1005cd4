// What the agent did, in the same shape for every host. Hook payloads and transcripts both end up as this.

export type ToolAction =
  | { type: 'shell'; command: string }
  | {
      type: 'search';
      channel: string;
      query: string;
      /** File contents, file names, or something outside the checkout. */
      over: 'content' | 'names' | 'remote';
      path?: string;
      /** The search's options that select other files or another part of the result, such as a file glob. */
      narrowing: string[];
    }
  | { type: 'read'; path: string }
  | { type: 'edit'; path: string; before: string; after: string }
  | { type: 'skill'; name: string }
  /** `mayEdit` marks a tool that can change any file, such as a subagent. */
  | { type: 'other'; mayEdit?: boolean };

export interface ToolResult {
  /** `unknown` means a response that we cannot parse, `background` no output yet, and `unfinished` no result yet. */
  status: 'ok' | 'failed' | 'cancelled' | 'timeout' | 'background' | 'unfinished' | 'unknown';
  text: string;
  exitCode?: number;
  /** The number of search results, where the host states it. */
  count?: number;
  /** Why a built-in tool failed: its path is not there, its input was refused, or the tool itself broke. */
  failure?: 'missing-path' | 'refused-input' | 'crash';
}

export interface ActivityOrigin {
  session: string;
  agent: string;
  at: string;
}

export interface ToolCall extends ActivityOrigin {
  type: 'call';
  id: string;
  tool: string;
  action: ToolAction;
  result: ToolResult;
  cwd: string;
  /** True if `cwd` is where the command ended, as a hook reports it. A transcript has where the command began. */
  cwdIsAfter?: boolean;
  /** An id shared by the calls that the model made in parallel, in one turn. Only transcripts have it. */
  batch?: string;
}

type Typed = { type: 'prompt'; text: string } | { type: 'skill'; name: string };
export type Activity = ToolCall | (ActivityOrigin & Typed & { id: string });

export const MAIN_AGENT = 'main';

export function isUnfinished(activity: Activity): boolean {
  return activity.type === 'call' && activity.result.status === 'unfinished';
}
