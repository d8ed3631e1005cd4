// What the agent did, in the same shape for every host. Hook payloads and transcripts both end up as this.

export type Action =
  | { type: 'shell'; command: string }
  | {
      type: 'search';
      channel: string;
      query: string;
      /** File contents, file names, or something outside the checkout. */
      over: 'content' | 'names' | 'remote';
      path?: string;
      /** Options that select other files or another part of the result. */
      narrowing: string[];
    }
  | { type: 'read'; path: string }
  | { type: 'edit'; path: string; before: string; after: string }
  | { type: 'skill'; name: string }
  /** `mayEdit` marks a tool that can change any file, such as a subagent. */
  | { type: 'other'; mayEdit?: boolean };

export interface Result {
  /** `unknown` is a shape that we cannot read; `background` has no output yet; `unfinished` has no result yet. */
  status: 'ok' | 'failed' | 'cancelled' | 'timeout' | 'background' | 'unfinished' | 'unknown';
  text: string;
  exitCode?: number;
  /** The number of search results, where the host states it. */
  count?: number;
  /** Why a built-in tool failed: its path is not there, its input was refused, or the tool itself broke. */
  failure?: 'missing-path' | 'refused-input' | 'crash';
}

interface Origin {
  id: string;
  session: string;
  agent: string;
  at: string;
}

export interface ToolCall extends Origin {
  type: 'call';
  tool: string;
  action: Action;
  result: Result;
  cwd: string;
  /** A hook sees the folder in which a successful command ended; a transcript has the one in which it began. */
  cwdIsAfter?: boolean;
  /** Calls that the model made in one turn share this. Only transcripts have it. */
  batch?: string;
}

export type Activity = ToolCall | (Origin & ({ type: 'prompt'; text: string } | { type: 'skill'; name: string }));

export const MAIN_AGENT = 'main';

export function isUnfinished(activity: Activity): boolean {
  return activity.type === 'call' && activity.result.status === 'unfinished';
}
