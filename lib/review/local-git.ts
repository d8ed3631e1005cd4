// Runs git in a local repository, with its hooks off, and throws errors that say why git failed.

import { join } from 'node:path';
import { gitEnvironment } from '../git/environment.ts';
import { type GitResult, runGitSync, SLOW_GIT_MS, WITHOUT_HOOKS } from '../git/run-git.ts';
import type { Project } from '../project/project.ts';
import { withLock } from '../storage/lock.ts';
import { UserError } from '../util/errors.ts';
import { toStorableText } from '../util/redact.ts';
import { GitHostError } from './git-host.ts';

export const OUR_BRANCH = /^(?:draft|train|graduate)\//;
const FALLBACK_IDENTITY = { NAME: 'spiral-atlas', EMAIL: 'spiral-atlas@localhost' };

function run(folder: string, args: readonly string[], env: NodeJS.ProcessEnv = {}): GitResult {
  return runGitSync([...WITHOUT_HOOKS, ...args], {
    cwd: folder,
    env: { ...gitEnvironment(), ...env },
    timeoutMs: SLOW_GIT_MS,
  });
}

export function gitOrThrow(folder: string, args: readonly string[], env?: NodeJS.ProcessEnv): string {
  const { status, stdout, stderr } = run(folder, args, env);
  if (status === 0) return stdout.toString().replace(/\n$/, '');
  throw new GitHostError(`git ${args[0]} failed: ${toStorableText(stderr || stdout.toString(), 600)}`);
}

/** Runs git and returns its output, or undefined if git exits with an error. */
export function askGit(folder: string, args: readonly string[]): string | undefined {
  const { status, stdout } = run(folder, args);
  return status === 0 ? stdout.toString().trim() : undefined;
}

export function gitFolderOf({ checkout }: Project): string {
  if (checkout.git) return checkout.git.commonFolder;
  throw new UserError(`${checkout.root} is not a git repository. Run git init there, and commit.`);
}

/** Runs `work` under a lock on the repository, so that two processes cannot both create the same branch or tag. */
export function withRepoLock<T>(project: Project, work: () => T | Promise<T>): Promise<T> {
  return withLock(join(gitFolderOf(project), 'atlas-forge'), SLOW_GIT_MS, work);
}

export function commitAt(project: Project, revision: string): string | undefined {
  return askGit(project.checkout.root, ['rev-parse', '-q', '--verify', '--end-of-options', `${revision}^{commit}`]);
}

export function branchHead(project: Project, branch: string): string | undefined {
  return commitAt(project, `refs/heads/${branch}`);
}

export function requiredHead(project: Project, branch: string): string {
  const head = branchHead(project, branch);
  if (!head) throw new GitHostError(`This repository has no branch ${branch} with a commit on it. Create it first.`);
  return head;
}

export function isAncestor(project: Project, older: string, newer: string): boolean {
  return askGit(project.checkout.root, ['merge-base', '--is-ancestor', older, newer]) !== undefined;
}

/** The root of the worktree that has this branch checked out. */
export function worktreeWithBranch(project: Project, branch: string): string | undefined {
  const entries = gitOrThrow(project.checkout.root, ['worktree', 'list', '--porcelain']).split('\n\n');
  const entry = entries.find((one) => one.split('\n').includes(`branch refs/heads/${branch}`));
  return entry && !/^prunable/m.test(entry) ? /^worktree (.+)/.exec(entry)?.[1] : undefined;
}

/** The variables that name a commit's or tag's author: the user, or spiral-atlas if git has no identity set. */
export function identityVariables(project: Project, now?: Date): NodeJS.ProcessEnv {
  const entries = ['AUTHOR', 'COMMITTER'].flatMap((role) => {
    const known = askGit(project.checkout.root, ['-c', 'user.useConfigOnly=true', 'var', `GIT_${role}_IDENT`]);
    const [, NAME, EMAIL] = /^(.+) <(.*)>/.exec(known ?? '') ?? [];
    const date = now && { DATE: `@${Math.floor(now.getTime() / 1000)} +0000` };
    const fields = { ...(NAME ? { NAME, EMAIL } : FALLBACK_IDENTITY), ...date };
    return Object.entries(fields).map(([field, value]) => [`GIT_${role}_${field}`, value]);
  });
  return Object.fromEntries(entries);
}

/** Whether the tag still has to be created. Throws if it exists (`tagged`) and points to another commit. */
export function isNewTag(name: string, commit: string, tagged: string | undefined): boolean {
  if (tagged && tagged !== commit) {
    throw new GitHostError(`The tag ${name} already names another commit. Delete that tag, or use another name.`);
  }
  return !tagged;
}

export function branchMovedError(branch: string): GitHostError {
  return new GitHostError(`${branch} has moved since it was reviewed, so it was not merged. Review its new commit.`);
}
