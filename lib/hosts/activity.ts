// What the agent did, in the same shape for every host. Hook payloads and transcripts both end up as this.
import { shortHash } from '../util/hash.ts';
import type { HostName } from './host-names.ts';

export interface FileEdit {
  path: string;
  /** Empty for a new file. */
  before: string;
  after: string;
}

export type ToolAction =
  /** `leavesSandbox` marks a command that asked to run outside the host's sandbox, and `hasNoSandbox` one known to have had none. */
  | { type: 'shell'; command: string; dialect?: 'powershell'; leavesSandbox?: boolean; hasNoSandbox?: boolean }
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
  /** `others` are the further files of a patch. */
  | ({ type: 'edit'; others?: FileEdit[] } & FileEdit)
  | { type: 'skill'; name: string }
  /** `mayEdit` marks a tool that can change any file, such as a subagent, and `seemsShell` one whose commands we cannot read. */
  | { type: 'other'; mayEdit?: boolean; seemsShell?: boolean };

export interface ToolResult {
  /** `unknown` means a response that we cannot parse, `background` no output yet, and `unfinished` no result yet. */
  status: 'ok' | 'failed' | 'cancelled' | 'timeout' | 'background' | 'unfinished' | 'unknown';
  text: string;
  exitCode?: number;
  /** The number of search results, where the host states it. */
  count?: number;
  failure?: ToolFailure;
  /** What kept a cancelled call from running, unless a person did: a hook, the host, or a parallel call that failed. */
  stoppedBy?: 'hook' | 'host' | 'sibling';
  /** Set where the host itself blames its sandbox for a failure. */
  blockedBySandbox?: true;
}

/**
 * Why a tool other than the shell failed, where the host's wording is known. A `slip` is a mistake in the mechanics of
 * one call, such as an edit whose text is not found, which says nothing about the project.
 */
export type ToolFailure =
  | 'missing-path'
  | 'refused-input'
  | 'crash'
  | 'too-large'
  | 'folder'
  | 'unknown-skill'
  | 'unknown-agent'
  | 'unknown-tool'
  | 'slip';

export interface ActivityOrigin {
  /** Left out for the default host. */
  host?: HostName;
  session: string;
  agent: string;
  at: string;
}

export interface ToolCall extends ActivityOrigin {
  type: 'call';
  id: string;
  tool: string;
  action: ToolAction;
  /** The names of the arguments that the call gave. */
  inputs?: string[];
  /** The skill, the type of agent or the web host that the call names. */
  target?: string;
  result: ToolResult;
  cwd: string;
  /** True if `cwd` is where the command ended, as a hook reports it. A transcript has where the command began. */
  cwdIsAfter?: boolean;
  /** An id shared by the calls that the model made in parallel, in one turn. Only transcripts have it. */
  batch?: string;
  /** The tokens that the model read and wrote in that turn. Only transcripts have them. */
  tokens?: { all: number; cached: number };
}

export interface TypedPrompt {
  type: 'prompt';
  text: string;
  /**
   * Set on words that were typed during a turn, and so start none. Only transcripts have it.
   * - `queued`: sent while the agent was working.
   * - `rejection`: the reason given for refusing a call.
   * - `reply`: the same for a plan or a question, where to disagree is part of the design.
   */
  midTurn?: 'queued' | 'rejection' | 'reply';
}

type Typed = TypedPrompt | { type: 'skill'; name: string };
export type Activity = ToolCall | (ActivityOrigin & Typed & { id: string });

export const MAIN_AGENT = 'main';

/** The id of a later prompt in a turn. The host gives all of a turn's prompts one id, which the first keeps. */
export function laterPromptId(turn: string, text: string): string {
  return `${turn}:${shortHash(text)}`;
}

export function isUnfinished(activity: Activity): boolean {
  return activity.type === 'call' && activity.result.status === 'unfinished';
}
