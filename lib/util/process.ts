// A child with a deadline, whose whole tree ends when it does.

import { type ChildProcess, spawn } from 'node:child_process';
import { StringDecoder } from 'node:string_decoder';
import { errorCode } from './errors.ts';

const MAX_OUTPUT_BYTES = 64 << 20;

export interface ProcessOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** May be left out where `signal` carries the deadline. */
  timeoutMs?: number;
  input?: string;
  /** The command is a line for the system's shell. Only for one that the user wrote. */
  shell?: boolean;
  signal?: AbortSignal;
  onOutput?(text: string): void;
}

export interface Finished {
  status: number | null;
  stdout: string;
  /** The same as `stdout`, for output that need not be text. */
  stdoutBytes: Buffer;
  stderr: string;
  /** Why it did not end by itself. */
  cut?: 'timeout' | 'aborted' | 'too-much-output' | 'not-found';
}

export function runProcess(command: string, args: readonly string[], options: ProcessOptions): Promise<Finished> {
  const { cwd, env, shell, signal, timeoutMs, input = '', onOutput } = options;
  const result: Finished = { status: null, stdout: '', stdoutBytes: Buffer.alloc(0), stderr: '' };
  if (signal?.aborted) return Promise.resolve({ ...result, cut: 'aborted' });
  // A group of its own, so that one signal reaches all that it started.
  const child = spawn(command, args, { cwd, env, shell, detached: process.platform !== 'win32', windowsHide: true });
  const guard = guardOf(child.pid);
  let killing: Promise<void> | undefined;
  const cut = (why: Finished['cut']): void => {
    result.cut ??= why;
    killing ??= killTree(child.pid);
  };
  const abort = (): void => cut('aborted');
  const timer = timeoutMs === undefined ? undefined : setTimeout(cut, timeoutMs, 'timeout');
  signal?.addEventListener('abort', abort);
  const chunks: Record<'stdout' | 'stderr', Buffer[]> = { stdout: [], stderr: [] };
  const decoder = new StringDecoder();
  for (const name of ['stdout', 'stderr'] as const) {
    let size = 0;
    child[name].on('data', (chunk: Buffer) => {
      if (size > MAX_OUTPUT_BYTES) return cut('too-much-output');
      size += chunk.length;
      chunks[name].push(chunk);
      if (name === 'stdout') onOutput?.(decoder.write(chunk));
    });
  }
  child.stdin.on('error', () => {}).end(input);
  child.on('error', (error) => {
    chunks.stderr.push(Buffer.from(error.message));
    if (errorCode(error) === 'ENOENT') result.cut = 'not-found';
  });
  child.on('exit', () => {
    if (!killing && child.pid) kill(-child.pid);
    // Something that left the group may still hold the pipes open.
    setTimeout(() => child.stdout.destroy() && child.stderr.destroy(), 2000).unref();
  });
  return new Promise((resolve) =>
    child.on('close', async (status) => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
      await killing;
      guard?.kill('SIGKILL');
      const [stdoutBytes, stderr] = [Buffer.concat(chunks.stdout), Buffer.concat(chunks.stderr).toString()];
      resolve({ ...result, status, stdout: stdoutBytes.toString(), stdoutBytes, stderr });
    }),
  );
}

/**
 * If we are killed outright, nothing of ours runs, and an agent would go on spending. This shell sees our end of its
 * input close, and ends the group: gently first, so that the agent ends its own commands.
 */
function guardOf(pid: number | undefined): ChildProcess | undefined {
  if (pid === undefined || process.platform === 'win32') return undefined;
  const script = `read -r line; kill -s TERM -- -${pid} && sleep 2 && kill -s KILL -- -${pid}`;
  return spawn('/bin/sh', ['-c', script], { detached: true, stdio: ['pipe', 'ignore', 'ignore'] }).on(
    'error',
    () => {},
  );
}

/** An agent starts its commands in groups of their own, so they are looked up while their parent still lives. */
async function killTree(pid: number | undefined): Promise<void> {
  if (pid === undefined) return;
  const { default: pidtree } = await import('pidtree');
  const descendants = await pidtree(pid).catch((): number[] => []);
  for (const one of [pid, ...descendants]) for (const target of [-one, one]) kill(target);
}

function kill(target: number): void {
  try {
    process.kill(target, 'SIGKILL');
  } catch {
    // It is gone, or leads no group.
  }
}
