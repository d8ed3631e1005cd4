// Where a change is reviewed: GitHub, Forgejo or Gitea, or the repository itself.

import type { Config } from '../project/config/schema.ts';
import { UserError } from '../util/errors.ts';

export type ForgeSettings = Config['forge'];

export const SIGN_OFF_PHRASE = 'auto-skill: APPROVE';

export interface Pull {
  branch: string;
  /** Null under plain git. */
  number: number | null;
  url: string | null;
  state: 'open' | 'merged' | 'closed';
  /** The commit that it stands at. */
  head: string;
}

export interface Proposal {
  /** A branch of the local repository. */
  branch: string;
  title: string;
  /** Markdown, with captured text already in code spans. It is cut to what the forge takes. */
  body: string;
  labels?: readonly string[];
  isDraft?: boolean;
}

/** The forge could not be reached, or refused. Its message names the cause and holds no token. */
export class ForgeError extends UserError {}

/** Every call can be repeated after a kill: it finds what the first one made, and makes no second. */
export interface Forge {
  readonly kind: 'github' | 'gitea' | 'git';
  /** The account that opens our pull requests. Undefined under plain git. */
  account(): Promise<string | undefined>;
  /** Fetches the base branch, and gives the commit that new branches start from. */
  base(): Promise<string>;
  /**
   * Pushes the branch and opens its pull request, or brings the open one up to date. For a commit whose pull request
   * was merged or closed, it gives that one.
   */
  propose(proposal: Proposal): Promise<Pull>;
  /** The latest for this branch, in any state, even once the branch is gone. */
  find(branch: string): Promise<Pull | undefined>;
  /** The approver whose standing review of `pull.head` holds the phrase. Nobody under plain git. */
  signedOffBy(pull: Pull, approvers: readonly string[]): Promise<string | undefined>;
  label(pull: Pull, name: string): Promise<void>;
  close(pull: Pull, comment: string): Promise<void>;
  /** Merges `pull.head` and no later commit. Gives the commit on the base branch. */
  merge(pull: Pull): Promise<string>;
  tag(name: string, commit: string, message: string): Promise<void>;
}
