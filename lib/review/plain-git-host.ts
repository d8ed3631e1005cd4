// A `GitHost` with no server. A pull request is a local branch, with its text and state in the private folder.
import * as z from 'zod/mini';
import { preparePrivateFiles } from '../project/private-files/keep-out-of-git.ts';
import type { Project } from '../project/project.ts';
import { readCache, writeCache } from '../storage/files.ts';
import { shortHash } from '../util/hash.ts';
import { type GitHost, GitHostError, type GitHostSettings, type PullRequest } from './git-host.ts';
import {
  askGit,
  branchHead,
  branchMovedError,
  commitAt,
  gitOrThrow,
  identityVariables,
  isNewTag,
  OUR_BRANCH,
  requiredHead,
  withRepoLock,
} from './local-git.ts';
import { findMergeCommit, mergeLocally } from './local-merge.ts';

const recordSchema = z.object({
  v: z.literal(1),
  branch: z.string(),
  title: z.string(),
  body: z.string(),
  labels: z.array(z.string()),
  isDraft: z.boolean(),
  state: z.enum(['open', 'merged', 'closed']),
  head: z.string().check(z.regex(/^[0-9a-f]+$/)),
  comment: z.optional(z.string()),
});
type PullRecord = z.output<typeof recordSchema>;

const fileOf = (project: Project, branch: string): string => project.local('pulls', `${shortHash(branch)}.json`);

function pullOf({ branch, state, head }: PullRecord): PullRequest {
  return { branch, number: null, url: null, state, head };
}

function defaultBranch(project: Project, remote: string): string {
  const ask = (...args: string[]): string | undefined => askGit(project.checkout.mainRoot, args);
  const prefix = `refs/remotes/${remote}/`;
  const names = [
    ask('symbolic-ref', '-q', `${prefix}HEAD`)?.slice(prefix.length),
    'main',
    'master',
    ask('config', 'init.defaultBranch'),
    'trunk',
    'develop',
  ];
  const found = names.find((name) => name && branchHead(project, name));
  if (found) return found;
  // Falls back on the only branch that is not ours. The checked-out branch is no guide: it may be the one under review.
  const all = ask('for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads')?.match(/.+/g) ?? [];
  const [only, another] = all.filter((name) => !OUR_BRANCH.test(name));
  if (!only) throw new GitHostError('This repository has no default branch. Make a first commit, or set forge.base.');
  if (another) throw new GitHostError('It is not clear which branch is the default one. Set forge.base.');
  return only;
}

export function plainGitHost(project: Project, settings: GitHostSettings): GitHost {
  const baseBranch = (): string => settings.base || defaultBranch(project, settings.remote);

  function save(record: PullRecord): PullRecord {
    preparePrivateFiles(project);
    writeCache(fileOf(project, record.branch), record);
    return record;
  }

  /** The pull request's record, updated from git, since the user may have moved, merged or deleted the branch. */
  function current(branch: string): PullRecord | undefined {
    const record = recordSchema.safeParse(readCache(fileOf(project, branch))).data;
    if (record?.state !== 'open') return record;
    const tip = branchHead(project, branch);
    const head = tip ?? record.head;
    if (findMergeCommit(project, head, baseBranch())) return { ...record, head, state: 'merged' };
    return { ...record, head, state: tip ? 'open' : 'closed' };
  }

  function withRecord<T>({ branch }: PullRequest, work: (record: PullRecord) => T | Promise<T>): Promise<T> {
    return withRepoLock(project, () => {
      const record = current(branch);
      if (!record) throw new GitHostError(`${branch} has not been proposed in this clone. Propose it first.`);
      return work(record);
    });
  }

  return {
    kind: 'git',
    account: async () => undefined,
    signedOffBy: async () => undefined,
    base: async () => requiredHead(project, baseBranch()),

    propose: ({ branch, title, body, labels = [], isDraft = false }) =>
      withRepoLock(project, () => {
        const head = requiredHead(project, branch);
        const known = current(branch);
        if (known && known.state !== 'open' && known.head === head) return pullOf(known);
        const all = [...new Set([...(known?.state === 'open' ? known.labels : []), ...labels])];
        return pullOf(save({ v: 1, branch, title, body, labels: all, isDraft, state: 'open', head }));
      }),

    async find(branch) {
      const record = current(branch);
      return record && pullOf(record);
    },

    label: (pull, name) =>
      withRecord(pull, (record) => {
        save({ ...record, labels: [...new Set([...record.labels, name])] });
      }),

    close: (pull, comment) =>
      withRecord(pull, (record) => {
        if (record.state === 'open') save({ ...record, state: 'closed', comment });
      }),

    merge: (pull) =>
      withRecord(pull, async (record) => {
        if (record.head !== pull.head) throw branchMovedError(pull.branch);
        if (record.state === 'closed') throw new GitHostError(`${pull.branch} was closed. Propose a new commit.`);
        const base = baseBranch();
        const commit =
          findMergeCommit(project, pull.head, base) ?? (await mergeLocally(project, pull, base, record.title));
        save({ ...record, state: 'merged' });
        return commit;
      }),

    tag: (name, commit, message) =>
      withRepoLock(project, () => {
        if (!isNewTag(name, commit, commitAt(project, `refs/tags/${name}`))) return;
        gitOrThrow(
          project.checkout.root,
          ['tag', '-a', '--no-sign', '-m', message, '--', name, commit],
          identityVariables(project),
        );
      }),
  };
}
