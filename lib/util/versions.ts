// The least git that we need, and how a program is asked for its version.
import { tmpdir } from 'node:os';
import { runProcess } from './process.ts';

const ANSWER_MS = 20_000;

/** `git add --sparse` came with this one. */
export const LEAST_GIT = '2.34';

export function isOlder(version: string, than: string): boolean {
  return version.localeCompare(than, 'en', { numeric: true }) < 0;
}

/** The version that a program states, such as `2.39.5`. Undefined if it is missing, fails or states none. */
export async function versionOf(program: string, env: NodeJS.ProcessEnv = process.env): Promise<string | undefined> {
  // Not in the project, whose files could tell a version manager's shim what to run.
  const { status, stdout } = await runProcess(program, ['--version'], { cwd: tmpdir(), env, timeoutMs: ANSWER_MS });
  return status === 0 ? /\d+\.\d+\.\d+/.exec(stdout)?.[0] : undefined;
}
