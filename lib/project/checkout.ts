// Finds checkouts and their state by reading git's own files, because starting git would double the cost of a hook.

import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { fileState, listFolder, readText, statOf } from '../storage/files.ts';
import { ancestorsOf } from '../storage/folders.ts';
import { isSamePath } from '../util/portable-path.ts';

export interface Checkout {
  root: string;
  /** The root of the main checkout, which linked worktrees share. */
  mainRoot: string;
  git?: { folder: string; commonFolder: string };
}

/** The checkout whose root is exactly this folder. */
export function checkoutAt(root: string): Checkout | undefined {
  const marker = join(root, '.git');
  const stats = statOf(marker);
  if (!stats) return undefined;
  if (stats.isDirectory()) return { root, mainRoot: root, git: { folder: marker, commonFolder: marker } };
  const pointer = /^gitdir: *(.+)/.exec(readText(marker) ?? '')?.[1];
  if (!pointer) return undefined;
  const folder = resolve(root, pointer.trim());
  const common = readText(join(folder, 'commondir'))?.trim();
  if (!common) return { root, mainRoot: root, git: { folder, commonFolder: folder } };
  const commonFolder = resolve(folder, common);
  // A bare repository has no main checkout, so its own folder stands in.
  const mainRoot = basename(commonFolder) === '.git' ? dirname(commonFolder) : commonFolder;
  return { root, mainRoot, git: { folder, commonFolder } };
}

export function enclosingCheckout(folder: string): Checkout | undefined {
  for (const ancestor of ancestorsOf(folder)) {
    const checkout = checkoutAt(ancestor);
    if (checkout) return checkout;
  }
  return undefined;
}

/** The roots of the main checkout and of every linked worktree that git knows. */
export function allCheckoutRoots({ root, mainRoot, git }: Checkout): string[] {
  const folder = git && join(git.commonFolder, 'worktrees');
  const linked = (folder ? listFolder(folder).map((name) => join(folder, name)) : []).flatMap((entry) => {
    const pointer = readText(join(entry, 'gitdir'))?.trim();
    return pointer ? [dirname(resolve(entry, pointer))] : [];
  });
  const isOther = (one: string): boolean => !isSamePath(one, root);
  return [...new Set([isOther(mainRoot) ? mainRoot : root, root, ...linked.filter(isOther)])];
}

export function headCommit({ git }: Checkout): string | undefined {
  if (!git) return undefined;
  const head = readText(join(git.folder, 'HEAD'))?.trim() ?? '';
  const ref = /^ref: (refs\/.+)/.exec(head)?.[1];
  const target = ref
    ? (readText(join(git.commonFolder, ref)) ??
      readText(join(git.commonFolder, 'packed-refs'))
        ?.split('\n')
        .find((line) => line.endsWith(` ${ref}`)))
    : head;
  return /^[0-9a-f]{40,64}/.exec(target ?? '')?.[0];
}

/** What git keeps in a checkout's own folder during a merge, rebase, `am`, cherry-pick, revert or bisect. */
const OPERATION_MARKERS = [
  'MERGE_HEAD',
  'rebase-merge',
  'rebase-apply',
  'CHERRY_PICK_HEAD',
  'REVERT_HEAD',
  'sequencer',
  'BISECT_START',
];

export function isMidOperation({ git }: Checkout): boolean {
  return git !== undefined && OPERATION_MARKERS.some((name) => existsSync(`${git.folder}/${name}`));
}

/** A string that changes when the index or HEAD moves, and when an operation such as a merge starts or ends. */
export function gitState(checkout: Checkout): string {
  if (!checkout.git) return '';
  const states = ['index', 'reftable/tables.list'].map((name) => fileState(`${checkout.git?.folder}/${name}`));
  return [...states, headCommit(checkout), isMidOperation(checkout)].join(' ');
}

/** Whether the repository may have a stash. Always true where refs are in a reftable, which only git can read. */
export function mayHaveStash({ git }: Checkout): boolean {
  return git !== undefined && ['logs/refs/stash', 'reftable'].some((name) => existsSync(`${git.commonFolder}/${name}`));
}
