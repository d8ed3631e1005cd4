// Runs a check's command in a copy. What it runs may have been written by the agent, so it gets a sandbox too.
import { UserError } from '../base/errors.ts';
import { statOf } from '../base/files.ts';
import { type Finished, runProcess } from '../base/process.ts';
import { capture } from '../base/redact.ts';
import type { Lab } from './lab.ts';
import { unreadablePaths, withoutSecrets } from './secrets.ts';

/** It may write in the folder alone, and has no network. */
function sandboxed(command: string, folder: string, unreadable: readonly string[]): [program: string, args: string[]] {
  if (process.platform === 'darwin') {
    const subpath = (path: string): string => `(subpath ${JSON.stringify(path)})`;
    const profile = `(version 1) (allow default) (deny network*) (deny file-write*) (allow file-write* ${[folder, '/dev'].map(subpath).join(' ')}) ${unreadable.map((path) => `(deny file-read* ${subpath(path)})`).join(' ')}`;
    return ['sandbox-exec', ['-p', profile, '/bin/sh', '-c', command]];
  }
  const covers = unreadable.flatMap((path) =>
    statOf(path)?.isDirectory() ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path],
  );
  const system = ['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc', '--setenv', 'TMPDIR', '/dev/shm'];
  return [
    'bwrap',
    [
      ...system,
      ...covers,
      '--bind',
      folder,
      folder,
      '--unshare-net',
      '--unshare-pid',
      '--unshare-ipc',
      '--die-with-parent',
      '--',
      '/bin/sh',
      '-c',
      command,
    ],
  ];
}

export async function runCheckCommand(
  { project, config, runner, signal }: Lab,
  command: string,
  folder: string,
): Promise<Finished> {
  const options = { cwd: folder, env: withoutSecrets(process.env), timeoutMs: 1000 * config.agent.runSeconds, signal };
  if (!runner.isConfined) return runProcess(command, [], { ...options, shell: true });
  const finished = await runProcess(...sandboxed(command, folder, unreadablePaths(project)), options);
  if (finished.cut === 'not-found' || /^(?:bwrap|sandbox-exec): /.test(finished.stderr))
    throw new UserError(
      `The sandbox cannot start (${capture(finished.stderr, 200)}). On Linux, install bubblewrap and socat.`,
    );
  return finished;
}
