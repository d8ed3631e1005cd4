// Makes the commit that adds a skill to a clone of the catalog.

import {
  listedFolder,
  MARKETPLACE_PATH,
  marketplaceEntryOf,
  newMarketplace,
  withMarketplaceEntry,
} from '../../hosts/claude-code/marketplace.ts';
import { treeHash } from '../../library/files/tree.ts';
import type { Project } from '../../project/project.ts';
import { commitOnBranch, treeAt } from '../../review/branches.ts';
import { askGit, commitAt, gitOrThrow } from '../../review/local-git.ts';
import { isMergedInto } from '../../review/local-merge.ts';
import { readText, remove, writeAtomic } from '../../storage/files.ts';
import { UserError } from '../../util/errors.ts';
import type { SkillPackage } from './skill-package.ts';

export interface CommitAuthor {
  name: string;
  email: string;
}

export const branchFor = ({ name }: SkillPackage): string => `graduate/${name}`;
export const titleFor = ({ name }: SkillPackage): string => `Graduate the skill ${name}`;

/** Whether the catalog lists exactly this revision. Throws where the name is somebody else's. */
export function isListed(clone: Project, base: string, { name, hash }: SkillPackage): boolean {
  const { root } = clone.checkout;
  const folder = listedFolder(name);
  // Links and submodules are refused, since a write through one would land somewhere else.
  for (const path of ['skills', folder, '.claude-plugin', MARKETPLACE_PATH])
    if (/^1[26]0000/.test(gitOrThrow(root, ['ls-tree', base, '--', path])))
      throw new UserError(`The catalog's ${path} is a link or a submodule. Ask its keeper to make it a plain one.`);
  const listing = marketplaceEntryOf(askGit(root, ['cat-file', 'blob', `${base}:${MARKETPLACE_PATH}`]) ?? '', name);
  const held = treeAt(clone, base, folder);
  if (listing ? listing.hash === undefined || listing.folder !== folder : held.size > 0)
    throw new UserError(`The catalog has another ${name}, which did not graduate into it. Rename your skill.`);
  return listing?.hash === hash && treeHash(held) === hash;
}

/** The head of the catalog's branch, if its work has been merged. After a squash or a rebase it is no ancestor. */
export function mergedProposal(clone: Project, base: string, branch: string): string | undefined {
  const earlier = commitAt(clone, `refs/remotes/origin/${branch}`);
  return earlier && isMergedInto(clone, earlier, base) ? earlier : undefined;
}

/** Starts the branch at our earlier proposal, so that an unchanged one keeps its commit and its reviews. */
function resumeBranch(clone: Project, base: string, branch: string, author: CommitAuthor): void {
  const { root } = clone.checkout;
  const earlier = commitAt(clone, `refs/remotes/origin/${branch}`);
  if (!earlier || mergedProposal(clone, base, branch)) return;
  if (gitOrThrow(root, ['log', '-1', '--no-show-signature', '--format=%ae', earlier, '--']) !== author.email)
    throw new UserError(
      `The catalog's ${branch} holds somebody else's work. Have it merged or deleted, and try again.`,
    );
  gitOrThrow(root, ['update-ref', `refs/heads/${branch}`, earlier]);
}

export async function commitPackage(
  clone: Project,
  base: string,
  skillPackage: SkillPackage,
  { repository, author, now }: { repository: string; author: CommitAuthor; now: Date },
): Promise<string> {
  const [branch, folder] = [branchFor(skillPackage), listedFolder(skillPackage.name)];
  resumeBranch(clone, base, branch, author);
  const head = await commitOnBranch(clone, { branch, from: base, message: titleFor(skillPackage), now }, (checkout) => {
    remove(checkout.tracked(folder));
    for (const [path, { content, executable }] of skillPackage.tree)
      writeAtomic(checkout.tracked(`${folder}/${path}`), content, executable ? 0o755 : 0o644);
    const list = checkout.tracked(MARKETPLACE_PATH);
    const text = readText(list) ?? '';
    writeAtomic(list, withMarketplaceEntry(text.trim() ? text : newMarketplace(repository, author.name), skillPackage));
    // The add is forced, so that no ignore rule drops a file that the hash covers.
    gitOrThrow(checkout.checkout.root, ['add', '-A', '--force', '--', folder, MARKETPLACE_PATH]);
  });
  if (treeHash(treeAt(clone, head, folder)) !== skillPackage.hash)
    throw new UserError(
      `A git filter changed the skill's files, so nothing was sent. Exempt ${folder}/ in the catalog's .gitattributes.`,
    );
  return head;
}
