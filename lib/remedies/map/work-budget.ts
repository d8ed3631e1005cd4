// Limits the map check in a hook that the host waits for. It counts paths and bytes, so every machine stops alike.
import { join } from 'node:path';
import type { Checkout } from '../../project/checkout.ts';
import { statOf } from '../../storage/files.ts';

/** The paths and bytes that a brief check may handle. Each limit costs about half as much as starting Node. */
export const BRIEF_PATHS = 1500;
const BRIEF_BYTES = 1 << 20;

/** The git index of about 40,000 files. With a larger one, `git status` costs as much as starting Node. */
const BRIEF_INDEX_BYTES = 4 << 20;

export function isGitQuick({ git }: Checkout): boolean {
  return !git || (statOf(join(git.folder, 'index'))?.size ?? 0) <= BRIEF_INDEX_BYTES;
}

export class OverBudgetError extends Error {}

export class WorkBudget {
  #paths = 0;
  #bytes = 0;

  /** Only a brief check has limits. */
  constructor(private readonly isBrief = false) {}

  /** Counts paths to look at and bytes to read, and throws once there are too many of either. */
  spend(paths: number, bytes = 0): void {
    this.#paths += paths;
    this.#bytes += bytes;
    if (this.isBrief && (this.#paths > BRIEF_PATHS || this.#bytes > BRIEF_BYTES)) throw new OverBudgetError();
  }
}
