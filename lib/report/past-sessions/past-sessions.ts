// Finds a project's past sessions, those of its deleted worktrees included. Hooks never load this.
import { machineSessions, searchedHosts } from '../../hosts/histories.ts';
import type { SessionFiles, SessionIndex } from '../../hosts/host.ts';
import { oldestFirst } from '../../hosts/session-files.ts';
import { WORKTREE_FOLDER } from '../../observe/checkout-roots.ts';
import { allCheckoutRoots, type Checkout } from '../../project/checkout.ts';
import { realPath } from '../../storage/symlink-guard.ts';
import { UserError } from '../../util/errors.ts';
import { isSamePath, isWithin, relativeWithin, toPortable } from '../../util/portable-path.ts';
import { compareText } from '../../util/text.ts';
import { type DeletedFolder, deletedFolders } from './deleted-folders.ts';
import { sessionsOfDeletedWorktrees } from './deleted-worktrees.ts';
import { type RepositoryFacts, repositoryFacts } from './repository-facts.ts';
import { filesDisagree, matchFiles, readTraces } from './session-traces.ts';
import { startFolderState } from './start-folders.ts';

/** A deleted folder that may have been a checkout of this repository, with the number of sessions left out. */
export interface LikelyFolder {
  folder: string;
  sessions: number;
}

export interface PastSessions {
  /** Oldest first. */
  sessions: SessionFiles[];
  /** Those with the most sessions first. */
  likelyFolders: LikelyFolder[];
}

export interface PastSessionOptions {
  /** Absolute folders whose sessions are this project's, on the user's word. */
  include?: readonly string[];
  /** Where to look. The default is every host's sessions. */
  index?: SessionIndex;
  /** A caller that goes through several repositories lists these once. */
  deleted?: readonly DeletedFolder[];
}

export function findPastSessions(checkout: Checkout, options: PastSessionOptions = {}): PastSessions {
  const { include = [], index = machineSessions(), deleted } = options;
  const facts = repositoryFacts(checkout.root);
  const { recognised, likely } = checkout.git
    ? sessionsOfDeletedWorktrees(checkout, facts, deleted ?? deletedFolders(index.folders()))
    : { recognised: [], likely: [] };
  const included = include.flatMap((folder) => includedSessions(folder, facts, index));
  const found = [...included, ...recognised, ...sessionsInKnownCheckouts(checkout, facts, index)];
  const byId = new Map(found.map((session) => [session.id, session]));
  return {
    sessions: [...byId.values()].sort(oldestFirst),
    likelyFolders: foldersOf(likely.filter(({ id }) => !byId.has(id))),
  };
}

/** The sessions from the checkouts that git lists, and from below them. Git lists a deleted worktree until a prune. */
function sessionsInKnownCheckouts(checkout: Checkout, facts: RepositoryFacts, index: SessionIndex): SessionFiles[] {
  const roots = allCheckoutRoots(checkout);
  const sessions = index.startedIn(roots);
  if (!checkout.git) return sessions;
  const innermostFirst = roots.map(toPortable).sort((a, b) => b.length - a.length);
  const states = new Map(
    [...new Set(sessions.map(({ startFolder }) => startFolder))].map((folder) => [folder, startFolderState(folder)]),
  );
  return sessions.flatMap((session) => {
    const { startFolder } = session;
    const { isGone, checkout: around } = states.get(startFolder) ?? {};
    const root = innermostFirst.find((one) => isWithin(one, startFolder)) ?? startFolder;
    // A submodule, a nested clone, or a repository that has taken a deleted worktree's place.
    const isAnother =
      around &&
      isWithin(root, toPortable(around.root)) &&
      !isSamePath(realPath(around.mainRoot), realPath(checkout.mainRoot));
    if (isAnother) return [];
    if (!isGone) return session;
    if (isSamePath(root, startFolder)) return { ...session, root };
    // What is gone was a subfolder, a worktree or a nested clone. Its files tell which.
    const files = matchFiles(readTraces(session).files, startFolder, facts);
    const isWorktree = WORKTREE_FOLDER.test(relativeWithin(root, startFolder) ?? '');
    if (filesDisagree(files) && !isWorktree) return [];
    return { ...session, root: files.root ?? (isWorktree ? undefined : root) };
  });
}

function includedSessions(folder: string, facts: RepositoryFacts, index: SessionIndex): SessionFiles[] {
  const sessions = index.startedIn([folder]);
  if (sessions.length === 0)
    throw new UserError(
      `No session started in or below ${folder}. Give --include a folder in which ${searchedHosts()} ran.`,
    );
  return sessions.map((session) =>
    startFolderState(session.startFolder).isGone
      ? { ...session, root: matchFiles(readTraces(session).files, session.startFolder, facts).root }
      : session,
  );
}

function foldersOf(sessions: readonly SessionFiles[]): LikelyFolder[] {
  const counts = new Map<string, number>();
  for (const { root, startFolder } of sessions)
    counts.set(root ?? startFolder, (counts.get(root ?? startFolder) ?? 0) + 1);
  return [...counts]
    .map(([folder, count]) => ({ folder, sessions: count }))
    .sort((a, b) => b.sessions - a.sessions || compareText(a.folder, b.folder));
}
