// Asks git which rule ignores a path.
import { gitEnvironment } from './environment.ts';
import { runGitSync } from './run-git.ts';

const QUERY_MS = 20_000;

export interface IgnoredPath {
  path: string;
  /** The rule as it is written. */
  pattern: string;
  /** The file that holds the rule, and its line there. */
  source: string;
  line: number;
}

/** Those of the paths that git ignores, which a tracked file never is. They need not exist. Empty where git fails. */
export function ignoredAmong(root: string, paths: readonly string[]): IgnoredPath[] {
  // `check-ignore` refuses the literal pathspecs of `tryGit`. The `./` keeps a leading colon from being read as magic.
  const input = paths.map((path) => `./${path}\0`).join('');
  const args = ['-c', 'core.fsmonitor=false', 'check-ignore', '--verbose', '-z', '--stdin'];
  const { stdout } = runGitSync(args, { cwd: root, env: gitEnvironment(), timeoutMs: QUERY_MS, input });
  return [...stdout.toString('utf8').matchAll(/([^\0]*)\0(\d+)\0([^\0]*)\0\.\/([^\0]*)\0/g)]
    .map(([, source = '', line, pattern = '', path = '']) => ({ path, pattern, source, line: Number(line) }))
    .filter(({ pattern }) => !pattern.startsWith('!'));
}
