import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { isTracked } from '../git/queries.ts';
import { hostConfigFolder } from '../hosts/claude-code/environment.ts';
import { LAUNCHER, PROJECT_COPY } from '../hosts/claude-code/settings.ts';
import { planSync } from '../library/mirrors/sync.ts';
import { checkoutAround } from '../project/find-project.ts';
import { planMergeRemoval } from '../project/merge-driver.ts';
import { LEGACY_LEFTOVERS, legacySwitch } from '../project/migration/legacy-switches.ts';
import { planNpmIgnoreRemoval } from '../project/npm-ignore.ts';
import {
  atlasHome,
  CONFIG_PATH,
  GAP_PROPOSAL_PATH,
  HISTORY_PATH,
  LOCAL_PATH,
  PLAN_PATH,
  REPORT_PATH,
} from '../project/paths.ts';
import { otherPluginUsers, planUnlisting } from '../project/plugin-users.ts';
import { excludeFile, makePrivateFolder, withoutIgnoreRules } from '../project/private-files.ts';
import { Project } from '../project/project.ts';
import { methodologyPath } from '../remedies/rules/rule-index.ts';
import { applyChanges, changeTo, type FileChange, planTextEdit, removeEmptyParents } from '../storage/changes.ts';
import { readText, remove, statOf } from '../storage/files.ts';
import { leadsOutside } from '../storage/links.ts';
import { removeFromProject, removePlugin } from './copies.ts';
import type { Sync } from './owned-files.ts';
import { excludedAfter, planPermissionRemoval } from './permissions.ts';
import { deletableFiles } from './purge.ts';
import { hasLauncher } from './schedule/launcher.ts';
import { planJobRemoval } from './schedule/local-job.ts';
import type { SchedulerChange } from './schedule/scheduler.ts';
import { starterFiles, withMergeAttribute } from './starter-files.ts';

export interface Uninstall extends Sync {
  /** Other projects for which the plugin stays. */
  pluginUsers: string[];
  /** The settings, the map and the rules, where they stay. */
  keptStarters: string[];
  /** The project's copy of the hooks is committed, so others run it too. */
  isShared: boolean;
  scheduler: SchedulerChange[];
  keepsEvidence: boolean;
  /** Nothing in the private folder is worth keeping, and no committed file needs overriding by a marker in it. */
  removesPrivateFolder: boolean;
}

/** A project that is no longer at its path may have been moved, and lists itself again only at its next session. */
function mayUsePlugin(root: string): boolean {
  if (!existsSync(root)) return true;
  const other = new Project(checkoutAround(root));
  return other.takesPart() || (other.participation() === 'not-initialised' && existsSync(other.shared(LOCAL_PATH)));
}

function isUnedited(file: string, starter: string): boolean {
  return !leadsOutside(file) && withMergeAttribute(readText(file) ?? '') === starter;
}

/** The marker that overrides committed settings, also where hooks of version 0.1 look for it. */
function planMarkers(project: Project): FileChange[] {
  return [project.local('uninstalled'), ...legacySwitch(project, 'uninstalled')].flatMap((file) => changeTo(file, ''));
}

export function planUninstall(project: Project, { everywhere = false, purged = false }): Uninstall {
  const { root } = project.checkout;
  const pluginUsers = everywhere ? [] : otherPluginUsers(project).filter(mayUsePlugin);
  const copy = removeFromProject(root);
  // What was edited or committed has become the user's.
  const starters = [...starterFiles(project)]
    .filter(([path, text]) => isUnedited(project.tracked(path), text) && isTracked(root, path) === false)
    .map(([path]) => project.tracked(path));
  const keptStarters = [...starterFiles(project).keys()]
    .map((path) => project.tracked(path))
    .filter((file) => basename(file) !== '.gitattributes' && statOf(file) && !starters.includes(file));
  // A stub that outlived the rules would still be listed to agents, and point at nothing.
  const rules = project.tracked(methodologyPath(project));
  const mirrors = starters.includes(rules)
    ? planSync(project, [], { mirrors: [], mode: 'pointer', only: [basename(dirname(rules))] }).changes
    : [];
  const evidence = [
    project.local('revisions'),
    project.local('pain_ledger.jsonl'),
    project.shared(HISTORY_PATH),
    project.shared(PLAN_PATH),
    project.shared(REPORT_PATH),
    project.shared(GAP_PROPOSAL_PATH),
  ];
  const keepsEvidence = !purged && evidence.some((file) => statOf(file));
  const keepsConfig = [project.tracked(CONFIG_PATH), project.shared(CONFIG_PATH)].some(
    (file) => statOf(file) && !starters.includes(file),
  );
  const removesPrivateFolder = !keepsEvidence && !keepsConfig;
  const exclude = excludeFile(project);
  const permissions = planPermissionRemoval(project);
  const withoutOurRules = (text: string): string =>
    excludedAfter(permissions, removesPrivateFolder ? withoutIgnoreRules(text) : text);
  // A machine with no job may have no scheduler to ask.
  const job = hasLauncher(project) ? planJobRemoval(project) : { changes: [], scheduler: [] };
  const changes = [
    ...job.changes,
    ...copy.changes,
    ...permissions,
    ...((pluginUsers.length === 0 && project.participation() !== 'not-initialised') || everywhere
      ? removePlugin().changes
      : []),
    ...planUnlisting(project),
    ...mirrors,
    ...starters.flatMap((file) => changeTo(file, undefined)),
    ...planMergeRemoval(project),
    ...planNpmIgnoreRemoval(project, keepsEvidence),
    ...(removesPrivateFolder ? changeTo(project.local('initialised'), undefined) : planMarkers(project)),
    ...(exclude ? planTextEdit(exclude, withoutOurRules) : []),
  ];
  const isShared = copy.changes.length > 0 && isTracked(root, `${PROJECT_COPY}/${LAUNCHER}`) !== false;
  return {
    changes,
    scheduler: job.scheduler,
    kept: copy.kept,
    keptStarters,
    isShared,
    pluginUsers,
    keepsEvidence,
    removesPrivateFolder,
  };
}

export function uninstall(project: Project, { changes, scheduler, removesPrivateFolder }: Uninstall): void {
  for (const change of scheduler) change.apply();
  const leftovers = removesPrivateFolder ? deletableFiles(project, LEGACY_LEFTOVERS) : [];
  if (!removesPrivateFolder) makePrivateFolder(project);
  applyChanges(changes);
  for (const file of leftovers) remove(file);
  if (removesPrivateFolder) remove(project.local());
  const removed = [...changes.map(({ file }) => file), project.local(), ...leftovers, project.shared(HISTORY_PATH)];
  for (const boundary of [project.checkout.root, project.checkout.mainRoot, hostConfigFolder(), dirname(atlasHome())]) {
    removeEmptyParents(removed, boundary);
  }
}
