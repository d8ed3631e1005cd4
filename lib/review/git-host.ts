// The interface to a git host, where changes are reviewed: GitHub, Forgejo or Gitea, or plain local git.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Config } from '../project/config/schema.ts';
import { UserError } from '../util/errors.ts';

export type GitHostSettings = Config['forge'];

export const SIGN_OFF_PHRASE = 'auto-skill: APPROVE';

export interface PullRequest {
  branch: string;
  /** The pull request's number. Null under plain git. */
  number: number | null;
  url: string | null;
  state: 'open' | 'merged' | 'closed';
  /** The pull request's latest commit. */
  head: string;
}

export interface PullRequestInput {
  /** A branch of the local repository. */
  branch: string;
  title: string;
  /** Markdown, with any untrusted text already in code spans. It is cut to the git host's length limit. */
  body: string;
  labels?: readonly string[];
  isDraft?: boolean;
}

/** Git or the git host failed or refused. The message names the cause, and never holds a token. */
export class GitHostError extends UserError {}

/** Runs `work` up to `tries` times, a second apart, for as long as it fails because the git host is not ready. */
export function retrying<T>(
  tries: number,
  isNotReady: (error: unknown) => boolean,
  work: () => Promise<T>,
): Promise<T> {
  return work().catch(async (error: unknown) => {
    if (tries <= 1 || !isNotReady(error)) throw error;
    await sleep(1000);
    return retrying(tries - 1, isNotReady, work);
  });
}

/** Every method is safe to repeat after a kill: it finds what the first call made, and makes no duplicate. */
export interface GitHost {
  readonly kind: 'github' | 'gitea' | 'git';
  /** The account that opens our pull requests. Undefined under plain git. */
  account(): Promise<string | undefined>;
  /** Fetches the base branch, and gives the commit that new branches start from. */
  base(): Promise<string>;
  /**
   * Pushes the branch, and opens or updates its pull request. If this commit's pull request was already merged or
   * closed, that one is returned.
   */
  propose(proposal: PullRequestInput): Promise<PullRequest>;
  /** Finds the branch's latest pull request in any state, even if the branch was deleted. */
  find(branch: string): Promise<PullRequest | undefined>;
  /** Finds an approver whose latest review approves `pull.head` with `SIGN_OFF_PHRASE`. None under plain git. */
  signedOffBy(pull: PullRequest, approvers: readonly string[]): Promise<string | undefined>;
  label(pull: PullRequest, name: string): Promise<void>;
  close(pull: PullRequest, comment: string): Promise<void>;
  /** Merges `pull.head` and no later commit. Gives the commit on the base branch. */
  merge(pull: PullRequest): Promise<string>;
  tag(name: string, commit: string, message: string): Promise<void>;
}
