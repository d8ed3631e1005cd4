// The state of every file that the last check of the map depended on. While none has moved, there is nothing to check.
import { sep } from 'node:path';
import { fileState, overwrite, readCache } from '../../base/files.ts';
import { shortHash } from '../../base/hash.ts';
import { isWithin } from '../../base/portable-path.ts';
import type { Project } from '../../base/project.ts';

/** Looking at this many files costs next to nothing. */
const FEW_FILES = 60;

interface Look {
  basis: string;
  /** Relative to the checkout. The first is the map's own. */
  states: [path: string, state: string][];
}

/** `nothing` and a list of files say what a call can have changed. */
export type Changed = 'anything' | 'nothing' | readonly string[];

function lookFile(project: Project): string {
  return project.local('cache', `look-${shortHash(project.checkout.root)}.json`);
}

export function recordLook(project: Project, look: Look): void {
  overwrite(lookFile(project), JSON.stringify(look));
}

/** A small map is looked at whole. A large one, only as far as `changed` reaches. */
export function whatMoved(project: Project, basis: string, changed: Changed): Changed {
  const look = readCache<Look>(lookFile(project));
  if (look?.basis !== basis) return 'anything';
  const { root } = project.checkout;
  const reach = look.states.length <= FEW_FILES ? 'anything' : changed;
  const isReached = (path: string): boolean =>
    typeof reach === 'string' ? reach === 'anything' : reach.some((file) => path === '.' || isWithin(path, file));
  const moved = look.states
    .filter(([path, state], at) => (at === 0 || isReached(path)) && fileState(root + sep + path) !== state)
    .map(([path]) => path);
  return moved.length === 0 ? 'nothing' : moved[0] === look.states[0]?.[0] ? 'anything' : moved;
}
