// Runs npm without the user's credentials and, where bubblewrap works, without access to their files.

import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Project } from '../../project/project.ts';
import { UserError } from '../../util/errors.ts';
import { runProcess } from '../../util/process.ts';
import { outputOf, ProgramError, variablesWhere } from '../program-output.ts';
import { npmScript, onPath, QUIET_FLAGS } from './find-npm.ts';

const CERTIFICATES = /^(?:NODE_EXTRA_CA_CERTS|SSL_CERT_(?:FILE|DIR)|npm_config_cafile)$/i;
const ALLOWED = /^(?:PATH|PATHEXT|SYSTEMROOT|COMSPEC|LANG|LC_ALL|(?:npm_config_)?(?:(?:https?|all|no)_?)?proxy)$/i;
const SYSTEM_FOLDERS = ['/usr', '/bin', '/lib', '/lib64', '/etc', '/nix/store', '/run/systemd/resolve'];
/** Shortens npm's retries. By default it waits over a minute, even on bytes that fail their hash. */
const BRIEF_RETRIES = ['--fetch-retry-mintimeout=200', '--fetch-retry-factor=3'];
const FIXED_FLAGS = [
  '--ignore-scripts',
  '--no-audit',
  '--no-fund',
  '--loglevel=error',
  ...BRIEF_RETRIES,
  ...QUIET_FLAGS,
];

export type RunNpm = (cwd: string, args: readonly string[]) => Promise<unknown>;

interface ConfinedNpm {
  /** Runs npm with access only to system folders and the scratch folder, unless `unsandboxed` says why it cannot. */
  inSandbox: RunNpm;
  /** Runs npm outside the sandbox but with the same cache, so it installs the bytes that were checked. */
  inProject: RunNpm;
  unsandboxed?: string;
}

function bubblewrapFlags(project: Project, scratch: string, script: string): string[] {
  const shown = (paths: readonly (string | undefined)[]) =>
    paths.flatMap((path) => (path ? ['--ro-bind-try', path, path] : []));
  // The home folder and the checkout are hidden explicitly, since they may lie in a system folder such as /usr/src/app.
  const hidden = [homedir(), project.checkout.root, project.checkout.mainRoot].filter((path) => path !== '/');
  const certificates = Object.values(variablesWhere((name) => CERTIFICATES.test(name)));
  return [
    ...['--unshare-all', '--share-net', '--die-with-parent', '--new-session', '--proc', '/proc', '--dev', '/dev'],
    ...shown(SYSTEM_FOLDERS),
    ...hidden.flatMap((path) => ['--tmpfs', path]),
    ...shown([process.execPath, dirname(dirname(script)), ...certificates]),
    ...['--bind', scratch, scratch, '--'],
  ];
}

export async function confinedNpm(
  project: Project,
  scratch: string,
  flags: readonly string[],
  timeoutSeconds: number,
): Promise<ConfinedNpm> {
  const script = npmScript();
  if (!script) throw new UserError('Nothing was installed, since npm was not found. Put it on the PATH.');
  const home = join(scratch, 'home');
  mkdirSync(home);
  const env = variablesWhere((name) => ALLOWED.test(name) || CERTIFICATES.test(name));
  for (const name of ['HOME', 'USERPROFILE', 'TMPDIR', 'TEMP']) env[name] = home;
  const own = ['userconfig', 'globalconfig', 'cache'].map((setting) => `--${setting}=${join(home, setting)}`);
  const always = [...FIXED_FLAGS, ...own, ...flags];
  const behind =
    (wrapper: readonly string[]): RunNpm =>
    async (cwd, args) => {
      const [program = '', ...rest] = [...wrapper, process.execPath, script, ...always, ...args];
      return outputOf(program, await runProcess(program, rest, { cwd, env, timeoutMs: timeoutSeconds * 1000 }));
    };

  const inProject = behind([]);
  const without = (unsandboxed: string): ConfinedNpm => ({ inSandbox: inProject, inProject, unsandboxed });
  const [bubblewrap] = onPath('bwrap');
  if (!bubblewrap) return without('bubblewrap is not on the PATH');
  const inSandbox = behind([bubblewrap, ...bubblewrapFlags(project, scratch, script)]);
  try {
    await inSandbox(scratch, ['--version']);
    return { inSandbox, inProject };
  } catch (error) {
    if (!(error instanceof ProgramError)) throw error;
    return without(`bubblewrap does not work here (${error.message})`);
  }
}
