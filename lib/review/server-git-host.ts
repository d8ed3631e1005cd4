// A `GitHost` on a GitHub or Gitea server. Each method first looks for what an earlier attempt made.
import * as z from 'zod/mini';
import type { Project } from '../project/project.ts';
import { optionalIfValid, optionalText } from '../util/lenient-schemas.ts';
import { type ApiAdapter, type ApiPullRequest, accountSchema, pullSchema } from './api-adapter.ts';
import { type GitHost, GitHostError, type PullRequest, type PullRequestInput } from './git-host.ts';
import { branchMovedError, isNewTag, requiredHead, withRepoLock } from './local-git.ts';
import { mergeAsAllowed } from './merge-method.ts';
import type { GitHostRemote } from './remote.ts';
import { ApiStatusError, type RestClient } from './rest-client.ts';
import { type PullRequestReview, whoSignedOff } from './sign-off.ts';

const MAX_TITLE_CHARACTERS = 255;
const CUT_NOTE = '\n\n(Cut to the length that this git host takes.)';

const reviewSchema = z.object({
  user: accountSchema,
  state: z.string(),
  body: optionalText,
  commit_id: optionalText,
  dismissed: optionalIfValid(z.boolean()),
  submitted_at: optionalText,
});

/** An empty `baseName` stands for the repository's default branch. */
export function serverGitHost(
  project: Project,
  adapter: ApiAdapter,
  rest: RestClient,
  remote: GitHostRemote,
  baseName: string,
): GitHost {
  const pulls = `${rest.repo}/pulls`;
  const read = ({ number }: PullRequest): Promise<ApiPullRequest> => rest.read(pullSchema, 'GET', `${pulls}/${number}`);

  async function baseBranch(): Promise<string> {
    baseName ||= (await rest.read(z.object({ default_branch: z.string() }), 'GET', rest.repo)).default_branch;
    return baseName;
  }

  async function pullOf(apiPull: ApiPullRequest, branch: string): Promise<PullRequest> {
    const { number, html_url: url = null } = apiPull;
    const state = apiPull.merged_at ? 'merged' : apiPull.state === 'open' ? 'open' : 'closed';
    // A merged or closed pull request's head is read from its ref, because Gitea reports the branch's newest commit.
    const last = state === 'open' ? undefined : await remote.commitAt(`refs/pull/${number}/head`);
    return { branch, number, url, state, head: last ?? apiPull.head.sha ?? '' };
  }

  async function find(branch: string): Promise<PullRequest | undefined> {
    for await (const apiPull of rest.each(pullSchema, pulls, { state: 'all', ...adapter.pullQuery(rest, branch) })) {
      // Pull requests from forks are skipped, since anyone can open one from a branch of the same name.
      const isFromHere = apiPull.head.repo && apiPull.head.repo.id === apiPull.base.repo?.id;
      if (isFromHere && adapter.branchOf(apiPull) === branch) return pullOf(apiPull, branch);
    }
    return undefined;
  }

  /** Updates the title and body of the pull request with this number, or opens one if there is no number. */
  async function openOrUpdate(proposal: PullRequestInput, number: number | null | undefined): Promise<ApiPullRequest> {
    const { branch, isDraft = false } = proposal;
    const text = {
      title: truncated(adapter.titleOf(proposal), MAX_TITLE_CHARACTERS, '...'),
      body: truncated(proposal.body, adapter.maxBodyCharacters),
    };
    if (number) return rest.read(pullSchema, 'PATCH', `${pulls}/${number}`, text);
    try {
      return await adapter.create(rest, { ...text, head: branch, base: await baseBranch() }, isDraft);
    } catch (error) {
      // Another machine may have just opened the same pull request, which is then updated.
      const isConflict = error instanceof ApiStatusError && [409, 422].includes(error.status);
      const existing = isConflict ? await find(branch) : undefined;
      if (existing?.state !== 'open') throw error;
      return openOrUpdate(proposal, existing.number);
    }
  }

  async function addLabel({ number, labels }: ApiPullRequest, name: string): Promise<void> {
    if (labels.some((label) => label.name === name)) return;
    await rest.send('POST', `${rest.repo}/issues/${number}/labels`, { labels: [await adapter.labelKey(rest, name)] });
  }

  return {
    kind: adapter.kind,
    account: () => adapter.account(rest),
    base: async () => remote.fetch(await baseBranch()),
    find,
    label: (pull, name) => withRepoLock(project, async () => addLabel(await read(pull), name)),

    propose: (proposal) =>
      withRepoLock(project, async () => {
        const { branch, labels = [] } = proposal;
        const head = requiredHead(project, branch);
        const known = await find(branch);
        const finished = known?.state === 'open' ? undefined : known;
        if (finished?.head === head) return finished;
        await remote.push(branch, head, finished?.head);
        const apiPull = await openOrUpdate(proposal, finished ? undefined : known?.number);
        for (const name of labels) await addLabel(apiPull, name);
        // The server may not have seen the push yet, so the local head is returned.
        return { ...(await pullOf(apiPull, branch)), head };
      }),

    async signedOffBy(pull, approvers) {
      const { user } = await read(pull);
      const listed = await rest.all(reviewSchema, `${pulls}/${pull.number}/reviews`);
      // Reviews are sorted by when they were submitted. The API lists them by when they were started.
      const sentAt = ({ submitted_at }: (typeof listed)[number]): number => Date.parse(submitted_at ?? '') || 0;
      listed.sort((a, b) => sentAt(a) - sentAt(b));
      const reviews = listed.map(({ user, state, dismissed, body = '', commit_id: commit }): PullRequestReview => {
        const given = adapter.verdicts[state];
        return { reviewer: user.login, verdict: given && dismissed ? 'dismissed' : (given ?? 'remark'), body, commit };
      });
      return whoSignedOff(reviews, { head: pull.head, author: user?.login ?? '', approvers });
    },

    close: (pull, comment) =>
      withRepoLock(project, async () => {
        if ((await read(pull)).state !== 'open') return;
        const path = `${rest.repo}/issues/${pull.number}/comments`;
        const body = truncated(comment.trim(), adapter.maxBodyCharacters);
        const earlier = await rest.all(z.object({ body: z.string() }), path);
        if (body && !earlier.some((one) => one.body === body)) await rest.send('POST', path, { body });
        await rest.send('PATCH', `${pulls}/${pull.number}`, { state: 'closed' });
      }),

    merge: (pull) =>
      withRepoLock(project, async () => {
        const before = await read(pull);
        const { state, head } = await pullOf(before, pull.branch);
        if (head !== pull.head) throw branchMovedError(pull.branch);
        if (state === 'open') await mergeAsAllowed(adapter, rest, before.number, head);
        const after = state === 'open' ? await read(pull) : before;
        if (!after.merged_at || !after.merge_commit_sha)
          throw new GitHostError(
            `Pull request ${after.number} is ${after.state} and was not merged. See why on the git host.`,
          );
        await remote.fetch(after.base.ref);
        return after.merge_commit_sha;
      }),

    tag: (name, commit, message) =>
      withRepoLock(project, async () => {
        const tagged = await remote.commitAt(`refs/tags/${name}`);
        if (isNewTag(name, commit, tagged)) await adapter.tag(rest, name, commit, message);
      }),
  };
}

/** Shortens text to the limit, at a line end if possible. Half a code span would let untrusted text act as markup. */
function truncated(text: string, limit: number, note = CUT_NOTE): string {
  if (text.length <= limit) return text;
  const start = text.slice(0, limit - note.length);
  const lineEnd = start.lastIndexOf('\n');
  return (lineEnd > 0 ? start.slice(0, lineEnd) : start.replace(/[\ud800-\udbff]$/, '')) + note;
}
