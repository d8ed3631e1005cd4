import * as z from 'zod/mini';
import { type ApiAdapter, pullSchema, tokenOwner } from './api-adapter.ts';
import { retrying } from './git-host.ts';
import { ApiStatusError } from './rest-client.ts';

const MERGE_ATTEMPTS = 20;
const labelSchema = z.object({ id: z.int(), name: z.string() });

/** Whether Gitea refused a merge because it is still checking the last push for conflicts. */
function isChecking(error: unknown): boolean {
  return error instanceof ApiStatusError && error.status === 405 && /try again later/i.test(error.message);
}

export const giteaAdapter: ApiAdapter = {
  kind: 'gitea',
  headers: { accept: 'application/json' },
  pageSize: { limit: '50' },
  maxBodyCharacters: 1_000_000,
  verdicts: { APPROVED: 'approved', REQUEST_CHANGES: 'changes-requested' },
  account: tokenOwner,
  pullQuery: () => ({}),
  // After the branch is deleted, only `head.label` still holds its name.
  branchOf: ({ head }) => head.label ?? head.ref,
  // Gitea ignores the `draft` field, and marks a draft by its title.
  titleOf: ({ title, isDraft }) => (isDraft ? `WIP: ${title}` : title),
  create: (rest, fields) => rest.read(pullSchema, 'POST', `${rest.repo}/pulls`, fields),

  // Finds or creates the label. Gitea ignores unknown labels, and lets two labels have the same name.
  async labelKey(rest, name) {
    const path = `${rest.repo}/labels`;
    const known = (await rest.all(labelSchema, path)).find((label) => label.name === name);
    return (known ?? (await rest.read(labelSchema, 'POST', path, { name, color: '#5b6ee1' }))).id;
  },

  mergeMethods: {
    merge: 'allow_merge_commits',
    squash: 'allow_squash_merge',
    rebase: 'allow_rebase',
    'rebase-merge': 'allow_rebase_explicit',
    'fast-forward-only': 'allow_fast_forward_only_merge',
  },

  merge(rest, number, head, method) {
    const fields = { Do: method, head_commit_id: head };
    return retrying(MERGE_ATTEMPTS, isChecking, () => rest.send('POST', `${rest.repo}/pulls/${number}/merge`, fields));
  },

  tag: (rest, name, target, message) => rest.send('POST', `${rest.repo}/tags`, { tag_name: name, target, message }),
};
