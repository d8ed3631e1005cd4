// What `atlas doctor` checks outside the project: the programs' versions, and an administrator's settings.
import { HOST_PROGRAM } from '../hosts/claude-code/headless.ts';
import {
  type InstallKind,
  ignoresOurPermissionRules,
  managedBlock,
  managedSettingsFolder,
  readManagedSettings,
} from '../hosts/claude-code/managed-settings.ts';
import { marketplaceFolder } from '../hosts/claude-code/marketplace-install.ts';
import { pluginFolder } from '../hosts/claude-code/settings.ts';
import { hostVersionProblem, LEAST_HOST_VERSION, loadsOurPlugin } from '../hosts/claude-code/version.ts';
import { errorMessage, ignoreErrors } from '../util/errors.ts';
import type { Fields } from '../util/json.ts';
import { isSupportedNode, NEEDED_NODE } from '../util/node-version.ts';
import { isOlder, LEAST_GIT, versionOf } from '../util/versions.ts';
import { fail, type HealthResult, ok, warn } from './health-check.ts';
import { pluginHooks, registeredHooks } from './package-copies.ts';

const INSTALL_NAMES: Record<InstallKind, string> = {
  plugin: 'the plugin',
  marketplace: 'the marketplace plugin',
  settings: "the project's copy",
};

export async function checkVersions(): Promise<HealthResult[]> {
  // Only the user's own plugin is asked which Node it starts. The project's settings could name any program.
  const hookNode = ignoreErrors(() => pluginHooks(pluginFolder())[0]?.command) ?? 'node';
  const [host, node, git] = await Promise.all([HOST_PROGRAM, hookNode, 'git'].map((program) => versionOf(program)));
  const problems = [hostProblem(host), nodeProblem(node), gitProblem(git)].filter((one) => one !== undefined);
  if (problems.length > 0) return problems;
  const found = [host && `Claude Code ${host}`, node && `Node ${node}`, `git ${git}`].filter(Boolean).join(', ');
  const unchecked = ` \`${HOST_PROGRAM} --version\` gave no answer, so see for yourself that Claude Code is ${LEAST_HOST_VERSION} or later.`;
  return [ok(`${found}.${host ? '' : unchecked}`)];
}

function hostProblem(version: string | undefined): HealthResult | undefined {
  const problem = version && hostVersionProblem(version);
  if (!problem) return undefined;
  if (loadsOurPlugin(version)) return warn(problem);
  return fail(
    `Claude Code ${version} is too old to load our plugin. Update it to ${LEAST_HOST_VERSION} or later, with \`claude update\`.`,
  );
}

/** A Node that does not start at all is named by the check of the hooks. */
function nodeProblem(version: string | undefined): HealthResult | undefined {
  if (!version || isSupportedNode(version)) return undefined;
  return fail(
    `The hooks start Node ${version}, and do nothing on it. They need ${NEEDED_NODE}. \`atlas init --pin-node\` gives the plugin this one.`,
  );
}

function gitProblem(version: string | undefined): HealthResult | undefined {
  if (!version) return fail(`\`git --version\` gave no answer. Install git ${LEAST_GIT} or later.`);
  if (!isOlder(version, LEAST_GIT)) return undefined;
  return warn(`git ${version} cannot put a skill on a branch for review. Update it to ${LEAST_GIT} or later.`);
}

/** No results where no managed setting stands in our way. */
export function checkManagedSettings(root: string, folder = managedSettingsFolder()): HealthResult[] {
  let managed: Fields;
  try {
    managed = readManagedSettings(folder);
  } catch (error) {
    return [warn(`The managed settings were not checked: ${errorMessage(error)}`)];
  }
  if (Object.keys(managed).length === 0) return [];
  const { plugin, settings } = registeredHooks(root);
  const isInstalled = {
    plugin: plugin.length > 0,
    marketplace: !!marketplaceFolder(root),
    settings: settings.length > 0,
  };
  const installed = (Object.keys(INSTALL_NAMES) as InstallKind[]).filter((kind) => isInstalled[kind]);
  const blocked = installed.filter((kind) => managedBlock(managed, kind));
  const where = `in the managed settings (${folder})`;
  const canUseSettings = !isInstalled.settings && !managedBlock(managed, 'settings');
  const advice = `Ask your administrator${canUseSettings ? ', or run `atlas init --settings`' : ''}. \`atlas scan\` and \`atlas fix\` need no hooks.`;
  const results = blocked.map((kind) => {
    const detail = `Claude Code will not run the hooks of ${INSTALL_NAMES[kind]}: ${managedBlock(managed, kind)} ${where}.`;
    return blocked.length === installed.length ? fail(`${detail} ${advice}`) : warn(detail);
  });
  if (ignoresOurPermissionRules(managed))
    results.push(warn(`"allowManagedPermissionRulesOnly" is set ${where}, so our permission rules do not apply.`));
  return results;
}
