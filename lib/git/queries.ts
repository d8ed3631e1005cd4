// Quick, read-only git commands. Each returns undefined when git fails, and takes no lock in the user's checkout.
import { existsSync } from 'node:fs';
import { PLAIN_PATHSPECS } from './environment.ts';
import { runGitSync } from './run-git.ts';

const QUERY_MS = 20_000;

export function gitBytes(folder: string, args: readonly string[]): Buffer | undefined {
  const env = { ...process.env, ...PLAIN_PATHSPECS, GIT_OPTIONAL_LOCKS: '0', GIT_LITERAL_PATHSPECS: '1' };
  const { status, stdout } = runGitSync(args, { cwd: folder, env, timeoutMs: QUERY_MS });
  return status === 0 ? stdout : undefined;
}

export function tryGit(folder: string, args: readonly string[]): string | undefined {
  return gitBytes(folder, args)?.toString('utf8');
}

/** Whether git tracks the path, or anything below it. Undefined in a repository where git fails. */
export function isTracked(root: string, path: string): boolean | undefined {
  const listed = tryGit(root, ['ls-files', '--', path]);
  if (listed !== undefined) return listed !== '';
  return existsSync(`${root}/.git`) ? undefined : false;
}
