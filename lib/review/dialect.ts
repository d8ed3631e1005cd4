// The interface that hides the differences between the GitHub and Gitea APIs, and the schemas that they share.
import * as z from 'zod/mini';
import { listOf, maybe, maybeText } from '../util/lenient.ts';
import type { Proposal } from './forge.ts';
import type { Manners, Rest } from './rest.ts';
import type { Review } from './sign-off.ts';

export const commitId = z.string().check(z.regex(/^[0-9a-f]{40,64}$/));
export const accountSchema = z.object({ login: z.string() });
const side = z.object({
  ref: z.string(),
  label: maybeText,
  sha: maybe(commitId),
  repo: maybe(z.object({ id: z.number() })),
});

export const pullSchema = z.object({
  number: z.int(),
  html_url: maybeText,
  state: z.string(),
  merged_at: maybeText,
  merge_commit_sha: maybe(commitId),
  user: maybe(accountSchema),
  labels: z.catch(listOf(z.object({ name: z.string() })), []),
  head: side,
  base: side,
});
export type HostedPull = z.output<typeof pullSchema>;

export interface Dialect extends Manners {
  kind: 'github' | 'gitea';
  maxBodyCharacters: number;
  /** Maps the API's review states to verdicts. Any other state counts as a remark. */
  verdicts: Record<string, Review['verdict']>;
  account(rest: Rest): Promise<string>;
  /** Query parameters that list pull requests newest first, and only this branch's if the API can filter. */
  pullQuery(rest: Rest, branch: string): Record<string, string>;
  branchOf(pull: HostedPull): string;
  titleOf(proposal: Proposal): string;
  create(
    rest: Rest,
    fields: { head: string; base: string; title: string; body: string },
    isDraft: boolean,
  ): Promise<HostedPull>;
  /** The name or id by which the API adds this label to a pull request. */
  labelKey(rest: Rest, name: string): Promise<string | number>;
  merge(rest: Rest, number: number, head: string): Promise<void>;
  tag(rest: Rest, name: string, commit: string, message: string): Promise<void>;
}

export async function tokenOwner(rest: Rest): Promise<string> {
  return (await rest.read(accountSchema, 'GET', '/user')).login;
}
