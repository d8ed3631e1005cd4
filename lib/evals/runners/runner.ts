// The interface through which the run pool starts any agent.

import type { ToolCall } from '../../hosts/activity.ts';
import type { Tree } from '../../library/files/tree.ts';
import type { ProcessResult } from '../../util/process.ts';

export interface OfferedSkill {
  name: string;
  tree: Tree;
  /** One of the project's other skills, which is not being measured. */
  isOther?: true;
}

export interface AgentTask {
  prompt: string;
  tools: readonly string[];
  skills?: readonly OfferedSkill[];
  /** Text added to the agent's context, in the way that a session gets its brief. */
  brief?: string;
  /** A JSON Schema for the answer. */
  schema?: object;
}

export interface RunFolders {
  /** The agent's working folder: a throwaway copy of the checkout. */
  folder: string;
  /** A folder for our files of this run, outside the copy. Its parent holds all copies and all runs' scratch folders. */
  scratch: string;
  /** The agent's temporary folder. Its parent holds those of the other runs. */
  temporary: string;
}

export interface RunContext extends RunFolders {
  signal: AbortSignal;
  /** The runner calls this when the model first answers, which proves that the login works. */
  onAnswering(): void;
}

export interface AgentRun {
  /**
   * - `capped`: it used up its turns or money, and so failed its task.
   * - `crashed`: it timed out or broke down, which is no score.
   * - `busy`: a throttle, an overload or a lost connection ended it, so it is made again after a pause.
   * - `login`, `quota`: every other run would fail too.
   */
  ending: 'finished' | 'capped' | 'crashed' | 'busy' | 'login' | 'quota';
  /** Set where it is known that the model answered no request, so that a `busy` run was free. */
  isUnanswered?: boolean;
  /** The answer, or what went wrong. */
  text: string;
  structured?: unknown;
  /** The tool calls. Undefined when the agent does not report them. */
  calls?: ToolCall[];
  costUsd: number;
  tokens: number;
  contextTokens: number;
}

export interface AgentRunner {
  /** Part of each run's cache key, so runners with the same id share cached runs. */
  readonly id: string;
  /** Whether the agent's commands run in a sandbox. */
  readonly isConfined: boolean;
  /** Says which model runs and who pays, for the user to confirm. Throws if the agent cannot run at all. */
  terms(): Promise<{ model: string; payer: string }>;
  run(task: AgentTask, place: RunContext): Promise<AgentRun>;
}

export function whyItFailed({ cut, stderr, status }: ProcessResult, runSeconds: number): string {
  if (cut === 'timeout') return `it took more than ${runSeconds} seconds (agent.runSeconds).`;
  if (cut === 'too-much-output') return 'it printed too much.';
  return stderr.trim().slice(-300) || `it exited with ${status}.`;
}

export function crashedRun(text: string, costUsd = 0): AgentRun {
  return { ending: 'crashed', text, costUsd, tokens: 0, contextTokens: 0 };
}
