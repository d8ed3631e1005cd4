// Checks that the daily job can run, by starting its launcher with `--check` in a scheduler's bare environment.

import { homedir, userInfo } from 'node:os';
import { parseEnv } from 'node:util';
import * as z from 'zod/mini';
import {
  CONNECTION_VARIABLES,
  HOST_PROGRAM,
  headlessEnvironment,
  LOGIN_VARIABLES,
  loginArguments,
  payerIn,
} from '../../hosts/claude-code/headless.ts';
import { isTokenVariable } from '../../review/token.ts';
import { readText, statOf } from '../../storage/files.ts';
import { parseJson } from '../../util/json.ts';
import { runProcess } from '../../util/process.ts';
import { toStorableText } from '../../util/redact.ts';
import { variablesFile } from './launcher.ts';

const PROBE_MS = 60_000;

const probeSchema = z.object({
  missing: z.array(z.string()),
  isLoggedIn: z.boolean(),
  variables: z.array(z.string()),
});

interface Readiness {
  /** Why the job cannot run at all, if that is so. */
  problem?: string;
  warnings: string[];
}

export function jobVariables(): NodeJS.ProcessEnv {
  return { ...parseEnv(readText(variablesFile()) ?? '') };
}

function accessVariables(env: NodeJS.ProcessEnv): string[] {
  return Object.keys(env).filter(
    (name) => env[name] && (LOGIN_VARIABLES.test(name) || CONNECTION_VARIABLES.test(name) || isTokenVariable(name)),
  );
}

/** Reports which programs and login this process has. It starts each program, since a shim may exist and not work. */
export async function probeEnvironment(platform: string): Promise<z.infer<typeof probeSchema>> {
  const env = { ...headlessEnvironment(), ...jobVariables() };
  const run = (program: string, args: string[]) => runProcess(program, args, { cwd: '.', env, timeoutMs: PROBE_MS });
  const missing: string[] = [];
  for (const program of ['git', HOST_PROGRAM, ...(platform === 'linux' ? ['bwrap', 'socat'] : [])]) {
    if ((await run(program, [program === 'socat' ? '-V' : '--version'])).status !== 0) missing.push(program);
  }
  const isLoggedIn = payerIn((await run(HOST_PROGRAM, loginArguments())).stdout) !== undefined;
  return { missing, isLoggedIn, variables: accessVariables(env) };
}

export async function tryLauncher(text: string): Promise<Readiness> {
  const { username } = userInfo();
  const env = { HOME: homedir(), LOGNAME: username, USER: username, PATH: '/usr/bin:/bin' };
  const options = { cwd: '/', env, timeoutMs: 6 * PROBE_MS };
  const { stdout, stderr } = await runProcess('/bin/sh', ['-c', text, 'launcher', '--check'], options);
  const found = probeSchema.safeParse(parseJson(stdout)).data;
  if (!found) {
    const problem = `The job cannot start node and the installed atlas in a bare environment (${toStorableText(stderr.trim(), 300)}). If that copy is old or gone, run \`atlas init\`.`;
    return { problem, warnings: [] };
  }
  const file = variablesFile();
  const shellOnly = accessVariables(process.env).filter((name) => !found.variables.includes(name));
  const warnings = [
    shellOnly.length > 0 &&
      `Only your shell has ${shellOnly.join(', ')}, and no secret is written into the job. Put what it needs in ${file} as NAME=value lines, with mode 600.`,
    !found.isLoggedIn &&
      `Claude Code is not logged in where the job runs. Run \`claude\` and type /login, or put a key in ${file}.`,
    ((statOf(file)?.mode ?? 0) & 0o077) !== 0 && `Others can read or write ${file}. Give it mode 600.`,
  ].filter((warning) => warning !== false);
  if (found.missing.length === 0) return { warnings };
  const problem = `The job cannot run ${found.missing.join(', ')} in a bare environment. Install each where it works with only your PATH set.`;
  return { problem, warnings };
}
