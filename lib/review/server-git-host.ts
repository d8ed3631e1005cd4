// A `GitHost` on a GitHub or Gitea server. Each method first looks for what an earlier attempt made.
import * as z from 'zod/mini';
import type { Project } from '../project/project.ts';
import { optionalIfValid, optionalText } from '../util/lenient-schemas.ts';
import { type ApiAdapter, type ApiPullRequest, accountSchema, pullSchema } from './api-adapter.ts';
import { type GitHost, GitHostError, type PullRequest, type PullRequestInput } from './git-host.ts';
import { branchMovedError, isNewTag, requiredHead, withRepoLock } from './local-git.ts';
import type { GitHostRemote } from './remote.ts';
import { ApiStatusError, type RestClient } from './rest-client.ts';
import { type PullRequestReview, whoSignedOff } from './sign-off.ts';

const MAX_TITLE_CHARACTERS = 255;
const CUT_NOTE = '\n\n(Cut to the length that this forge takes.)';

const reviewSchema = z.object({
  user: accountSchema,
  state: z.string(),
  body: optionalText,
  commit_id: optionalText,
  dismissed: optionalIfValid(z.boolean()),
  submitted_at: optionalText,
});

export class ServerGitHost implements GitHost {
  readonly kind: ApiAdapter['kind'];

  constructor(
    private readonly project: Project,
    private readonly adapter: ApiAdapter,
    private readonly rest: RestClient,
    private readonly remote: GitHostRemote,
    /** The base branch's name. Empty means the repository's default branch. */
    private baseName: string,
  ) {
    this.kind = adapter.kind;
  }

  account(): Promise<string> {
    return this.adapter.account(this.rest);
  }

  async base(): Promise<string> {
    return this.remote.fetch(await this.baseBranch());
  }

  propose(proposal: PullRequestInput): Promise<PullRequest> {
    const { branch, labels = [] } = proposal;
    return withRepoLock(this.project, async () => {
      const head = requiredHead(this.project, branch);
      const known = await this.find(branch);
      const finished = known?.state === 'open' ? undefined : known;
      if (finished?.head === head) return finished;
      await this.remote.push(branch, head, finished?.head);
      const apiPull = await this.openOrUpdate(proposal, finished ? undefined : known?.number);
      for (const name of labels) await this.addLabel(apiPull, name);
      // The server may not have seen the push yet, so the local head is returned.
      return { ...(await this.pullOf(apiPull, branch)), head };
    });
  }

  async find(branch: string): Promise<PullRequest | undefined> {
    const query = { state: 'all', ...this.adapter.pullQuery(this.rest, branch) };
    for await (const apiPull of this.rest.each(pullSchema, `${this.rest.repo}/pulls`, query)) {
      // Pull requests from forks are skipped, since anyone can open one from a branch of the same name.
      const isFromHere = apiPull.head.repo && apiPull.head.repo.id === apiPull.base.repo?.id;
      if (isFromHere && this.adapter.branchOf(apiPull) === branch) return this.pullOf(apiPull, branch);
    }
    return undefined;
  }

  async signedOffBy(pull: PullRequest, approvers: readonly string[]): Promise<string | undefined> {
    const { user } = await this.read(pull);
    const listed = await this.rest.all(reviewSchema, `${this.rest.repo}/pulls/${pull.number}/reviews`);
    // Reviews are sorted by when they were submitted. The API lists them by when they were started.
    const sentAt = ({ submitted_at }: (typeof listed)[number]): number => Date.parse(submitted_at ?? '') || 0;
    const reviews = listed
      .sort((a, b) => sentAt(a) - sentAt(b))
      .map((review): PullRequestReview => {
        const verdict = this.adapter.verdicts[review.state];
        return {
          reviewer: review.user.login,
          verdict: verdict && review.dismissed ? 'dismissed' : (verdict ?? 'remark'),
          body: review.body ?? '',
          commit: review.commit_id,
        };
      });
    return whoSignedOff(reviews, { head: pull.head, author: user?.login ?? '', approvers });
  }

  label(pull: PullRequest, name: string): Promise<void> {
    return withRepoLock(this.project, async () => this.addLabel(await this.read(pull), name));
  }

