// An event holds signals, never a call's output. Its strings are redacted, and its paths are relative to the checkout.
import { shortHash } from '../util/hash.ts';

interface EventBase {
  id: string;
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
  cause: 'program' | 'flag' | 'subcommand' | 'script' | 'module' | 'unquoted';
  /** The program with its subcommands, as in `gh pr diff`. */
  program: string;
  token: string;
  /** The one command, out of a compound, that was refused. */
  command: string;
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
  deadPath?: DeadPath;
  refusal?: CommandRefusal;
  findings?: LinterViolation[];
  /** A hash that is equal for two calls that failed in the same way. */
  failure?: string;
  staleSections?: string[];
}

export type AgentEvent =
  CallEvent | (EventBase & ({ type: 'prompt'; correction?: string } | { type: 'skill'; name: string }));

export type CallSignals = Partial<Omit<CallEvent, keyof EventBase | 'type' | 'tool' | 'batch' | 'status'>>;

/** Whether the call searched or went wrong. Only such a call gets a summary, so that little text is stored. */
export function mayBeEvidence({ searches, deadPath, refusal, findings, failure, staleSections }: CallSignals): boolean {
  return (searches ?? deadPath ?? refusal ?? findings ?? failure ?? staleSections) !== undefined;
}

/** Computes a pain's id. It is in this layer so that an event can carry the id of a key that may not be stored. */
export function keyHash(kind: string, key: string): string {
  return shortHash(`${kind}\n${key}`);
}
