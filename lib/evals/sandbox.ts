// Runs a `command` check in a copy. It is sandboxed, because it may execute code that the agent wrote.
import { realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { statOf } from '../storage/files.ts';
import { UserError } from '../util/errors.ts';
import { type ProcessResult, runProcess } from '../util/process.ts';
import { toStorableText } from '../util/redact.ts';
import { environmentForCopy } from './checkout-copy.ts';
import { unreadablePaths, withoutSecrets } from './hidden-from-runs.ts';
import type { RunPool } from './run-pool.ts';
import { temporaryVariables } from './scratch-folder.ts';

const PROBE_MS = 30_000;
const MOUNT_TRIES = 3;

/**
 * Whether the output is only bubblewrap's failure to mount, which means that the command never ran. That happens when a
 * hidden file is replaced at the same moment, as the host does to its settings each time it starts.
 */
export function isMountFailure(output: string): boolean {
  return /^bwrap: Can't .*$/.test(output.trim());
}

/** The folders that a command may write in, and the paths that it may not read. All have their links resolved. */
interface Confinement {
  folder: string;
  temporary: string;
  unreadable: readonly string[];
}

/** The rules for macOS, where the last that matches wins. It has no private loopback, so the machine's is allowed. */
function seatbeltProfile({ folder, temporary, unreadable }: Confinement): string {
  const subpath = (path: string): string => `(subpath ${JSON.stringify(path)})`;
  const own = [folder, temporary].map(subpath);
  return [
    '(version 1) (allow default) (deny network*) (deny file-write*)',
    `(allow file-write* ${own.join(' ')} ${subpath('/dev')})`,
    '(allow network-bind network-inbound (local ip "localhost:*"))',
    '(allow network-outbound (remote ip "localhost:*"))',
    ...own.map((path) => `(allow network-bind (local unix-socket ${path}))`),
    ...own.map((path) => `(allow network-outbound (remote unix-socket ${path}))`),
    ...unreadable.map((path) => `(deny file-read* ${subpath(path)})`),
  ].join(' ');
}

/** Builds the sandbox's command line. The command can write only in its own folders, and reach only loopback. */
function sandboxed(command: string, confinement: Confinement): [program: string, args: string[]] {
  if (process.platform === 'darwin')
    return ['sandbox-exec', ['-p', seatbeltProfile(confinement), '/bin/sh', '-c', command]];
  const { folder, temporary, unreadable } = confinement;
  const hidingMounts = unreadable.flatMap((path) =>
    statOf(path)?.isDirectory() ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path],
  );
  const system = ['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'];
  const writable = [folder, temporary].flatMap((path) => ['--bind', path, path]);
  // Without --cap-drop, root could unmount what hides the unreadable paths.
  const isolation = ['--unshare-net', '--unshare-pid', '--unshare-ipc', '--die-with-parent', '--cap-drop', 'ALL'];
  return ['bwrap', [...system, ...hidingMounts, ...writable, ...isolation, '--', '/bin/sh', '-c', command]];
}

function cannotStart({ stderr, cut }: ProcessResult): string {
  return `The sandbox cannot start (${toStorableText(stderr.trim() || String(cut), 200)}). On Linux, bubblewrap needs user namespaces, which a container or AppArmor may forbid.`;
}

/** Explains why the sandbox cannot start on this machine, and how to fix that. Undefined when it works. */
export async function sandboxProblem(): Promise<string | undefined> {
  if (process.platform === 'win32') return 'Claude Code has no sandbox on Windows. Run this in WSL 2.';
  const options = { cwd: tmpdir(), env: process.env, timeoutMs: PROBE_MS };
  const [sandbox, relay] = await Promise.all([
    runProcess(...sandboxed('exit 0', { folder: tmpdir(), temporary: tmpdir(), unreadable: [] }), options),
    process.platform === 'darwin' ? undefined : runProcess('socat', ['-V'], options),
  ]);
  const missing = Object.entries({ bubblewrap: sandbox, socat: relay })
    .filter(([, finished]) => finished?.cut === 'not-found')
    .map(([name]) => name);
  if (missing.length > 0)
    return `The sandbox needs ${missing.join(' and ')}. On Debian or Ubuntu, run \`sudo apt-get install ${missing.join(' ')}\`.`;
  return sandbox.status === 0 ? undefined : cannotStart(sandbox);
}

export function runCheckCommand(pool: RunPool, command: string, folder: string): Promise<ProcessResult> {
  const { project, config, runner, signal } = pool;
  return pool.withTemporaryFolder(async (temporary) => {
    const options = {
      cwd: folder,
      env: { ...withoutSecrets(environmentForCopy()), ...temporaryVariables(temporary) },
      timeoutMs: 1000 * config.agent.runSeconds,
      signal,
    };
    if (!runner.isConfined) return runProcess(command, [], { ...options, shell: true });
    const own = { folder, temporary: realpathSync(temporary) };
    const start = (): Promise<ProcessResult> =>
      runProcess(...sandboxed(command, { ...own, unreadable: unreadablePaths(project) }), options);
    let finished = await start();
    for (let tries = 1; tries < MOUNT_TRIES && isMountFailure(finished.stderr); tries++) finished = await start();
    if (finished.cut === 'not-found' || /^(?:bwrap|sandbox-exec): /.test(finished.stderr))
      throw new UserError((await sandboxProblem()) ?? cannotStart(finished));
    return finished;
  });
}
