// What git knows of a repository's past. Each fact is asked for once, and only when it is needed.
import { tryGit } from '../../git/queries.ts';
import { once } from '../../util/once.ts';

/** Bounds the history that is read in a very large repository. */
const MAX_COMMITS = '--max-count=5000';
const MAX_HASHES = 200;
/** Branches that many repositories have, so that they prove nothing. */
const TRUNK =
  /^(?:HEAD|main|master|trunk|default|dev|develop|development|staging|prod|production|release|stable|next)$/;
/** How reflogs and the subjects of merges name a branch, which may have been deleted since. */
const BRANCH_MENTIONS = [
  /^checkout: moving from (\S+) to (\S+)/gm,
  /^merge (?:origin\/)?(\S+):/gm,
  /^Branch: renamed refs\/heads\/(\S+) to refs\/heads\/(\S+)/gm,
  /^Merge (?:remote-tracking )?branch '(?:origin\/)?([^']+)'/gm,
  /^Merge pull request #\d+ from [^/\s]+\/(\S+)/gm,
];

export interface RepositoryFacts {
  /** Whether git tracks this path, or once did. */
  hasFile(path: string): boolean;
  /** Whether this is, or was, a branch here. Never true of a trunk such as `main`. */
  hasBranch(name: string): boolean;
  hasAnyCommit(hashes: readonly string[]): boolean;
}

export function isTrunk(branch: string): boolean {
  return TRUNK.test(branch);
}

export function repositoryFacts(root: string): RepositoryFacts {
  const git = (...args: string[]): string => tryGit(root, args) ?? '';
  const log = (...args: string[]): string => git('log', '--all', '--no-show-signature', MAX_COMMITS, ...args);
  const files = once(() => {
    const listed = [git('ls-files', '-z'), log('--format=', '--name-only', '--no-renames', '-z')];
    return new Set(listed.flatMap((paths) => paths.split('\0')));
  });
  const branches = once(() => {
    const refs = git('for-each-ref', '--format=%(refname)', 'refs/heads', 'refs/remotes');
    const history = `${log('--walk-reflogs', '--format=%gs')}\n${log('--merges', '--format=%s')}`;
    const matches = [
      ...refs.matchAll(/^refs\/(?:heads|remotes\/[^/]+)\/(.+)/gm),
      ...BRANCH_MENTIONS.flatMap((pattern) => [...history.matchAll(pattern)]),
    ];
    return new Set(matches.flatMap((match) => match.slice(1)));
  });
  return {
    hasFile: (path) => files().has(path),
    hasBranch: (name) => !isTrunk(name) && branches().has(name),
    hasAnyCommit(hashes) {
      // Hashes are shortened, since a partial clone would fetch a whole one that it lacks.
      const commits = hashes.slice(0, MAX_HASHES).map((hash) => `${hash.slice(0, 12)}^{commit}`);
      return commits.length > 0 && git('rev-list', '--no-walk', '--ignore-missing', ...commits, '--') !== '';
    },
  };
}
