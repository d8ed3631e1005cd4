// The API adapter for GitHub.
import * as z from 'zod/mini';
import { type ApiAdapter, commitId, pullSchema, tokenOwner } from './api-adapter.ts';
import { ApiStatusError } from './rest-client.ts';

const apiSays = (error: unknown, words: RegExp): boolean =>
  error instanceof ApiStatusError && words.test(error.message);

export const githubAdapter: ApiAdapter = {
  kind: 'github',
  headers: { accept: 'application/vnd.github+json', 'x-github-api-version': '2022-11-28' },
  pageSize: { per_page: '100' },
  maxBodyCharacters: 65_536,
  verdicts: { APPROVED: 'approved', CHANGES_REQUESTED: 'changes-requested', DISMISSED: 'dismissed' },

  limitSeconds({ headers }, message) {
    const reset = Number(headers.get('x-ratelimit-reset'));
    if (headers.get('x-ratelimit-remaining') === '0' && reset) return Math.max(0, reset - Date.now() / 1000);
    return /rate limit/i.test(message) ? 60 : undefined;
  },

  account: (rest) =>
    tokenOwner(rest).catch((error: unknown) => {
      // A GitHub Actions token belongs to no user, so GitHub refuses it `/user`.
      if (apiSays(error, /accessible by integration/)) return 'github-actions[bot]';
      throw error;
    }),

  pullQuery: (rest, branch) => ({ head: `${rest.address.owner}:${branch}`, sort: 'created', direction: 'desc' }),
  branchOf: (pull) => pull.head.ref,
  titleOf: ({ title }) => title,

  create(rest, fields, draft) {
    const open = (more: object) => rest.read(pullSchema, 'POST', `${rest.repo}/pulls`, { ...fields, ...more });
    return open({ draft }).catch((error: unknown) => {
      // Some GitHub plans allow no drafts in private repositories, so an ordinary pull request is opened.
      if (draft && apiSays(error, /draft pull requests are not supported/i)) return open({});
      throw error;
    });
  },

  labelKey: async (_, name) => name,
  mergeMethods: { merge: 'allow_merge_commit', squash: 'allow_squash_merge', rebase: 'allow_rebase_merge' },
  merge: (rest, number, sha, method) =>
    rest.send('PUT', `${rest.repo}/pulls/${number}/merge`, { merge_method: method, sha }),

  async tag(rest, tag, object, message) {
    const fields = { tag, message, object, type: 'commit' };
    const { sha } = await rest.read(z.object({ sha: commitId }), 'POST', `${rest.repo}/git/tags`, fields);
    await rest.send('POST', `${rest.repo}/git/refs`, { ref: `refs/tags/${tag}`, sha });
  },
};
