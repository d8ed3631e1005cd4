// The one way to start a program: with a deadline, and with its arguments kept as text on every system.

import { type ChildProcess, spawn } from 'node:child_process';
import { StringDecoder } from 'node:string_decoder';
import { errorCode, ignoreErrors } from './errors.ts';
import { withHeartbeats } from './heartbeat-thread.ts';
import { type Invocation, windowsInvocation } from './windows-programs.ts';

const MAX_OUTPUT_BYTES = 64 << 20;

export interface ProcessOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** May be left out where `signal` carries the deadline. */
  timeoutMs?: number;
  input?: string;
  /** Runs the command through the system's shell. Use it only for a command that the user wrote. */
  shell?: boolean;
  signal?: AbortSignal;
  onOutput?(text: string): void;
}

export interface ProcessResult {
  status: number | null;
  stdout: string;
  /** The same as `stdout`, for output that need not be text. */
  stdoutBytes: Buffer;
  stderr: string;
  /** Why the process was killed or never started. Absent if it ended by itself. */
  cut?: 'timeout' | 'aborted' | 'too-much-output' | 'not-found';
}

interface SyncOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  timeoutMs: number;
  input?: string | Buffer;
}

interface SyncResult {
  /** Null when the program could not start or was stopped. */
  status: number | null;
  signal: NodeJS.Signals | null;
  stdout: Buffer;
  stderr: string;
  error?: Error;
}

function invocationOf(
  command: string,
  args: readonly string[],
  cwd: string,
  env: NodeJS.ProcessEnv,
): Invocation | undefined {
  return process.platform === 'win32' ? windowsInvocation(command, args, cwd, env) : { file: command, args };
}

const notFound = (command: string): string => `spawn ${command} ENOENT`;

/** Runs a program and blocks until it ends. Any lock that this process holds is renewed meanwhile. */
export function runProcessSync(command: string, args: readonly string[], options: SyncOptions): SyncResult {
  const { cwd, env = process.env, timeoutMs: timeout, input } = options;
  const invocation = invocationOf(command, args, cwd ?? '.', env);
  if (!invocation)
    return { status: null, signal: null, stdout: Buffer.alloc(0), stderr: '', error: new Error(notFound(command)) };
  // Loaded here because most hooks start no program, and the module is slow to load.
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const { file, args: words, windowsVerbatimArguments } = invocation;
  const settings = {
    cwd,
    env,
    input,
    timeout,
    maxBuffer: MAX_OUTPUT_BYTES,
    windowsHide: true,
    windowsVerbatimArguments,
  };
  const { status, signal, stdout, stderr, error } = withHeartbeats(() => spawnSync(file, words, settings));
  return { status, signal, stdout: stdout ?? Buffer.alloc(0), stderr: String(stderr ?? ''), error };
}

/** Runs a program, and kills its whole process tree when it ends. */
export function runProcess(command: string, args: readonly string[], options: ProcessOptions): Promise<ProcessResult> {
  const { cwd, env, shell, signal, timeoutMs, input = '', onOutput } = options;
  const result: ProcessResult = { status: null, stdout: '', stdoutBytes: Buffer.alloc(0), stderr: '' };
  if (signal?.aborted) return Promise.resolve({ ...result, cut: 'aborted' });
  const invocation = shell ? { file: command, args } : invocationOf(command, args, cwd, env);
  if (!invocation) return Promise.resolve({ ...result, stderr: notFound(command), cut: 'not-found' });
  const { file, args: words, windowsVerbatimArguments }: Invocation = invocation;
  // The child gets its own process group, so that one signal reaches everything that it starts.
  const child = spawn(file, words, {
    cwd,
    env,
    shell,
    detached: process.platform !== 'win32',
    windowsHide: true,
    windowsVerbatimArguments,
  });
  const watchdog = startWatchdog(child.pid);
  let killing: Promise<void> | undefined;
  const stop = (why: ProcessResult['cut']): void => {
    result.cut ??= why;
    killing ??= killTree(child.pid);
  };
  const abort = (): void => stop('aborted');
  const timer = timeoutMs === undefined ? undefined : setTimeout(stop, timeoutMs, 'timeout');
  signal?.addEventListener('abort', abort);
  const chunks: Record<'stdout' | 'stderr', Buffer[]> = { stdout: [], stderr: [] };
  const decoder = new StringDecoder();
  for (const name of ['stdout', 'stderr'] as const) {
    let size = 0;
    child[name].on('data', (chunk: Buffer) => {
      if (size > MAX_OUTPUT_BYTES) return stop('too-much-output');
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
    // A process that left the group may still hold the pipes open, so they are closed after a grace period.
    setTimeout(() => child.stdout.destroy() && child.stderr.destroy(), 2000).unref();
  });
  return new Promise((resolve) =>
    child.on('close', async (status) => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
      await killing;
      watchdog?.kill('SIGKILL');
      const [stdoutBytes, stderr] = [Buffer.concat(chunks.stdout), Buffer.concat(chunks.stderr).toString()];
      resolve({ ...result, status, stdout: stdoutBytes.toString(), stdoutBytes, stderr });
    }),
  );
}

/**
 * Starts a shell that ends the child's group if we are killed outright, so that an agent does not go on spending.
 * The shell waits for its input to close, and sends TERM before KILL so that the agent can end its own commands.
 */
function startWatchdog(pid: number | undefined): ChildProcess | undefined {
  if (pid === undefined || process.platform === 'win32') return undefined;
  const script = `read -r line; kill -s TERM -- -${pid} && sleep 2 && kill -s KILL -- -${pid}`;
  const shell = spawn('/bin/sh', ['-c', script], { detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  return shell.on('error', () => {});
}

/** Kills a process and its descendants. They are listed first, since an agent's commands have groups of their own. */
async function killTree(pid: number | undefined): Promise<void> {
  if (pid === undefined) return;
  const { default: pidtree } = await import('pidtree');
  const descendants = await pidtree(pid).catch((): number[] => []);
  for (const one of [pid, ...descendants]) for (const target of [-one, one]) kill(target);
}

/** Kills a process, or a group if `target` is negative. Either may be gone already. */
function kill(target: number): void {
  ignoreErrors(() => process.kill(target, 'SIGKILL'));
}
