// Plans and applies `atlas init`.

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { PROJECT_COPY, readSettings, settingsFiles } from '../hosts/claude-code/settings.ts';
import { skillsPluginFolder } from '../hosts/claude-code/unlisted-skills.ts';
import { planRulesMirrors } from '../library/mirrors/rules-mirrors.ts';
import type { Config } from '../project/config/schema.ts';
import { planMergeAttributes, planMergeDriver } from '../project/merge-driver.ts';
import { legacySwitchPaths } from '../project/migration/legacy-switches.ts';
import { planListing } from '../project/plugin-projects.ts';
import { makePrivateFolder, planIgnoreRules } from '../project/private-files/keep-out-of-git.ts';
import { planLastingNpmIgnores } from '../project/private-files/keep-out-of-npm.ts';
import type { Project } from '../project/project.ts';
import { applyChanges, changeTo, type FileChange } from '../storage/changes.ts';
import { remove } from '../storage/files.ts';
import { UserError } from '../util/errors.ts';
import { isSamePath } from '../util/portable-path.ts';
import type { OwnedFilesPlan } from './owned-files.ts';
import {
  installInProject,
  installPlugin,
  isServedByMarketplace,
  newerCopy,
  planHookFormUpgrade,
} from './package-copies.ts';
import { missingStarterFiles, planAttributeUpgrade } from './starter-files.ts';

export interface InitOptions {
  /** Whether to install the hooks in the project and its settings, in place of the user-level plugin. */
  settings?: boolean;
  pinNode?: boolean;
  /** Whether to replace installed hooks of a later version. */
  downgrade?: boolean;
}

interface InitPlan extends OwnedFilesPlan {
  /** Whether this is the project's first `init` on this machine. */
  isNew: boolean;
  /** The version of the installed hooks, if they are kept because they are newer than this command. */
  newerVersion?: string;
  /** Whether the project needs the plugin that lists our skills. A marketplace's plugin and a project's copy list their own. */
  listsSkills: boolean;
}

function planCopy(root: string, { settings, pinNode = false }: InitOptions): OwnedFilesPlan {
  if (settings) return installInProject(root);
  return !pinNode && isServedByMarketplace(root) ? { changes: [], kept: [] } : installPlugin(pinNode);
}

export function planInit(project: Project, { skills }: Config, options: InitOptions): InitPlan {
  const { root } = project.checkout;
  if (isSamePath(root, homedir())) throw new UserError('This is your home folder. Run `atlas init` inside a project.');
  if (options.settings && options.pinNode)
    throw new UserError('--pin-node would put a path of this machine into shared settings. Use it without --settings.');
  // Throws on a settings file that does not parse. The host would ignore that file, so the plan could not rely on it.
  for (const file of settingsFiles(root)) readSettings(file);

  const newerVersion = options.downgrade ? undefined : newerCopy(root, options.settings);
  const install = newerVersion ? { changes: [], kept: [] } : planCopy(root, options);
  const marker = changeTo(project.local('initialised'), '');
  const starters = [...missingStarterFiles(project)].flatMap(([path, text]) => changeTo(project.tracked(path), text));
  // In a project's copy, a packaged skill has the rules' name in Claude Code's folder, and points to them.
  const mirrors = skills.mirrors.filter((mirror) => !options.settings || mirror !== 'claude');
  const rulesMirrors = planRulesMirrors(project, { ...skills, mirrors }, starters).filter(
    ({ file }) => !install.changes.some((change) => change.file === file),
  );
  const changes: FileChange[] = [
    ...planIgnoreRules(project),
    ...planMergeAttributes(project),
    ...planMergeDriver(project),
    ...starters,
    ...rulesMirrors,
    ...planAttributeUpgrade(project),
    ...planLastingNpmIgnores(project),
    ...[...legacySwitchPaths(project, 'uninstalled'), project.local('uninstalled')].flatMap((file) =>
      changeTo(file, undefined),
    ),
    ...install.changes,
    ...(options.settings ? [] : [...planHookFormUpgrade(root), ...planListing(project)]),
    // The marker is written last, so that the retry of a killed `init` still counts as the first.
    ...marker,
  ];
  const hasOwnSkills = options.settings || existsSync(project.tracked(PROJECT_COPY));
  const listsSkills = !hasOwnSkills && (install.changes.length > 0 || existsSync(skillsPluginFolder()));
  return { changes, kept: install.kept, isNew: marker.length > 0, newerVersion, listsSkills };
}

export function applyInit(project: Project, { changes }: InitPlan): void {
  const wasThere = existsSync(project.local());
  makePrivateFolder(project);
  try {
    applyChanges(changes);
  } catch (error) {
    // Removes the new private folder, because its mere existence opts the project in.
    if (!wasThere && !project.hasSettings()) remove(project.local());
    throw error;
  }
}
