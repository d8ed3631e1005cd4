// A repository on a hosted forge, as its people see it. Gitea and our GitHub stand-in share these calls.
import { SIGN_OFF_PHRASE } from '../../lib/review/git-host.ts';

export const USERS = ['bot', 'reviewer', 'stranger'];

export async function callApi(url, token, method, json = undefined) {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  const response = await fetch(url, { method, headers, body: json && JSON.stringify(json) });
  const text = await response.text();
  if (!response.ok) throw new Error(`${method} ${url}: ${response.status} ${text}`);
  return text ? JSON.parse(text) : undefined;
}

/** Gives the sandbox the remote, the settings and bot's token. The settings are committed, with all else that waits. */
export function connect(box, { kind, url, tokens }) {
  box.git('remote', 'add', 'origin', url);
  box.write('.atlas/config.yaml', `${box.read('.atlas/config.yaml') || 'version: 1\n'}forge:\n  kind: ${kind}\n`);
  box.commit();
  box.env.ATLAS_FORGE_TOKEN = tokens.bot;
}

/** `repo` is the repository's API address. `events` has the forge's words for approve, reject and comment. */
export function siteAt({ repo, url, tokens, events, dismissal }) {
  const api = (method, path, json = undefined, user = 'bot') => callApi(repo + path, tokens[user], method, json);
  async function list(path) {
    const items = [];
    for (let page = 1; ; page++) {
      const more = await api('GET', `${path}${path.includes('?') ? '&' : '?'}limit=50&per_page=50&page=${page}`);
      items.push(...more);
      if (more.length < 50) return items;
    }
  }
  const names = async (path) => (await list(path)).map(({ name }) => name).sort();
  return {
    url,
    tokens,
    api,
    /** Oldest first, as the forge gives them, but with labels by name. */
    pulls: async () =>
      (await list('/pulls?state=all'))
        .map((pull) => ({ ...pull, labels: pull.labels.map(({ name }) => name) }))
        .sort((a, b) => a.number - b.number),
    tags: () => names('/tags'),
    branches: () => names('/branches'),
    labels: () => names('/labels'),
    comments: async (number) => (await api('GET', `/issues/${number}/comments`)).map(({ body }) => body),
    /** With no options, a sign-off. `verdict` is approve, reject or comment. */
    async review(number, { as = 'reviewer', verdict = 'approve', body = SIGN_OFF_PHRASE, commit = undefined } = {}) {
      const commit_id = commit ?? (await api('GET', `/pulls/${number}`)).head.sha;
      return api('POST', `/pulls/${number}/reviews`, { event: events[verdict], body, commit_id }, as);
    },
    dismiss: (number, review) => api(dismissal, `/pulls/${number}/reviews/${review.id}/dismissals`, { message: 'No.' }),
  };
}
