// Where a project's files are, and whether it takes part.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { guardCheckout } from '../storage/symlink-guard.ts';
import type { Checkout } from './checkout.ts';
import { CONFIG_PATH } from './paths.ts';
import { checkoutKeyOf, privateFolderOf } from './private-files/private-folder.ts';

/** `paused` and `uninstalled` are marker files in the private folder, so they bind one machine only. */
export type Participation = 'on' | 'paused' | 'uninstalled' | 'not-initialised';

export class Project {
  readonly checkout: Checkout;
  readonly #privateFolder: string;

  constructor(checkout: Checkout, privateFolder = privateFolderOf(checkout)) {
    const { root, mainRoot, git } = checkout;
    this.checkout = checkout;
    this.#privateFolder = privateFolder;
    if (git) for (const each of [mainRoot, root]) guardCheckout(each, git.commonFolder);
  }

  /** The name under which the private folder keeps this checkout's own state. */
  get checkoutKey(): string {
    return checkoutKeyOf(this.checkout);
  }

  /** The path of a committed file, in the current checkout. */
  tracked(path: string): string {
    return join(this.checkout.root, path);
  }

  /** The path of a file in the main checkout, which all worktrees share. */
  shared(path: string): string {
    return join(this.checkout.mainRoot, path);
  }

  /** The path of a file in the private folder, which holds this machine's state. That folder is not `.atlas/local/`. */
  local(...parts: string[]): string {
    return join(this.#privateFolder, ...parts);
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
