// An event holds signals, and of a call's output at most one line of an error. Its strings are redacted, and its paths
// are relative to the checkout.

import type { ToolFailure, ToolResult } from '../hosts/activity.ts';
import type { HostName } from '../hosts/host-names.ts';
import type { UnreadReason } from '../project/diagnostics/unread-calls.ts';
import { shortHash } from '../util/hash.ts';

interface EventBase {
  id: string;
  /** Left out for the default host. */
  host?: HostName;
  session: string;
  agent: string;
  at: string;
}

/** `noise` counts as a miss: there were hits, but only in dependencies, build output, lock files or our own records. */
export type SearchOutcome = 'hit' | 'empty' | 'noise' | 'unknown' | 'error' | 'timeout' | 'crash';

export interface ObservedSearch {
  /** The program or service that answered. */
  channel: string;
  query: string;
  /** A hash that is equal for two searches that could only give the same answer. */
  signature: string;
  scope: string[];
  outcome: SearchOutcome;
  /** The first files that matched. */
  files?: string[];
  /** Whether the search watches something that changes, such as a log, so that a repeat is no mistake. */
  polling?: boolean;
}

export interface DeadPath {
  /**
   * - `missing`: the path is not there.
   * - `already-inside`: `cd src` from inside `src`.
   * - `wrong-folder`: a path meant for the root, used from a subfolder.
   * - `wrong-root`: the checkout's own location is misspelt.
   */
  cause: 'missing' | 'already-inside' | 'wrong-folder' | 'wrong-root';
  path: string;
  /** Where the shell was, for the two causes that depend on it. */
  from?: string;
  /** Whether the path was given to `cd` or `pushd`. */
  entering?: boolean;
}

/** A shell or a program rejected one word of a command, its `token`. */
export interface CommandRefusal {
  /**
   * The first five say what sort of name is unknown. Of the others:
   * - `unquoted`, `equals` and `backslashes`: the shell read an unquoted word in its own way.
   * - `cmdlet`: a POSIX shell was given a PowerShell command.
   * - `wrapped`: a wrapper that stands in for a program refused that program's arguments.
   * - `ignored`: git was asked to add a path that it ignores.
   */
  cause:
    | 'program'
    | 'flag'
    | 'subcommand'
    | 'script'
    | 'module'
    | 'unquoted'
    | 'equals'
    | 'backslashes'
    | 'cmdlet'
    | 'wrapped'
    | 'ignored';
  /** Who complained, with its subcommands, as in `gh pr diff`. */
  program: string;
  token: string;
  /** Set if the token comes from the output alone, as when a script runs a missing program. No lesson may show it. */
  isUntyped?: true;
  /** The one command, out of a compound, that was refused. */
  command: string;
}

/** A failure in any wording. Two failures with the same speaker and signature are the same. */
export interface Complaint {
  /** The program or tool that complained. */
  speaker: string;
  /** The error line with its varying parts taken out. */
  signature: string;
  /**
   * - `code`: an assertion or a compiler's error, which is about the code being worked on.
   * - `vague`: the output says no more than that the command failed.
   */
  cause?: 'code' | 'vague' | 'timeout' | 'denied' | ToolFailure;
  /** The word of the command that the error line names. */
  word?: string;
}

/** Where a command ran, and with what. */
interface CommandContext {
  /** Left out for the checkout's root. */
  folder?: string;
  /** Each as `NAME=value`, with `…` for a value that is not plainly harmless. */
  variables?: string[];
}

/** One command of a call, with `…` for its messages and other data. */
export interface TypedCommand extends CommandContext {
  text: string;
}

export interface LinterViolation {
  linter: string;
  rule: string;
  message?: string;
}

export interface CallEvent extends EventBase {
  type: 'call';
  tool: string;
  batch?: string;
  status: 'ok' | 'failed' | 'cancelled' | 'unknown';
  /** The call in one line, without a command's messages, bodies and variables' values. See `mayBeEvidence`. */
  summary?: string;
  /** The id of the `stuck` pain that a failed command would be, if its summary leaves values out. */
  stuckId?: string;
  /** Whether the call changed files: `edit` if it certainly did, `possible` if it may have. */
  effect?: 'edit' | 'possible';
  /** Whether the agent changed the code, or had it changed. Running a formatter or a generator does not count. */
  changesCode?: true;
  searches?: ObservedSearch[];
  /** Files that were read or edited. */
  opened?: string[];
  /** Other paths that worked. */
  visited?: string[];
  created?: string[];
  /** The folder in which a `cd` left the shell. */
  entered?: string;
  /** Hashes of the names that an edit removed. A later search that does not find them is no pain. */
  removed?: string[];
  /** The commands that ran without being refused, searches too. A session's log mostly keeps only their outlines. */
  ran?: string[];
  /** For each outline in `ran`, short hashes of the names that it leaves out. */
  ranHashes?: string[][];
  /** For each command in `ran`, where it ran and with what. Left out if there is nothing to say of any. */
  ranIn?: CommandContext[];
  /** Set if the command's output was filtered and its exit status hidden, so that a failure would not have shown. */
  isUnwitnessed?: true;
  leavesSandbox?: true;
  /** The part of the host that seems to have caused the failure. */
  hostCause?: 'sandbox' | 'shell';
  /** For a tool other than the shell, the names of its arguments, and the path or name that it was aimed at. */
  inputs?: string[];
  target?: string;
  stoppedBy?: ToolResult['stoppedBy'];
  /** Set on every call that did not do its job, whatever its exit status: the line that says why. Only people see it. */
  error?: string;
  /** The failure, where no more specific signal describes it. */
  complaint?: Complaint;
  /** The commands of the call that may be the one that failed, the likeliest first. */
  suspects?: TypedCommand[];
  /** The failed call's other commands. */
  beside?: string[];
  deadPath?: DeadPath;
  refusal?: CommandRefusal;
  findings?: LinterViolation[];
  /** A hash that is equal for two calls that failed in the same way. */
  failure?: string;
  staleSections?: string[];
  /** Set if we could not read all of the call, and so may have missed its signals. */
  unread?: UnreadReason;
}

/** Of what the user typed, only a correction or else the sentences that state a rule are kept. */
export interface PromptEvent extends EventBase {
  type: 'prompt';
  correction?: string;
  instructions?: string[];
}

export type AgentEvent = CallEvent | PromptEvent | (EventBase & { type: 'skill'; name: string });

export type CallSignals = Partial<Omit<CallEvent, keyof EventBase | 'type' | 'tool' | 'batch' | 'status'>>;

/** Whether the call searched or went wrong. Only such a call gets a summary, so that little text is stored. */
export function mayBeEvidence({ searches, error, failure, staleSections }: CallSignals): boolean {
  return (searches ?? error ?? failure ?? staleSections) !== undefined;
}

/** What an event keeps of the user's words. */
export function sayingsOf(event: AgentEvent): string[] {
  return event.type !== 'prompt' ? [] : event.correction ? [event.correction] : (event.instructions ?? []);
}

/** Computes a pain's id. It is in this layer so that an event can carry the id of a key that may not be stored. */
export function keyHash(kind: string, key: string): string {
  return shortHash(`${kind}\n${key}`);
}
