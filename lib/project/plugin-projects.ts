// Lists the projects that use the plugin. One install serves them all, so it is removed only with the last of them.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { applyChanges, changeTo, type FileChange } from '../storage/changes.ts';
import { readCache, writeCache } from '../storage/files.ts';
import { isSamePath } from '../util/portable-path.ts';
import { atlasHome } from './paths.ts';
import type { Project } from './project.ts';

function listFile(): string {
  return join(atlasHome(), 'projects.json');
}

export function pluginUsers(): string[] {
  const { v, projects } = readCache<{ v?: unknown; projects?: unknown }>(listFile()) ?? {};
  return v === 1 && Array.isArray(projects) ? projects.filter((root) => typeof root === 'string') : [];
}

export function isPluginUser(root: string): boolean {
  return pluginUsers().some((listed) => isSamePath(listed, root));
}

/** Listed projects that are no longer at their path. Each was deleted, or moved and not used since. */
export function vanishedPluginUsers(): string[] {
  return pluginUsers().filter((root) => !existsSync(root));
}

/** The file that holds the path under which the project was listed, so that it finds its own entry after a move. */
function listedAsFile(project: Project): string {
  return project.local('listed-as.json');
}

/** Every listed project but this one. */
export function otherPluginUsers(project: Project): string[] {
  const listedAs = readCache<{ root?: unknown }>(listedAsFile(project))?.root;
  // A copied checkout has the same record, so the recorded path is this project only if nothing is there any more.
  const isThis = (root: string): boolean =>
    isSamePath(root, project.checkout.mainRoot) || (root === listedAs && !existsSync(root));
  return pluginUsers().filter((root) => !isThis(root));
}

function listChange(projects: readonly string[]): FileChange[] {
  return changeTo(listFile(), projects.length > 0 ? `${JSON.stringify({ v: 1, projects }, null, 2)}\n` : undefined);
}

export function planListing(project: Project): FileChange[] {
  const { mainRoot: root } = project.checkout;
  if (isPluginUser(root)) return [];
  return [
    ...listChange([...otherPluginUsers(project), root]),
    ...changeTo(listedAsFile(project), JSON.stringify({ v: 1, root })),
  ];
}

export function planUnlisting(project: Project): FileChange[] {
  const others = otherPluginUsers(project);
  return others.length === pluginUsers().length ? [] : listChange(others);
}

/** Adds the project to the list. Hooks call this for a clone, which never ran `init`, or a moved checkout. */
export function listAsPluginUser(project: Project): void {
  applyChanges(planListing(project));
  if (!existsSync(listedAsFile(project))) writeCache(listedAsFile(project), { v: 1, root: project.checkout.mainRoot });
}
