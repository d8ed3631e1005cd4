// Where a project's files are, and whether it takes part.
import { existsSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { ancestorsOf, type Checkout, checkoutAt, enclosingCheckout } from './git-layout.ts';

export const CONFIG_PATH = '.atlas/config.yaml';
export const LOCAL_PATH = '.atlas/local';
export const PLAN_PATH = '.atlas/overnight-plan.md';
export const HISTORY_PATH = '.claude/.search_history';

/** `paused` and `uninstalled` are marker files in the private folder, so they bind one machine only. */
export type Participation = 'on' | 'paused' | 'uninstalled' | 'not-initialised';

export class Project {
  readonly checkout: Checkout;
  readonly #local: string;

  constructor(checkout: Checkout) {
    this.checkout = checkout;
    this.#local = join(checkout.mainRoot, LOCAL_PATH);
  }

  /** A committed file, in the current checkout. */
  tracked(path: string): string {
    return join(this.checkout.root, path);
  }

  /** A private file, which all worktrees share. */
  shared(path: string): string {
    return join(this.checkout.mainRoot, path);
  }

  /** Not normalised: a hook asks for dozens, and `join` reads each a character at a time. */
  local(...parts: string[]): string {
    return [this.#local, ...parts].join(sep);
  }

  /** The canonical skill store, relative to the checkout. */
  skillStore(): string {
    return existsSync(this.tracked('.vibeflow/skills')) ? '.vibeflow/skills' : '.atlas/skills';
  }

  takesPart(): boolean {
    return ['on', 'paused'].includes(this.participation());
  }

  participation(): Participation {
    if (existsSync(this.local())) {
      if (existsSync(this.local('uninstalled'))) return 'uninstalled';
      return existsSync(this.local('paused')) ? 'paused' : 'on';
    }
    // A fresh clone has only the committed settings.
    return existsSync(this.tracked(CONFIG_PATH)) || existsSync(this.shared(CONFIG_PATH)) ? 'on' : 'not-initialised';
  }
}

/** The project around a folder, whether or not `init` has run. Outside git it is the nearest folder with settings. */
export function projectAround(folder: string): Project {
  const plainRoot = (): string =>
    [...ancestorsOf(folder)].find((ancestor) => existsSync(join(ancestor, CONFIG_PATH))) ?? resolve(folder);
  const checkout = enclosingCheckout(folder);
  if (checkout) return new Project(checkout);
  const root = plainRoot();
  return new Project({ root, mainRoot: root });
}

/** The same project seen from another folder, which may lie in another of its worktrees. */
export function seenFrom(project: Project, folder: string): Project {
  for (const ancestor of ancestorsOf(folder)) {
    if (ancestor === project.checkout.root) break;
    const checkout = checkoutAt(ancestor);
    if (checkout?.mainRoot === project.checkout.mainRoot) return new Project(checkout);
  }
  return project;
}

export function homeFolder(): string {
  return process.getBuiltinModule('node:os').homedir();
}

export function atlasHome(): string {
  return process.env.ATLAS_HOME || join(homeFolder(), '.atlas');
}
