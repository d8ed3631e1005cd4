// Makes the commit that adds a skill to a clone of the catalog.

import {
  listedFolder,
  listingOf,
  MARKETPLACE_PATH,
  newMarketplace,
  withListing,
} from '../../hosts/claude-code/marketplace.ts';
import { treeHash } from '../../library/files/tree.ts';
import type { Project } from '../../project/project.ts';
import { askGit, commitAt, git, isAncestor } from '../../review/repository.ts';
import { commitOnBranch, treeAt } from '../../review/workbench.ts';
import { readText, remove, writeWhole } from '../../storage/files.ts';
import { UserError } from '../../util/errors.ts';
import type { Parcel } from './parcel.ts';

export interface Author {
  name: string;
  email: string;
}

export const branchFor = ({ name }: Parcel): string => `graduate/${name}`;
export const titleFor = ({ name }: Parcel): string => `Graduate the skill ${name}`;

/** Whether the catalog lists exactly this revision. Throws where the name is somebody else's. */
export function isListed(clone: Project, base: string, { name, hash }: Parcel): boolean {
  const { root } = clone.checkout;
  const folder = listedFolder(name);
  // Links and submodules are refused, since a write through one would land somewhere else.
  for (const path of ['skills', folder, '.claude-plugin', MARKETPLACE_PATH])
    if (/^1[26]0000/.test(git(root, ['ls-tree', base, '--', path])))
      throw new UserError(`The catalog's ${path} is a link or a submodule. Ask its keeper to make it a plain one.`);
  const listing = listingOf(askGit(root, ['cat-file', 'blob', `${base}:${MARKETPLACE_PATH}`]) ?? '', name);
  const held = treeAt(clone, base, folder);
  if (listing ? listing.hash === undefined || listing.folder !== folder : held.size > 0)
    throw new UserError(`The catalog has another ${name}, which did not graduate into it. Rename your skill.`);
  return listing?.hash === hash && treeHash(held) === hash;
}

/** Starts the branch at our earlier proposal, so that an unchanged one keeps its commit and its reviews. */
function resumeBranch(clone: Project, base: string, branch: string, author: Author): void {
  const { root } = clone.checkout;
  const earlier = commitAt(clone, `refs/remotes/origin/${branch}`);
  if (!earlier || isAncestor(clone, earlier, base)) return;
  if (git(root, ['log', '-1', '--no-show-signature', '--format=%ae', earlier, '--']) !== author.email)
    throw new UserError(
      `The catalog's ${branch} holds somebody else's work. Have it merged or deleted, and try again.`,
    );
  git(root, ['update-ref', `refs/heads/${branch}`, earlier]);
}

export async function commitParcel(
  clone: Project,
  base: string,
  parcel: Parcel,
  { repository, author, now }: { repository: string; author: Author; now: Date },
): Promise<string> {
  const [branch, folder] = [branchFor(parcel), listedFolder(parcel.name)];
  resumeBranch(clone, base, branch, author);
  const head = await commitOnBranch(clone, { branch, from: base, message: titleFor(parcel), now }, (bench) => {
    remove(bench.tracked(folder));
    for (const [path, { content, executable }] of parcel.tree)
      writeWhole(bench.tracked(`${folder}/${path}`), content, executable ? 0o755 : 0o644);
    const list = bench.tracked(MARKETPLACE_PATH);
    const text = readText(list) ?? '';
    writeWhole(list, withListing(text.trim() ? text : newMarketplace(repository, author.name), parcel));
    // No ignore rule, the catalog's or the user's, may drop a file that the hash covers.
    git(bench.checkout.root, ['add', '-A', '--force', '--', folder, MARKETPLACE_PATH]);
  });
  if (treeHash(treeAt(clone, head, folder)) !== parcel.hash)
    throw new UserError(
      `A git filter changed the skill's files, so nothing was sent. Exempt ${folder}/ in the catalog's .gitattributes.`,
    );
  return head;
}