  close(pull: PullRequest, comment: string): Promise<void> {
    return withRepoLock(this.project, async () => {
      if ((await this.read(pull)).state !== 'open') return;
      const path = `${this.rest.repo}/issues/${pull.number}/comments`;
      const body = truncated(comment.trim(), this.adapter.maxBodyCharacters);
      const earlier = await this.rest.all(z.object({ body: z.string() }), path);
      if (body && !earlier.some((one) => one.body === body)) await this.rest.send('POST', path, { body });
      await this.rest.send('PATCH', `${this.rest.repo}/pulls/${pull.number}`, { state: 'closed' });
    });
  }

  merge(pull: PullRequest): Promise<string> {
    return withRepoLock(this.project, async () => {
      let apiPull = await this.read(pull);
      const { state, head } = await this.pullOf(apiPull, pull.branch);
      if (head !== pull.head) throw branchMovedError(pull.branch);
      if (state === 'open') {
        await this.adapter.merge(this.rest, apiPull.number, head);
        apiPull = await this.read(pull);
      }
      if (!apiPull.merged_at || !apiPull.merge_commit_sha) {
        throw new GitHostError(
          `Pull request ${apiPull.number} is ${apiPull.state} and was not merged. See why on the forge.`,
        );
      }
      await this.remote.fetch(apiPull.base.ref);
      return apiPull.merge_commit_sha;
    });
  }

  tag(name: string, commit: string, message: string): Promise<void> {
    return withRepoLock(this.project, async () => {
      const tagged = await this.remote.commitAt(`refs/tags/${name}`);
      if (isNewTag(name, commit, tagged)) await this.adapter.tag(this.rest, name, commit, message);
    });
  }

  private async baseBranch(): Promise<string> {
    const schema = z.object({ default_branch: z.string() });
    this.baseName ||= (await this.rest.read(schema, 'GET', this.rest.repo)).default_branch;
    return this.baseName;
  }

  private read({ number }: PullRequest): Promise<ApiPullRequest> {
    return this.rest.read(pullSchema, 'GET', `${this.rest.repo}/pulls/${number}`);
  }

  /** Updates the title and body of the pull request with this number, or opens one if there is no number. */
  private async openOrUpdate(proposal: PullRequestInput, number: number | null | undefined): Promise<ApiPullRequest> {
    const { branch, isDraft = false } = proposal;
    const text = {
      title: truncated(this.adapter.titleOf(proposal), MAX_TITLE_CHARACTERS, '...'),
      body: truncated(proposal.body, this.adapter.maxBodyCharacters),
    };
    if (number) return this.rest.read(pullSchema, 'PATCH', `${this.rest.repo}/pulls/${number}`, text);
    try {
      return await this.adapter.create(this.rest, { ...text, head: branch, base: await this.baseBranch() }, isDraft);
    } catch (error) {
      // Another machine may have just opened the same pull request, which is then updated.
      const existing =
        error instanceof ApiStatusError && [409, 422].includes(error.status) ? await this.find(branch) : undefined;
      if (existing?.state !== 'open') throw error;
      return this.openOrUpdate(proposal, existing.number);
    }
  }

  private async addLabel({ number, labels }: ApiPullRequest, name: string): Promise<void> {
    if (labels.some((label) => label.name === name)) return;
    const key = await this.adapter.labelKey(this.rest, name);
    await this.rest.send('POST', `${this.rest.repo}/issues/${number}/labels`, { labels: [key] });
  }

  private async pullOf(apiPull: ApiPullRequest, branch: string): Promise<PullRequest> {
    const { number, html_url: url = null } = apiPull;
    const state = apiPull.merged_at ? 'merged' : apiPull.state === 'open' ? 'open' : 'closed';
    // A merged or closed pull request's head is read from its ref, because Gitea reports the branch's newest commit.
    const last = state === 'open' ? undefined : await this.remote.commitAt(`refs/pull/${number}/head`);
    return { branch, number, url, state, head: last ?? apiPull.head.sha ?? '' };
  }
}

/** Shortens text to the limit, at a line end if possible. Half a code span would let untrusted text act as markup. */
function truncated(text: string, limit: number, note = CUT_NOTE): string {
  if (text.length <= limit) return text;
  const start = text.slice(0, limit - note.length);
  const lineEnd = start.lastIndexOf('\n');
  return (lineEnd > 0 ? start.slice(0, lineEnd) : start.replace(/[\ud800-\udbff]$/, '')) + note;
}
