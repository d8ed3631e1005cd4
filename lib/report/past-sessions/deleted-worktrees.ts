// Decides which sessions from deleted folders ran in a checkout of this repository. Another repository's session would
// teach false lessons, so no single sign is enough: it takes two ties, or one tie and the repository's own content.
import { basename } from 'node:path';
import type { SessionFiles } from '../../hosts/host.ts';
import { HOME_OR_ABOVE } from '../../observe/checkout-roots.ts';
import { allCheckoutRoots, type Checkout, checkoutAt } from '../../project/checkout.ts';
import { listFolder } from '../../storage/files.ts';
import { ignoreErrors } from '../../util/errors.ts';
import { baseName, isSamePath, isWithin, parentOf, toPortable } from '../../util/portable-path.ts';
import { anyOf } from '../../util/text.ts';
import type { DeletedFolder, TracedSession } from './deleted-folders.ts';
import { isTrunk, type RepositoryFacts } from './repository-facts.ts';
import { type FileMatch, filesAgree, filesDisagree, matchFiles } from './session-traces.ts';

/** How many telling files must be the repository's: beside a tie, beside a mere neighbour, and to be worth a mention. */
const TELLING_FILES = { withTie: 2, withNeighbour: 5, likely: 3 };

interface Candidate {
  session: SessionFiles;
  root: string;
  files: FileMatch;
  madeCommit: boolean;
  sawCommit: boolean;
  beganOnCommit: boolean;
  onBranch: boolean;
  /** A worktree is seldom on the trunk, which the main checkout holds. So this was probably a repository of its own. */
  onTrunk: boolean;
}

export interface DeletedWorktreeSessions {
  recognised: SessionFiles[];
  /** The other sessions of folders with some evidence, and too little. */
  likely: SessionFiles[];
}

export function sessionsOfDeletedWorktrees(
  checkout: Checkout,
  facts: RepositoryFacts,
  deleted: readonly DeletedFolder[],
): DeletedWorktreeSessions {
  const places = new Places(checkout);
  const isWorthReading = ({ startFolder, glance }: DeletedFolder): boolean =>
    places.hasName(startFolder) ||
    places.isBesideWorktree(startFolder) ||
    glance().branches.some(facts.hasBranch) ||
    matchFiles(glance().paths, startFolder, facts).telling > 0;
  const candidates = deleted
    .filter(isWorthReading)
    .flatMap(({ sessions }) => sessions())
    .map((traced) => candidateOf(traced, facts));
  for (const { root, files } of candidates) if (filesDisagree(files)) places.addForeign(root);

  // Sessions that stand on their own evidence go first, and then vouch for their neighbours. Those vouch for nobody.
  const proven = new Set(candidates.filter((one) => isOurs(one, places)));
  for (const { root } of proven) places.addWorktree(root);
  const ours = new Set(candidates.filter((one) => proven.has(one) || isOurs(one, places)));
  const sessionOf = ({ session, root, files }: Candidate): SessionFiles => ({
    ...session,
    root: files.root ?? places.worktreeAround(root),
  });
  // A folder is named whole, as `--include` takes it whole, and only if more speaks for it than against.
  const rest = candidates.filter((one) => !ours.has(one));
  const votes = new Map<string, number>();
  for (const one of rest) {
    const vote = filesDisagree(one.files) ? -1 : Number(isLikely(one, places));
    votes.set(one.root, (votes.get(one.root) ?? 0) + vote);
  }
  return {
    recognised: [...ours].map(sessionOf),
    likely: rest.filter(({ root }) => (votes.get(root) ?? 0) > 0).map(sessionOf),
  };
}

function candidateOf({ session, traces }: TracedSession, facts: RepositoryFacts): Candidate {
  const files = matchFiles(traces.files, session.startFolder, facts);
  const mayBeOurs = !filesDisagree(files);
  return {
    session,
    root: files.root ?? session.startFolder,
    files,
    madeCommit: mayBeOurs && facts.hasAnyCommit(traces.commitsMade),
    sawCommit: mayBeOurs && facts.hasAnyCommit(traces.commitsSeen),
    beganOnCommit: mayBeOurs && session.startCommit !== undefined && facts.hasAnyCommit([session.startCommit]),
    onBranch: traces.branches.some(facts.hasBranch),
    onTrunk: traces.branches.length > 0 && traces.branches.every((name) => name !== 'HEAD' && isTrunk(name)),
  };
}

