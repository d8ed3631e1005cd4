// Where a project's files are, and whether it takes part.
import { existsSync } from 'node:fs';
import { basename, join, resolve, sep } from 'node:path';
import { ancestorsOf, type Checkout, checkoutAt, enclosingCheckout } from './git-layout.ts';
import { shortHash } from './hash.ts';
import { guardCheckout } from './links.ts';
import { CONFIG_PATH, LOCAL_PATH } from './paths.ts';

export { atlasHome, CONFIG_PATH, HISTORY_PATH, homeFolder, LOCAL_PATH, PLAN_PATH } from './paths.ts';

/** `paused` and `uninstalled` are marker files in the private folder, so they bind one machine only. */
export type Participation = 'on' | 'paused' | 'uninstalled' | 'not-initialised';

export class Project {
  readonly checkout: Checkout;
  readonly #local: string;

  constructor(checkout: Checkout) {
    this.checkout = checkout;
    this.#local = join(checkout.mainRoot, LOCAL_PATH);
    const { root, mainRoot, git } = checkout;
    if (git) for (const each of [mainRoot, root]) guardCheckout(each, git.commonFolder);
  }

  /** Names this checkout in the private folder. It holds no path, so it survives a move. */
  get checkoutKey(): string {
    const { git } = this.checkout;
    return git && git.folder !== git.commonFolder ? `worktree-${shortHash(basename(git.folder))}` : 'main';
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
