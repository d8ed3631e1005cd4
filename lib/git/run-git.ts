// The one place that starts git. It never goes through a shell, and every run has a deadline.
import { type ProcessOptions, type ProcessResult, runProcess, runProcessSync } from '../util/process.ts';

/** The deadline for git work that may be large: a checkout, a merge, a fetch or a push. */
export const SLOW_GIT_MS = 5 * 60_000;

/** Arguments that go before a git command to keep the repository's own hooks from running. */
export const WITHOUT_HOOKS = ['-c', 'core.hooksPath=/dev/null'];

export interface GitResult {
  /** Null when git could not start or was stopped. */
  status: number | null;
  stdout: Buffer;
  /** What git said on stderr, or why it did not run. */
  stderr: string;
}

export function runGitSync(
  args: readonly string[],
  { cwd, env, timeoutMs, input }: Required<Pick<ProcessOptions, 'cwd' | 'env' | 'timeoutMs'>> & { input?: string },
): GitResult {
  const { status, stdout, stderr, error } = runProcessSync('git', args, { cwd, env, timeoutMs, input });
  return { status, stdout, stderr: error?.message ?? stderr };
}

/** Runs git so that it can be cancelled. Any helper that git starts, such as ssh, ends with it. */
export function runGit(args: readonly string[], options: ProcessOptions): Promise<ProcessResult> {
  return runProcess('git', args, options);
}
