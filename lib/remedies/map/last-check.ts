// Records the state of each file that the last map check read, so that a hook can skip the check if none changed.

import { gitState } from '../../project/checkout.ts';
import type { Project } from '../../project/project.ts';
import { overwrite, readCache, writeCache } from '../../storage/files.ts';
import { isWithin } from '../../util/portable-path.ts';
import { sourceState } from './source-hashes.ts';
import { BRIEF_PATHS } from './work-budget.ts';

/** Up to this many source files are all checked after every call, since that costs next to nothing. */
const FEW_FILES = 60;

/** A path, relative to the checkout, with its `fileState`. */
type PathState = [path: string, state: string];

interface LastCheck {
  basis: string;
  map: PathState;
  /** Git's state at the time, if a tag depended on it. */
  git?: string;
  /** The sources' states. `many` means that a separate file has them, and `unread` that no full check has run. */
  sources: PathState[] | 'many' | 'unread';
}

/** The files that a call may have changed. */
export type ChangedFiles = 'anything' | 'nothing' | readonly string[];

export function mapCacheFile(project: Project, name: string): string {
  return project.local('cache', `map-${name}-${project.checkoutKey}.json`);
}

export function recordCheck(project: Project, check: LastCheck): void {
  const isLong = typeof check.sources !== 'string' && check.sources.length > BRIEF_PATHS;
  if (isLong) writeCache(mapCacheFile(project, 'states'), check.sources);
  overwrite(mapCacheFile(project, 'look'), JSON.stringify(isLong ? { ...check, sources: 'many' } : check));
}

export function readLastCheck(project: Project, basis: string): LastCheck | undefined {
  const check = readCache<LastCheck>(mapCacheFile(project, 'look'));
  return check?.basis === basis ? check : undefined;
}

/** Whether the map file or git's state has changed. A commit changes no source, but can call for other tags. */
export function hasMapOrGitChanged({ checkout }: Project, { map: [name, state], git }: LastCheck): boolean {
  return sourceState(checkout.root, name) !== state || (git !== undefined && gitState(checkout) !== git);
}

/** Lists the sources that changed since the last check. If there are many, only those in `changed` are examined. */
export function changedSources(project: Project, { sources }: LastCheck, changed: ChangedFiles): ChangedFiles {
  if (sources === 'unread') return 'anything';
  const reach = sources !== 'many' && sources.length <= FEW_FILES ? 'anything' : changed;
  if (reach === 'nothing') return 'nothing';
  const states = sources === 'many' ? readCache<PathState[]>(mapCacheFile(project, 'states')) : sources;
  if (!states) return 'anything';
  const isReached = (path: string): boolean =>
    reach === 'anything' || reach.some((file) => path === '.' || isWithin(path, file));
  const moved = states
    .filter(([path, state]) => isReached(path) && sourceState(project.checkout.root, path) !== state)
    .map(([path]) => path);
  return moved.length === 0 ? 'nothing' : moved;
}
