// GitHub's documented REST API on loopback, over a real bare repository that `git http-backend` serves.
import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { connect, siteAt, USERS } from './git-host-site.ts';
import { loopback } from './loopback.ts';

const REPO = '/api/v3/repos/bot/project';
const STATES = { APPROVE: 'APPROVED', REQUEST_CHANGES: 'CHANGES_REQUESTED', COMMENT: 'COMMENTED' };
const EVENTS = { approve: 'APPROVE', reject: 'REQUEST_CHANGES', comment: 'COMMENT' };

const MERGE_METHODS = {
  merge: ['allow_merge_commit', 'Merge commits'],
  squash: ['allow_squash_merge', 'Squash merges'],
  rebase: ['allow_rebase_merge', 'Rebase merges'],
};

const refusal = (status, message, headers = {}) => ({ status, headers, json: { message } });
const invalid = (message) => ({ status: 422, json: { message: 'Validation Failed', errors: [{ message }] } });
const created = (json) => ({ status: 201, json });
const tooLong = ({ body }) => body?.length > 65_536 && invalid('body is too long (maximum is 65536 characters)');

export const LIMITS = {
  secondary: (seconds) => refusal(403, 'You have exceeded a secondary rate limit', { 'retry-after': `${seconds}` }),
  primary: (reset) =>
    refusal(403, 'API rate limit exceeded', { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': `${reset}` }),
  bare: () => refusal(429, 'Too Many Requests'),
};

function paged(items, { path, query, headers }) {
  const size = Math.min(Number(query.per_page ?? 30), 100);
  const page = Number(query.page ?? 1);
  const next = `<http://${headers.host}${path}?${new URLSearchParams({ ...query, page: page + 1 })}>; rel="next"`;
  return {
    json: items.slice((page - 1) * size, page * size),
    headers: page * size < items.length ? { link: next } : {},
  };
}

function serveGit(box, { method, path, query, headers, body }) {
  const env = {
    ...box.env,
    GIT_PROJECT_ROOT: join(box.base, 'github'),
    GIT_HTTP_EXPORT_ALL: '1',
    REMOTE_USER: 'bot',
    REQUEST_METHOD: method,
    PATH_INFO: path,
    QUERY_STRING: `${new URLSearchParams(query)}`,
    CONTENT_TYPE: headers['content-type'],
    HTTP_CONTENT_ENCODING: headers['content-encoding'],
    HTTP_GIT_PROTOCOL: headers['git-protocol'],
  };
  const { stdout } = spawnSync('git', ['http-backend'], { env, input: body, maxBuffer: 2 ** 28 });
  const end = stdout.indexOf('\r\n\r\n');
  const lines = stdout.subarray(0, end).toString().split('\r\n');
  const { Status = '200', ...sent } = Object.fromEntries(lines.map((line) => line.split(': ')));
  return { status: Number.parseInt(Status, 10), headers: sent, body: stdout.subarray(end + 4) };
}

/** Handlers by method and path below the repository. `N` stands for a number. */
function routesOver(git, pulls) {
  const labels = new Set();
  const settings = {
    default_branch: 'main',
    allow_merge_commit: true,
    allow_squash_merge: true,
    allow_rebase_merge: true,
  };
  const tipOf = (ref) => git(['for-each-ref', '--format=%(objectname)', ref]);
  const named = (names) => [...names].map((name) => ({ name }));
  const refsBelow = (prefix) => named(git(['for-each-ref', '--format=%(refname:lstrip=2)', prefix]).match(/.+/g) ?? []);
  function shown(pull) {
    if (pull.state === 'open' && pull.head.repo.id === 1) {
      pull.head.sha = tipOf(`refs/heads/${pull.head.ref}`) || pull.head.sha;
      git(['update-ref', `refs/pull/${pull.number}/head`, pull.head.sha]);
    }
    const { reviews, comments, ...fields } = pull;
    return { ...fields, labels: named(pull.labels) };
  }
  return {
    'GET ': () => ({ json: settings }),
    'PATCH ': ({ json }) => ({ json: Object.assign(settings, json) }),
    'GET /branches': (call) => paged(refsBelow('refs/heads'), call),
    'GET /tags': (call) => paged(refsBelow('refs/tags'), call),
    'GET /labels': (call) => paged(named(labels), call),
    'GET /pulls'(call) {
      const { state = 'open', head } = call.query;
      const wanted = pulls.filter((pull) => ['all', pull.state].includes(state) && (!head || pull.head.label === head));
      return paged(wanted.map(shown).reverse(), call);
    },
    'POST /pulls'({ json: { head, base, title, body, draft = false }, user, headers }) {
      if (!tipOf(`refs/heads/${head}`)) return invalid('head is invalid');
      if (pulls.some((pull) => pull.state === 'open' && pull.head.label === `bot:${head}`)) {
        return invalid(`A pull request already exists for bot:${head}.`);
      }
      const number = pulls.length + 1;
      const side = (ref) => ({ ref, label: `bot:${ref}`, repo: { id: 1 } });
      const html_url = `http://${headers.host}/bot/project/pull/${number}`;
      const fresh = {
        state: 'open',
        merged_at: null,
        merge_commit_sha: null,
        labels: new Set(),
        reviews: [],
        comments: [],
      };
      pulls.push({ ...fresh, number, html_url, title, body, draft, user, head: side(head), base: side(base) });
      return created(shown(pulls.at(-1)));
    },
    'GET /pulls/N': ({ pull }) => ({ json: shown(pull) }),
    'PATCH /pulls/N'({ pull, json: { title = pull.title, body = pull.body, state = pull.state } }) {
      shown(pull);
      return { json: shown(Object.assign(pull, { title, body, state })) };
    },
    'POST /issues/N/labels'({ pull, json }) {
      for (const name of json.labels) for (const set of [labels, pull.labels]) set.add(name);
      return { json: named(pull.labels) };
    },
    'GET /issues/N/comments': (call) => paged(call.pull.comments, call),
    'POST /issues/N/comments': ({ pull, json }) => pull.comments.push(json) && created(json),
    'GET /pulls/N/reviews': (call) => paged(call.pull.reviews, call),
    'POST /pulls/N/reviews'({ pull, user, json: { event, body, commit_id } }) {
      if (event !== 'COMMENT' && user.login === pull.user.login)
        return invalid('Can not approve your own pull request');
      const id = pull.reviews.length + 1;
      pull.reviews.push({ id, user, state: STATES[event], body, commit_id, submitted_at: new Date().toISOString() });
      return { json: pull.reviews.at(-1) };
    },
    'PUT /pulls/N/reviews/N/dismissals': ({ pull, numbers }) => ({
      json: Object.assign(pull.reviews[numbers[1] - 1], { state: 'DISMISSED' }),
    }),
    'PUT /pulls/N/merge'({ pull, json }) {
      const { head, base, state, draft } = shown(pull);
      if (state !== 'open' || draft) return refusal(405, 'Pull Request is not mergeable');
      if (json.sha && json.sha !== head.sha)
        return refusal(409, 'Head branch was modified. Review and try the merge again.');
      const { merge_method: method = 'merge' } = json;
      const [field, words] = MERGE_METHODS[method];
      if (!settings[field]) return refusal(405, `${words} are not allowed on this repository.`);
      const tree = git(['merge-tree', '--write-tree', base.ref, head.sha]);
      const sha = git([
        'commit-tree',
        tree,
        '-p',
        base.ref,
        ...(method === 'merge' ? ['-p', head.sha] : []),
        '-m',
        `Merge pull request #${pull.number}`,
      ]);
      git(['update-ref', `refs/heads/${base.ref}`, sha]);
      Object.assign(pull, { state: 'closed', merged_at: new Date().toISOString(), merge_commit_sha: sha });
      return { json: { sha, merged: true } };
    },
    'POST /git/tags'({ json: { tag, message, object, type } }) {
      const text = `object ${object}\ntype ${type}\ntag ${tag}\ntagger bot <bot@example.test> 1 +0000\n\n${message}\n`;
      return created({ sha: git(['mktag'], text) });
    },
    'POST /git/refs'({ json: { ref, sha } }) {
      if (tipOf(ref)) return refusal(422, 'Reference already exists');
      git(['update-ref', ref, sha]);
      return created({ ref });
    },
  };
}

/**
 * A private repository for the sandbox, with what gitea.ts gives. Also `requests`, the `stored` pull requests, and
 * `intercept(answer)`: `answer` sees each API call first, and may reply in the server's place.
 */
export async function githubRepository(box) {
  const bare = join(box.base, 'github/bot/project.git');
  box.git('init', '-q', '--bare', '-b', 'main', bare);
  const identity = ['-c', 'user.name=GitHub', '-c', 'user.email=github@example.test'];
  const git = (args, input = '') =>
    execFileSync('git', [...identity, ...args], { cwd: bare, env: box.env, input, encoding: 'utf8' }).trim();
  const tokens = Object.fromEntries(USERS.map((name) => [name, `word-of-${name}`]));
  const stored = [];
  const routes = routesOver(git, stored);
  let interceptor = null;

  const server = await loopback(async (request) => {
    const [scheme, sent = ''] = request.headers.authorization?.split(' ') ?? [];
    const token = scheme === 'Basic' ? Buffer.from(sent, 'base64').toString().split(':')[1] : sent;
    const login = USERS.find((name) => tokens[name] === token);
    if (!login) return refusal(401, 'Bad credentials');
    if (!request.path.startsWith('/api/')) return serveGit(box, request);
    const json = request.body.length > 0 ? JSON.parse(request.body) : {};
    const early = (await interceptor?.(request)) || tooLong(json);
    if (early) return early;
    if (request.path === '/api/v3/user') return { json: { login } };
    if (!request.path.startsWith(REPO)) return undefined;
    const path = request.path.slice(REPO.length);
    const numbers = path.match(/\d+/g)?.map(Number) ?? [];
    const pull = stored[numbers[0] - 1];
    if (numbers.length > 0 && !pull) return undefined;
    return routes[`${request.method} ${path.replace(/\d+/g, 'N')}`]?.({
      ...request,
      json,
      numbers,
      pull,
      user: { login },
    });
  });

  const url = `${server.url}/bot/project.git`;
  connect(box, { kind: 'github', url, tokens });
  // Straight to the folder, since this process cannot answer while it waits for git.
  const push = (refspec = 'main') => box.git('push', '-q', bare, refspec);
  push();
  const site = siteAt({ repo: server.url + REPO, url, tokens, events: EVENTS, dismissal: 'PUT' });
  const intercept = (answer) => {
    interceptor = answer;
  };
  return { ...site, push, intercept, stored, requests: server.requests, server: server.server };
}
