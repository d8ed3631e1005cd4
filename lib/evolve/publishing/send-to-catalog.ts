// Pushes a skill package to a catalog, and opens its pull request. Nothing here merges.
import { unescape as decoded } from 'node:querystring';
import { fileURLToPath } from 'node:url';
import { checkoutAt } from '../../project/checkout.ts';
import { GitHostError, type GitHostSettings, type PullRequest, retrying } from '../../review/git-host.ts';
import { askGit, commitAt, gitOrThrow, identityVariables } from '../../review/local-git.ts';
import { openGitHost } from '../../review/open-git-host.ts';
import { type TempClone, withTempClone } from '../../review/temp-clone.ts';
import { repositoryName } from '../../sources/download/address.ts';
import { UserError } from '../../util/errors.ts';
import { codeSpan } from '../../util/markdown.ts';
import { branchFor, type CommitAuthor, commitPackage, isListed, mergedProposal, titleFor } from './catalog-branch.ts';
import type { SkillPackage } from './skill-package.ts';

/** Tries at a pull request in a new catalog. Gitea refuses them until it has processed the first push. */
const TRIES_WHEN_NEW = 10;

export interface CatalogDestination {
  /** The catalog's address, with no credentials. */
  url: string;
  gitHost: GitHostSettings['kind'];
  author: CommitAuthor;
}

export function descriptionFor({ name, description, hash, licence, tree }: SkillPackage): string {
  return [
    `${codeSpan(name)}: ${codeSpan(description)}`,
    '',
    `Its lint is clean, and it passed a run where it was written. Licence: ${licence.label}. Content: ${codeSpan(hash.slice(0, 16))}.`,
    '',
    ...[...tree.keys()].map((path) => `- ${codeSpan(path)}`),
    '',
    `Once this is merged, ${codeSpan(`atlas skills add ${name}`)} adds it as a draft.`,
  ].join('\n');
}

/** Gives the commit to branch from. An empty catalog gets an empty first commit, to be merged into. */
async function baseOf(
  { project, remote }: TempClone,
  url: string,
  now: Date,
): Promise<{ base: string; isNew: boolean }> {
  const { root } = project.checkout;
  const branch = askGit(root, ['symbolic-ref', '-q', '--short', 'HEAD']);
  const head = commitAt(project, 'HEAD');
  const others = gitOrThrow(root, ['for-each-ref', '--format=%(refname:lstrip=3)', 'refs/remotes']).split('\n');
  const isProposal = (name: string): boolean => name.startsWith('graduate/');
  if (!branch || isProposal(branch) || (!head && others.some((name) => name && !isProposal(name))))
    throw new UserError("The catalog's HEAD is not on its main branch. Switch it there, or set its default branch.");
  if (head) return { base: head, isNew: false };

  // We do not push to a checked-out branch. There, a fixed date gives every proposal the same first commit.
  const isCheckout = url.startsWith('file:') && checkoutAt(fileURLToPath(url)) !== undefined;
  const identity = identityVariables(project, isCheckout ? new Date(0) : now);
  const base = gitOrThrow(root, ['commit-tree', gitOrThrow(root, ['write-tree']), '-m', 'Start the catalog'], identity);
  if (!isCheckout) await remote.push(branch, base, undefined);
  return { base, isNew: true };
}

/** Sends the package, and gives its pull request. Undefined where the catalog holds this revision already. */
export function sendToCatalog(
  skillPackage: SkillPackage,
  { url, gitHost, author }: CatalogDestination,
  now: Date,
): Promise<PullRequest | undefined> {
  return withTempClone(url, gitHost, async (clone): Promise<PullRequest | undefined> => {
    const { project, remote, settings } = clone;
    for (const [key, value] of Object.entries(author))
      gitOrThrow(project.checkout.root, ['config', '--', `user.${key}`, value]);
    const { base, isNew } = await baseOf(clone, url, now);
    if (isListed(project, base, skillPackage)) return undefined;
    const [branch, repository] = [branchFor(skillPackage), decoded(repositoryName(url))];
    const head = await commitPackage(project, base, skillPackage, { repository, author, now });
    if (gitHost === 'git') {
      await remote.push(branch, head, mergedProposal(project, base, branch));
      return { branch, number: null, url: null, state: 'open', head };
    }
    const proposal = { branch, title: titleFor(skillPackage), body: descriptionFor(skillPackage) };
    const propose = () => openGitHost(project, { forge: settings }).propose(proposal);
    return retrying(isNew ? TRIES_WHEN_NEW : 1, (error) => error instanceof GitHostError, propose);
  }).catch((error: unknown) => {
    throw error instanceof GitHostError ? new UserError(`Could not propose it to ${url}: ${error.message}`) : error;
  });
}
