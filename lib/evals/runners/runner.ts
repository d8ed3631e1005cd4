// One run of an agent, whichever agent that is.

import type { ToolCall } from '../../hosts/activity.ts';
import type { Tree } from '../../library/files/tree.ts';
import type { Finished } from '../../util/process.ts';

export interface OfferedSkill {
  name: string;
  tree: Tree;
}

export interface Task {
  prompt: string;
  tools: readonly string[];
  skills?: readonly OfferedSkill[];
  /** What a session would be handed as it starts. */
  brief?: string;
  /** A JSON Schema for the answer. */
  schema?: object;
}

export interface RunPlace {
  /** The throwaway copy. */
  folder: string;
  /** Empty, outside the copy, and removed after the run. Its parent holds the copies and every other run's. */
  scratch: string;
  signal: AbortSignal;
  /** To be called once the model has answered at all, which proves the login. */
  onAnswering(): void;
}

export interface AgentRun {
  /**
   * - `capped`: it used up its turns or money, and so failed its task.
   * - `crashed`: it timed out or broke down, which is no score.
   * - `login`, `quota`: every other run would fail too.
   */
  ending: 'finished' | 'capped' | 'crashed' | 'login' | 'quota';
  /** The answer, or what went wrong. */
  text: string;
  structured?: unknown;
  /** Undefined from an agent that does not report them. */
  calls?: ToolCall[];
  costUsd: number;
  tokens: number;
  contextTokens: number;
}

export interface AgentRunner {
  /** Two runners with one id give runs that can stand in for each other. */
  readonly id: string;
  /** The agent's commands run in a sandbox. */
  readonly isConfined: boolean;
  /** For the user, before anything is spent. Throws if it cannot run at all. */
  terms(): Promise<{ model: string; payer: string }>;
  run(task: Task, place: RunPlace): Promise<AgentRun>;
}

export function whyItFailed({ cut, stderr, status }: Finished, runSeconds: number): string {
  if (cut === 'timeout') return `it took more than ${runSeconds} seconds (agent.runSeconds).`;
  if (cut === 'too-much-output') return 'it printed too much.';
  return stderr.trim().slice(-300) || `it exited with ${status}.`;
}

export function crashed(text: string, costUsd = 0): AgentRun {
  return { ending: 'crashed', text, costUsd, tokens: 0, contextTokens: 0 };
}
