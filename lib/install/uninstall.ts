import { rmSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { applyChanges, changeTo, removeEmptyParents } from '../base/changes.ts';
import { readText, statOf } from '../base/files.ts';
import { isTracked } from '../base/git.ts';
import { excludeFile, withoutIgnoreRules } from '../base/private-files.ts';
import { atlasHome, CONFIG_PATH, HISTORY_PATH, PLAN_PATH, type Project } from '../base/project.ts';
import { methodologyPath } from '../heal/rules/rule-index.ts';
import { hostConfigFolder } from '../host/environment.ts';
import { LAUNCHER, PROJECT_COPY } from '../host/settings.ts';
import { planSync } from '../library/mirrors/sync.ts';
import { removeFromProject, removePlugin } from './copies.ts';
import type { Sync } from './owned-files.ts';
import { excludedAfter, planPermissionRemoval } from './permissions.ts';
import { listAsPluginUser, otherPluginUsers } from './plugin-users.ts';
import { hasLauncher } from './schedule/launcher.ts';
import { planJobRemoval } from './schedule/local-job.ts';
import type { SchedulerChange } from './schedule/scheduler.ts';
import { starterFiles } from './starter-files.ts';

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

export function planUninstall(project: Project, { everywhere = false, purged = false }): Uninstall {
  const { root, mainRoot } = project.checkout;
  const pluginUsers = everywhere ? [] : otherPluginUsers(mainRoot);
  const copy = removeFromProject(root);
  // What was edited or committed has become the user's.
  const starters = [...starterFiles(project)]
    .filter(([path, text]) => readText(project.tracked(path)) === text && !isTracked(root, path))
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
  ];
  const keepsEvidence = !purged && evidence.some((file) => statOf(file));
  const keepsConfig = [project.tracked(CONFIG_PATH), project.shared(CONFIG_PATH)].some(
    (file) => statOf(file) && !starters.includes(file),
  );
  const removesPrivateFolder = !keepsEvidence && !keepsConfig;
  const exclude = excludeFile(project);
  const permissions = planPermissionRemoval(project);
  const excluded = excludedAfter(permissions, (exclude && readText(exclude)) ?? '');
  // A machine with no job may have no scheduler to ask.
  const job = hasLauncher(project) ? planJobRemoval(project) : { changes: [], scheduler: [] };
  const changes = [
    ...job.changes,
    ...copy.changes,
    ...permissions,
    ...((pluginUsers.length === 0 && project.participation() !== 'not-initialised') || everywhere
      ? removePlugin().changes
      : []),
    ...listAsPluginUser(mainRoot, false),
    ...mirrors,
    ...starters.flatMap((file) => changeTo(file, undefined)),
    ...(removesPrivateFolder
      ? changeTo(project.local('.gitignore'), undefined)
      : [...changeTo(project.local('.gitignore'), '*\n'), ...changeTo(project.local('uninstalled'), '')]),
    ...(exclude && statOf(exclude)
      ? changeTo(exclude, removesPrivateFolder ? withoutIgnoreRules(excluded) : excluded)
      : []),
  ];
  const isShared = copy.changes.length > 0 && isTracked(root, `${PROJECT_COPY}/${LAUNCHER}`);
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
  applyChanges(changes);
  if (removesPrivateFolder) rmSync(project.local(), { recursive: true, force: true });
  const removed = [...changes.map(({ file }) => file), project.local(), project.shared(HISTORY_PATH)];
  for (const boundary of [project.checkout.root, project.checkout.mainRoot, hostConfigFolder(), dirname(atlasHome())]) {
    removeEmptyParents(removed, boundary);
  }
}