function isOurs(candidate: Candidate, places: Places): boolean {
  const { root, files, madeCommit, sawCommit, beganOnCommit, onBranch, onTrunk } = candidate;
  if (filesDisagree(files) || (onTrunk && !madeCommit)) return false;
  const isHome = places.isInWorktreeHome(root);
  const isBeside = places.isBesideWorktree(root);
  if (madeCommit && (onBranch || isHome || isBeside || files.known > 0)) return true;
  if (beganOnCommit && (onBranch || places.hasName(root))) return true;
  if (!filesAgree(files)) return false;
  const ties = [onBranch, isHome, isHome && isBeside, places.isWorktree(root)].filter(Boolean).length;
  if (ties >= 2) return true;
  if (ties === 0) return isBeside && files.telling >= TELLING_FILES.withNeighbour;
  const isNear = onBranch && (isBeside || places.hasName(root));
  return sawCommit || files.telling >= (isNear ? 1 : TELLING_FILES.withTie);
}

function isLikely({ root, files, madeCommit, sawCommit, onBranch }: Candidate, places: Places): boolean {
  const isNear = places.hasName(root) || places.isBesideWorktree(root);
  return madeCommit || sawCommit || onBranch || isNear || files.telling >= TELLING_FILES.likely;
}

/** What a folder's name and neighbours say of it. */
class Places {
  readonly #checkout: Checkout;
  readonly #mainRoot: string;
  readonly #name: RegExp;
  readonly #home: RegExp;
  readonly #worktrees: Set<string>;
  readonly #foreign = new Set<string>();
  /** For each folder of worktrees, whether it also holds or held another repository. */
  readonly #isShared = new Map<string, boolean>();

  constructor(checkout: Checkout) {
    this.#checkout = checkout;
    this.#mainRoot = toPortable(checkout.mainRoot);
    const name = anyOf([repositoryName(checkout)]);
    const trees = '(?:work)?(?:trees?|spaces)';
    this.#name = new RegExp(`(?:^|[/._-])${name}(?:$|[/._-])`, 'i');
    this.#home = new RegExp(`/(?:\\.?${trees}/${name}|${name}[._-](?:${trees}|wt))/[^/]`, 'i');
    this.#worktrees = new Set(allCheckoutRoots(checkout).map(toPortable));
    this.#worktrees.delete(this.#mainRoot);
  }

  addWorktree(root: string): void {
    this.#worktrees.add(root);
  }

  addForeign(root: string): void {
    this.#foreign.add(root);
    this.#isShared.set(parentOf(root), true);
  }

  /** Whether the folder has been this repository's worktree, and no other's. A path can be used again. */
  isWorktree(folder: string): boolean {
    const root = this.worktreeAround(folder);
    return this.#worktrees.has(root) && !this.#foreign.has(root);
  }

  /** The known worktree that holds the folder, or else the folder. */
  worktreeAround(folder: string): string {
    return [...this.#worktrees].find((root) => isWithin(root, folder)) ?? folder;
  }

  /** Whether the repository's name is in the part of the path that the main checkout does not share. */
  hasName(folder: string): boolean {
    const shared = parentOf(this.#mainRoot).split('/');
    const parts = folder.split('/');
    return this.#name.test(parts.slice(parts.findIndex((part, at) => part !== shared[at])).join('/'));
  }

  /** Whether it lies where tools keep a repository's worktrees, as in `worktrees/app/x` or `app.worktrees/x`. */
  isInWorktreeHome(folder: string): boolean {
    return this.#home.test(folder);
  }

  /** Whether it lies in a folder that has held this repository's worktrees, and no other repository that we know of. */
  isBesideWorktree(folder: string): boolean {
    const parent = parentOf(this.worktreeAround(folder));
    if (HOME_OR_ABOVE.test(parent) || baseName(parent) === 'tmp' || isWithin(parent, this.#mainRoot)) return false;
    if (![...this.#worktrees].some((root) => isSamePath(parentOf(root), parent))) return false;
    if (!this.#isShared.has(parent)) this.#isShared.set(parent, this.#holdsAnotherRepository(parent));
    return !this.#isShared.get(parent);
  }

  #holdsAnotherRepository(parent: string): boolean {
    let holds = true;
    ignoreErrors(() => {
      const others = listFolder(parent).flatMap((name) => checkoutAt(`${parent}/${name}`) ?? []);
      holds = others.some(({ mainRoot }) => !isSamePath(mainRoot, this.#checkout.mainRoot));
    });
    return holds;
  }
}

/** The main checkout's name. A bare repository is `app.git`, or a hidden folder in `app`. */
export function repositoryName({ mainRoot }: Pick<Checkout, 'mainRoot'>): string {
  const name = basename(mainRoot);
  return name === '.bare' ? baseName(parentOf(toPortable(mainRoot))) : name.replace(/(?<=.)\.git$/, '');
}
