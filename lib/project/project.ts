// Where a project's files are, and whether it takes part.
import { existsSync } from 'node:fs';
import { join, sep } from 'node:path';
import { guardCheckout } from '../storage/links.ts';
import type { Checkout } from './checkout.ts';
import { CONFIG_PATH } from './paths.ts';
import { checkoutKeyOf, stateFolderOf } from './state-folder.ts';

/** `paused` and `uninstalled` are marker files in the private folder, so they bind one machine only. */
export type Participation = 'on' | 'paused' | 'uninstalled' | 'not-initialised';

export class Project {
  readonly checkout: Checkout;
  readonly #local: string;

  constructor(checkout: Checkout, stateFolder = stateFolderOf(checkout)) {
    const { root, mainRoot, git } = checkout;
    this.checkout = checkout;
    this.#local = stateFolder;
    if (git) for (const each of [mainRoot, root]) guardCheckout(each, git.commonFolder);
  }

  /** Names this checkout in the private folder. */
  get checkoutKey(): string {
    return checkoutKeyOf(this.checkout);
  }

  /** A committed file, in the current checkout. */
  tracked(path: string): string {
    return join(this.checkout.root, path);
  }

  /** A file in the main checkout, which all worktrees share. */
  shared(path: string): string {
    return join(this.checkout.mainRoot, path);
  }

  /** A file in the private folder. Not normalised: a hook asks for dozens, and `join` reads each a character at a time. */
  local(...parts: string[]): string {
    return [this.#local, ...parts].join(sep);
  }

  /** The canonical skill store, relative to the checkout. */
  skillStore(): string {
    return existsSync(this.tracked('.vibeflow/skills')) ? '.vibeflow/skills' : '.atlas/skills';
  }

  hasSettings(): boolean {
    return existsSync(this.tracked(CONFIG_PATH)) || existsSync(this.shared(CONFIG_PATH));
  }

  takesPart(): boolean {
    return ['on', 'paused'].includes(this.participation());
  }

  participation(): Participation {
    // A fresh clone has only the committed settings.
    if (!existsSync(this.local())) return this.hasSettings() ? 'on' : 'not-initialised';
    if (existsSync(this.local('uninstalled'))) return 'uninstalled';
    // Without git, the private folder outlives a deleted project, and must not opt in the next one at that path.
    if (!this.checkout.git && !existsSync(this.shared('.atlas'))) return 'not-initialised';
    return existsSync(this.local('paused')) ? 'paused' : 'on';
  }
}
