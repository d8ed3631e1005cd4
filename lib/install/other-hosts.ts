// Installs, removes and checks our hooks in the hosts that have no plugin of ours. They share one copy of the code.
import { join } from 'node:path';
import { HOOK_BUNDLE, LAUNCHER } from '../hosts/claude-code/settings.ts';
import { HOOK_REGISTRARS } from '../hosts/hook-registrars.ts';
import type { HookRegistrar, HookStanding } from '../hosts/host.ts';
import { HOST_TITLES, type HostName } from '../hosts/host-names.ts';
import { lastHeartbeat } from '../project/diagnostics/heartbeat.ts';
import type { Project } from '../project/project.ts';
import { changeTo, type FileChange } from '../storage/changes.ts';
import { readText, statOf } from '../storage/files.ts';
import { errorMessage } from '../util/errors.ts';
import { toPortable } from '../util/portable-path.ts';
import { shellQuote } from '../util/text.ts';
import { fail, type HealthResult, ok, warn } from './health-check.ts';
import { lastingNodePath } from './node-path.ts';
import { hooksCopyFolder, installHooksCopy, isAsShipped, newerVersionIn, removeHooksCopy } from './package-copies.ts';

const SCRIPT = 'bin/hook';

/** The user trusts a command line, so it names no version and no Node. The script chooses Node. */
function launcherWords(): string {
  const folder = hooksCopyFolder();
  return process.platform === 'win32' ? `node "${toPortable(folder)}/${LAUNCHER}"` : shellQuote(join(folder, SCRIPT));
}

function scriptText(): string {
  return `#!/bin/sh
# Starts spiral-atlas's hook, with the Node that ran \`atlas init\` or else the one on the PATH.
node=${shellQuote(lastingNodePath())}
[ -x "$node" ] || node=$(command -v node) || exit 0
exec "$node" "\${0%/*}/../${LAUNCHER}" "$@"
`;
}

export function registeredHosts(): HookRegistrar[] {
  return HOOK_REGISTRARS.filter((registrar) => registrar.hasOurHooks());
}

/** Plans the hooks of the hosts that were asked for. Where any host has them already, their code is upgraded too. */
export function planOtherHosts(asked: readonly HostName[], mayDowngrade = false): FileChange[] {
  if (asked.length + registeredHosts().length === 0) return [];
  const registrations = HOOK_REGISTRARS.filter(({ host }) => asked.includes(host)).flatMap(({ file, withOurHooks }) =>
    changeTo(file(), withOurHooks(readText(file()) ?? '', launcherWords())),
  );
  const keepsCode = !mayDowngrade && newerVersionIn(hooksCopyFolder());
  // Hooks are registered after their code is in place.
  return [...(keepsCode ? [] : installHooksCopy(SCRIPT, scriptText())), ...registrations];
}

export function planOtherHostsRemoval(): FileChange[] {
  const registrations = registeredHosts().flatMap(({ file, withoutOurHooks }) => {
    const rest = withoutOurHooks(readText(file()) ?? '');
    return changeTo(file(), rest === '{}\n' ? undefined : rest);
  });
  return [...registrations, ...removeHooksCopy()];
}

/** Says what keeps the host from running registered hooks, and what the user can do. Undefined if nothing does. */
function obstacleIn(registrar: HookRegistrar, standings: readonly HookStanding[]): string | undefined {
  const { host, howToTrust, howToSwitchOn } = registrar;
  const title = HOST_TITLES[host];
  if (standings.includes('switched-off')) return `Hooks are switched off in ${title}. ${howToSwitchOn}`;
  const counts = (['untrusted', 'modified', 'disabled'] as const).flatMap((standing) => {
    const count = standings.filter((each) => each === standing).length;
    return count > 0 ? `${count} ${count === 1 ? 'is' : 'are'} ${standing}` : [];
  });
  if (counts.length === 0) return undefined;
  return `Of our ${standings.length} hooks in ${title}, ${counts.join(' and ')}, and it skips those without a word. ${howToTrust}`;
}

/** What is left for the user to do after `init`. */
export function trustNotes(): string[] {
  return registeredHosts().flatMap((registrar) => {
    try {
      return obstacleIn(registrar, registrar.standings()) ?? [];
    } catch (error) {
      return errorMessage(error);
    }
  });
}

export function checkOtherHost(
  project: Project,
  registrar: HookRegistrar,
): { results: HealthResult[]; isUntrusted: boolean } {
  const [title, folder] = [HOST_TITLES[registrar.host], hooksCopyFolder()];
  const repair = `Run \`atlas init --${registrar.host}\``;
  const standings = registrar.standings();
  const obstacle = obstacleIn(registrar, standings);
  const isSameBuild = isAsShipped(folder, LAUNCHER);
  const results: HealthResult[] = [];
  if (standings.includes('missing'))
    results.push(fail(`Some of our hooks are missing from ${registrar.file()}. ${repair}.`));
  if (
    [SCRIPT, LAUNCHER].some((path) => !statOf(join(folder, path))) ||
    (isSameBuild && !isAsShipped(folder, HOOK_BUNDLE))
  )
    results.push(fail(`The code that ${title} starts, in ${folder}, is missing or damaged. ${repair} to repair it.`));
  else if (!isSameBuild)
    results.push(warn(`${title} starts another build than this command. ${repair} to match them.`));
  if (obstacle) results.push(warn(obstacle));
  else if (!standings.includes('missing')) {
    const hasRun = lastHeartbeat(project, registrar.host) !== undefined;
    results.push(
      ok(`${title} trusts our hooks, ${hasRun ? 'and has run them here' : 'but has not run them here yet'}.`),
    );
  }
  return { results, isUntrusted: obstacle !== undefined };
}
