// The state of every file that the last check of the map depended on. While none has moved, there is nothing to check.

import { gitState } from '../../project/checkout.ts';
import type { Project } from '../../project/project.ts';
import { overwrite, readCache, writeCache } from '../../storage/files.ts';
import { isWithin } from '../../util/portable-path.ts';
import { BRIEF_PATHS } from './budget.ts';
import { sourceState } from './source-hashes.ts';

/** Looking at this many files costs next to nothing. */
const FEW_FILES = 60;

/** The path is relative to the checkout. */
type PathState = [path: string, state: string];

export interface Look {
  basis: string;
  map: PathState;
  /** Git's own state, where a tag depends on it. */
  git?: string;
  /** `many` are kept in a file of their own, which most hooks never open. `unread` still wait for a full check. */
  sources: PathState[] | 'many' | 'unread';
}

/** `nothing` and a list of files say what a call can have changed. */
export type Changed = 'anything' | 'nothing' | readonly string[];

export function mapCacheFile(project: Project, name: string): string {
  return project.local('cache', `map-${name}-${project.checkoutKey}.json`);
}

export function recordLook(project: Project, look: Look): void {
  const isLong = typeof look.sources !== 'string' && look.sources.length > BRIEF_PATHS;
  if (isLong) writeCache(mapCacheFile(project, 'states'), look.sources);
  overwrite(mapCacheFile(project, 'look'), JSON.stringify(isLong ? { ...look, sources: 'many' } : look));
}

export function lastLook(project: Project, basis: string): Look | undefined {
  const look = readCache<Look>(mapCacheFile(project, 'look'));
  return look?.basis === basis ? look : undefined;
}

/** A commit changes no source, so git's state is looked at after every call, as is the map. */
export function hasMapOrGitMoved({ checkout }: Project, { map: [name, state], git }: Look): boolean {
  return sourceState(checkout.root, name) !== state || (git !== undefined && gitState(checkout) !== git);
}

/** A small map is looked at whole. A large one, only as far as `changed` reaches. */
export function movedSources(project: Project, { sources }: Look, changed: Changed): Changed {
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
