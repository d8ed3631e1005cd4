import { expect, test } from 'vitest';
import { GitHostError } from '../../lib/review/git-host.ts';
import { githubRepository, LIMITS } from '../support/github.ts';
import { loopback } from '../support/loopback.ts';
import { BRANCH, commitFiles, proposing, SKILL } from './proposing.ts';

const onGitHub = () => proposing(githubRepository);

test('waits out a short rate limit, and reports a long one', async () => {
  const { site, forge } = await onGitHub();
  const limits = [LIMITS.secondary(0), LIMITS.primary(1)];
  site.intercept(() => limits.shift());
  expect(await forge.account()).toBe('bot');
  const cases = [
    [LIMITS.secondary(600), 10, 1],
    [LIMITS.primary(Math.floor(Date.now() / 1000) + 1790), 30, 1],
    [LIMITS.bare(), 1, 1],
    [LIMITS.secondary(0), 1, 3],
  ];
  for (const [limit, minutes, requests] of cases) {
    site.requests.length = 0;
    site.intercept(() => limit);
    await expect(forge.account()).rejects.toThrow(`Try again in ${minutes} min`);
    expect(site.requests).toHaveLength(requests);
  }
});

test('a push just before the merge call is not merged', async () => {
  const { box, site, forge, propose } = await onGitHub();
  const pull = await propose();
  await commitFiles(box, { [SKILL]: 'slipped in\n' });
  site.intercept(({ method }) => void (method === 'PUT' && site.push(`+${BRANCH}`)));
  await expect(forge.merge(pull)).rejects.toThrow('409');
  expect((await forge.find(BRANCH)).state).toBe('open');
});

test('takes over the pull request that another machine opened first', async () => {
  const { site, propose } = await onGitHub();
  site.intercept(async ({ method }) => {
    if (method !== 'POST') return;
    site.intercept(null);
    await site.api('POST', '/pulls', { head: BRANCH, base: 'main', title: 'Theirs' });
  });
  expect((await propose()).number).toBe(1);
  expect(await site.pulls()).toMatchObject([{ title: 'Add auto-one' }]);
});

test("a fork's branch of the same name is not ours", async () => {
  const { site, forge, propose } = await onGitHub();
  await propose();
  site.stored[0].head.repo = { id: 2 };
  expect(await forge.find(BRANCH)).toBeUndefined();
});

test("works in a workflow, with its token and its checkout's header, on a plan with no drafts", async () => {
  const { box, site, forge, propose } = await onGitHub();
  box.git('config', `http.${new URL(site.url).origin}/.extraheader`, 'AUTHORIZATION: basic b2xk');
  site.intercept(({ path, body }) => {
    if (path.endsWith('/user')) return { status: 403, json: { message: 'Resource not accessible by integration' } };
    const message = 'Draft pull requests are not supported in this repository.';
    return body.includes('"draft":true') && { status: 422, json: { message } };
  });
  expect(await forge.account()).toBe('github-actions[bot]');
  expect((await propose('one\n', { isDraft: true })).state).toBe('open');
  expect(box.read('.git/config')).not.toContain(site.tokens.bot);
});

test('an odd answer or none is a ForgeError that holds no token, and no redirect is followed', async () => {
  const { site, forge } = await onGitHub();
  const elsewhere = await loopback(() => ({ json: { login: 'bot' } }));
  const answers = [
    [{ status: 301, headers: { location: elsewhere.url } }, 'Redirects are not followed'],
    [{ status: 500, json: { message: `no luck with ${site.tokens.bot}` } }, 'no luck with [redacted]'],
    [{ body: '<html>' }, 'Check forge.kind'],
  ];
  for (const [answer, message] of answers) {
    site.intercept(() => answer);
    await expect(forge.account()).rejects.toThrow(message);
  }
  expect(elsewhere.requests).toEqual([]);
  site.server.close().closeAllConnections();
  await expect(forge.account()).rejects.toThrow(GitHostError);
});

test("takes the next method when a branch's rule refuses one, and for no other refusal", async () => {
  const { site, forge, propose } = await onGitHub();
  const pull = await propose();
  const tried = [];
  const refusing = (message) =>
    site.intercept(({ method, body }) => {
      if (method !== 'PUT') return undefined;
      tried.push(JSON.parse(body).merge_method);
      return tried.at(-1) === 'merge' && { status: 405, json: { message } };
    });
  refusing('At least 1 approving review is required by reviewers with write access.');
  await expect(forge.merge(pull)).rejects.toThrow('approving review');
  refusing('Merge commits are not allowed on this repository.');
  await forge.merge(pull);
  expect(tried).toEqual(['merge', 'merge', 'squash']);
});
