// Sets up git to fetch from one remote, with no prompts, hooks or redirects.

import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import { configVariables, NO_PROMPTS } from '../../git/environment.ts';
import { runGit, WITHOUT_HOOKS } from '../../git/run-git.ts';
import { outputOf, variablesWhere } from '../program-output.ts';
import { parseSourceAddress, type SourceAddress } from './address.ts';

type Git = (args: readonly string[], signal: AbortSignal) => Promise<Buffer>;

export interface FetchRemote {
  /** The address as the user gave it. */
  address: SourceAddress;
  /** Where git will really go, once the user's `insteadOf` settings are applied. */
  reached: SourceAddress;
  git: Git;
}

/** The GIT_ variables that say how to reach a server. Others are dropped: they could point at the user's project. */
const KEPT_GIT_VARIABLES = /^GIT_(?:SSH|SSL_|PROXY_SSL_|EXEC_PATH$|CONFIG_(?:GLOBAL|SYSTEM|NOSYSTEM)$)/;
const STALL_SECONDS = 60;

/** Makes an empty bare repository in `folder`, and sends nothing. The user's proxy and credential helpers stay. */
export async function prepareRemote(url: string, folder: string, signal: AbortSignal): Promise<FetchRemote> {
  const address = parseSourceAddress(url);
  const env = variablesWhere((name) => !name.startsWith('GIT_') || KEPT_GIT_VARIABLES.test(name));
  Object.assign(env, NO_PROMPTS, { GCM_INTERACTIVE: 'never', GIT_DIR: folder, LC_ALL: 'C' });
  const git: Git = async (args, until) =>
    outputOf('git', await runGit([...WITHOUT_HOOKS, ...args], { cwd: folder, env, signal: until }));
  const answer = async (...args: string[]): Promise<string> => (await git(args, signal)).toString().trim();

  await answer('init', '--quiet', '--bare', '--template=');
  const rewritten = await answer('ls-remote', '--get-url', '--', address.shown);
  const reached = parseSourceAddress(isAbsolute(rewritten) ? pathToFileURL(rewritten).href : rewritten);
  env.GIT_ALLOW_PROTOCOL = reached.protocol;
  if (reached.protocol === 'ssh' && !env.GIT_SSH) {
    const ssh = env.GIT_SSH_COMMAND ?? (await answer('config', '--default=ssh', '--get', 'core.sshCommand'));
    env.GIT_SSH_COMMAND = `${ssh} -o BatchMode=yes`;
  }
  const settings = {
    'credential.interactive': 'false',
    'fetch.unpackLimit': '1',
    'gc.auto': '0',
    'maintenance.auto': 'false',
    'transfer.bundleURI': 'false',
    // Ends a stalled transfer, since git's HTTP helper can outlive a git that was killed.
    'http.lowSpeedLimit': '1',
    'http.lowSpeedTime': String(STALL_SECONDS),
    // Redirects are turned off for this exact URL, since the user's setting for its host would override a general one.
    ...(reached.protocol.startsWith('http') && { [`http.${reached.shown}.followRedirects`]: 'false' }),
  };
  for (const [key, value] of Object.entries(settings)) await answer('config', key, value);
  const { shown, authorization } = address;
  if (authorization)
    Object.assign(env, configVariables([[`http.${shown}.extraHeader`, `Authorization: ${authorization}`]]));
  return { address, reached, git };
}
