// The interface that hides the differences between the GitHub and Gitea APIs, and the schemas that they share.
import * as z from 'zod/mini';
import { listOfValid, optionalIfValid, optionalText } from '../util/lenient-schemas.ts';
import type { PullRequestInput } from './git-host.ts';
import type { ApiConventions, RestClient } from './rest-client.ts';
import type { PullRequestReview } from './sign-off.ts';

export const commitId = z.string().check(z.regex(/^[0-9a-f]{40,64}$/));
export const accountSchema = z.object({ login: z.string() });
const side = z.object({
  ref: z.string(),
  label: optionalText,
  sha: optionalIfValid(commitId),
  repo: optionalIfValid(z.object({ id: z.number() })),
});

export const pullSchema = z.object({
  number: z.int(),
  html_url: optionalText,
  state: z.string(),
  merged_at: optionalText,
  merge_commit_sha: optionalIfValid(commitId),
  user: optionalIfValid(accountSchema),
  labels: z.catch(listOfValid(z.object({ name: z.string() })), []),
  head: side,
  base: side,
});
export type ApiPullRequest = z.output<typeof pullSchema>;

export interface ApiAdapter extends ApiConventions {
  kind: 'github' | 'gitea';
  maxBodyCharacters: number;
  /** Maps the API's review states to verdicts. Any other state counts as a remark. */
  verdicts: Record<string, PullRequestReview['verdict']>;
  account(rest: RestClient): Promise<string>;
  /** Query parameters that list pull requests newest first, and only this branch's if the API can filter. */
  pullQuery(rest: RestClient, branch: string): Record<string, string>;
  branchOf(pull: ApiPullRequest): string;
  titleOf(proposal: PullRequestInput): string;
  create(
    rest: RestClient,
    fields: { head: string; base: string; title: string; body: string },
    isDraft: boolean,
  ): Promise<ApiPullRequest>;
  /** The name or id by which the API adds this label to a pull request. */
  labelKey(rest: RestClient, name: string): Promise<string | number>;
  /** The API's merge methods, best first, each with the field of the repository that allows it. */
  mergeMethods: Record<string, string>;
  merge(rest: RestClient, number: number, head: string, method: string): Promise<unknown>;
  tag(rest: RestClient, name: string, commit: string, message: string): Promise<unknown>;
}

export async function tokenOwner(rest: RestClient): Promise<string> {
  return (await rest.read(accountSchema, 'GET', '/user')).login;
}
