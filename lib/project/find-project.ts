import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ancestorsOf } from '../storage/folders.ts';
import { isSamePath } from '../util/portable-path.ts';
import { type Checkout, checkoutAt, enclosingCheckout } from './checkout.ts';
import { migrateState } from './migration/migrate-state.ts';
import { CONFIG_PATH } from './paths.ts';
import { Project } from './project.ts';

/** The checkout around a folder. Outside git it is the nearest folder with settings. */
export function checkoutAround(folder: string): Checkout {
  const checkout = enclosingCheckout(folder);
  if (checkout) return checkout;
  const root = ancestorsOf(folder).find((ancestor) => existsSync(join(ancestor, CONFIG_PATH))) ?? resolve(folder);
  return { root, mainRoot: root };
}

/** The project around a folder, whether or not `init` has run. State in an earlier place is moved in first. */
export function projectAround(folder: string): Project {
  const checkout = checkoutAround(folder);
  return new Project(checkout, migrateState(new Project(checkout)));
}

/** Returns the project as seen from `folder`. If that lies in another of its worktrees, that worktree is the checkout. */
export function projectInWorktreeOf(project: Project, folder: string): Project {
  for (const ancestor of ancestorsOf(folder)) {
    if (ancestor === project.checkout.root) break;
    const checkout = checkoutAt(ancestor);
    if (checkout && isSamePath(checkout.mainRoot, project.checkout.mainRoot))
      return new Project(checkout, project.local());
  }
  return project;
}
