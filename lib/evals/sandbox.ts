// Runs a `command` check in a copy. It is sandboxed, because it may execute code that the agent wrote.
import { tmpdir } from 'node:os';
import { statOf } from '../storage/files.ts';
import { UserError } from '../util/errors.ts';
import { type ProcessResult, runProcess } from '../util/process.ts';
import { toStorableText } from '../util/redact.ts';
import { environmentForCopy } from './checkout-copy.ts';
import { unreadablePaths, withoutSecrets } from './hidden-from-runs.ts';
import type { RunPool } from './run-pool.ts';

const PROBE_MS = 30_000;
const MOUNT_TRIES = 3;

/**
 * Whether the output is only bubblewrap's failure to mount, which means that the command never ran. That happens when a
 * hidden file is replaced at the same moment, as the host does to its settings each time it starts.
 */
export function isMountFailure(output: string): boolean {
  return /^bwrap: Can't .*$/.test(output.trim());
}

/** Builds the sandbox's command line. The command can write only in `folder`, and has no network. */
function sandboxed(command: string, folder: string, unreadable: readonly string[]): [program: string, args: string[]] {
  if (process.platform === 'darwin') {
    const subpath = (path: string): string => `(subpath ${JSON.stringify(path)})`;
    const profile = `(version 1) (allow default) (deny network*) (deny file-write*) (allow file-write* ${[folder, '/dev'].map(subpath).join(' ')}) ${unreadable.map((path) => `(deny file-read* ${subpath(path)})`).join(' ')}`;
    return ['sandbox-exec', ['-p', profile, '/bin/sh', '-c', command]];
  }
  const hidingMounts = unreadable.flatMap((path) =>
    statOf(path)?.isDirectory() ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path],
  );
  const system = ['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc', '--setenv', 'TMPDIR', '/dev/shm'];
  // Without --cap-drop, root could unmount what hides the unreadable paths.
  const isolation = ['--unshare-net', '--unshare-pid', '--unshare-ipc', '--die-with-parent', '--cap-drop', 'ALL'];
  return [
    'bwrap',
    [...system, ...hidingMounts, '--bind', folder, folder, ...isolation, '--', '/bin/sh', '-c', command],
  ];
}

function cannotStart({ stderr, cut }: ProcessResult): string {
  return `The sandbox cannot start (${toStorableText(stderr.trim() || String(cut), 200)}). On Linux, bubblewrap needs user namespaces, which a container or AppArmor may forbid.`;
}

/** Explains why the sandbox cannot start on this machine, and how to fix that. Undefined when it works. */
export async function sandboxProblem(): Promise<string | undefined> {
  if (process.platform === 'win32') return 'Claude Code has no sandbox on Windows. Run this in WSL 2.';
  const options = { cwd: tmpdir(), env: process.env, timeoutMs: PROBE_MS };
  const [sandbox, relay] = await Promise.all([
    runProcess(...sandboxed('exit 0', tmpdir(), []), options),
    process.platform === 'darwin' ? undefined : runProcess('socat', ['-V'], options),
  ]);
  const missing = Object.entries({ bubblewrap: sandbox, socat: relay })
    .filter(([, finished]) => finished?.cut === 'not-found')
    .map(([name]) => name);
  if (missing.length > 0)
    return `The sandbox needs ${missing.join(' and ')}. On Debian or Ubuntu, run \`sudo apt-get install ${missing.join(' ')}\`.`;
  return sandbox.status === 0 ? undefined : cannotStart(sandbox);
}

export async function runCheckCommand(
  { project, config, runner, signal }: RunPool,
  command: string,
  folder: string,
): Promise<ProcessResult> {
  const options = {
    cwd: folder,
    env: withoutSecrets(environmentForCopy()),
    timeoutMs: 1000 * config.agent.runSeconds,
    signal,
  };
  if (!runner.isConfined) return runProcess(command, [], { ...options, shell: true });
  const start = (): Promise<ProcessResult> =>
    runProcess(...sandboxed(command, folder, unreadablePaths(project)), options);
  let finished = await start();
  for (let tries = 1; tries < MOUNT_TRIES && isMountFailure(finished.stderr); tries++) finished = await start();
  if (finished.cut === 'not-found' || /^(?:bwrap|sandbox-exec): /.test(finished.stderr))
    throw new UserError((await sandboxProblem()) ?? cannotStart(finished));
  return finished;
}
