import { expect, test } from 'vitest';
import { branchHead, deleteBranch } from '../../lib/review/branches.ts';
import { GitHostError } from '../../lib/review/git-host.ts';
import { isMergedInto } from '../../lib/review/local-merge.ts';
import { BRANCH, commitFiles, proposing, SKILL, useVariables } from './proposing.ts';

/** The tests that every kind of git host passes. `host` makes a repository there, and is left out for plain git. */
export function testGitHost(kind, host = undefined) {
  test('proposes, refreshes, merges and tags once, however often it is asked', async () => {
    const { box, site, project, forge, offer, propose } = await proposing(host);
    const start = await forge.base();
    expect([forge.kind, start]).toEqual([kind, branchHead(project, 'main')]);
    expect(await forge.find(BRANCH)).toBeUndefined();

    await commitFiles(box, { [SKILL]: 'one\n' });
    const [first, twin] = await Promise.all([1, 2].map(() => offer({ labels: ['needs-review'] })));
    expect(first).toMatchObject({ branch: BRANCH, state: 'open', head: branchHead(project, BRANCH) });
    expect(twin).toEqual(first);
    const pull = await propose('two\n', { body: 'A longer trail.', labels: ['needs-review'] });
    expect(await forge.find(BRANCH)).toEqual({ ...first, head: branchHead(project, BRANCH) });

    const commit = await forge.merge(pull);
    expect(await forge.merge(pull)).toBe(commit);
    expect(await offer()).toEqual({ ...pull, state: 'merged' });
    expect(await forge.base()).toBe(commit);
    expect(box.git('log', '-1', '--format=%P', commit).trim()).toBe(`${start} ${pull.head}`);
    expect(box.git('show', `${commit}:${SKILL}`)).toBe('two\n');

    for (const _ of [1, 2]) await forge.tag('auto-one/v1', commit, 'Promoted');
    await expect(forge.tag('auto-one/v1', start, 'Promoted')).rejects.toThrow('already names another commit');
    deleteBranch(project, BRANCH);
    await site?.push(`:${BRANCH}`);
    expect(await forge.find(BRANCH)).toEqual({ ...pull, state: 'merged' });
    if (!site) return expect(box.git('cat-file', '-t', 'auto-one/v1')).toBe('tag\n');
    expect(await site.pulls()).toMatchObject([{ body: 'A longer trail.', labels: ['needs-review'] }]);
    expect([await site.tags(), await site.labels()]).toEqual([['auto-one/v1'], ['needs-review']]);
  });

  const methods = {
    github: ['allow_squash_merge', 'allow_rebase_merge'],
    gitea: ['allow_squash_merge', 'allow_rebase', 'allow_fast_forward_only_merge'],
  };
  for (const allowed of methods[kind] ?? [])
    test(`merges, tags and proposes again with ${allowed} alone`, async () => {
      const { box, site, project, forge, propose } = await proposing(host);
      const all = [...methods[kind], 'allow_merge_commit', 'allow_merge_commits', 'allow_rebase_explicit'];
      const only = Object.fromEntries(all.map((field) => [field, field === allowed]));
      await site.api('PATCH', '', { has_pull_requests: true, ...only });
      const start = await forge.base();
      const pull = await propose();
      const commit = await forge.merge(pull);
      expect([await forge.merge(pull), await forge.base()]).toEqual([commit, commit]);
      expect(box.git('log', '-1', '--format=%P', commit).trim()).toBe(start);
      expect(await forge.find(BRANCH)).toEqual({ ...pull, state: 'merged' });
      expect(isMergedInto(project, pull.head, commit)).toBe(true);
      await forge.tag('auto-one/v1', commit, 'Promoted');
      expect(await site.tags()).toEqual(['auto-one/v1']);

      await commitFiles(box, { [SKILL]: 'two\n' }, { from: commit });
      const next = await forge.propose({ branch: BRANCH, title: 'Again', body: '' });
      expect(box.git('show', `${await forge.merge(next)}:${SKILL}`)).toBe('two\n');
    });

  test('refuses to merge a head that has moved', async () => {
    const { forge, propose } = await proposing(host);
    const start = await forge.base();
    const reviewed = await propose();
    await propose('slipped in\n');
    await expect(forge.merge(reviewed)).rejects.toThrow('has moved since it was reviewed');
    expect(await forge.base()).toBe(start);
  });

  test('closes once, and opens another only for a new commit', async () => {
    const { box, site, project, forge, offer, propose } = await proposing(host);
    const pull = await propose();
    for (const _ of [1, 2]) {
      await forge.label(pull, 'stale');
      await forge.close(pull, 'Unsigned for 14 days.');
    }
    expect(await offer()).toEqual({ ...pull, state: 'closed' });
    await expect(forge.merge(pull)).rejects.toThrow(GitHostError);

    // As after a kill between the push and the pull request.
    await commitFiles(box, { [SKILL]: 'again\n' });
    site?.push(`+${BRANCH}`);
    const retry = await offer({ labels: ['stale'] });
    expect(retry).toMatchObject({ state: 'open', head: branchHead(project, BRANCH) });
    expect(await forge.find(BRANCH)).toEqual(retry);
    if (!site) return;
    expect(await site.pulls()).toMatchObject(['closed', 'open'].map((state) => ({ state, labels: ['stale'] })));
    expect([await site.comments(pull.number), await site.labels()]).toEqual([['Unsigned for 14 days.'], ['stale']]);
  });

  if (!host) return;

  test('only a standing approval of this commit, with the phrase, by an approver, signs off', async () => {
    const { site, forge, propose } = await proposing(host);
    let pull = await propose();
    const signer = () => forge.signedOffBy(pull, ['bot', 'Reviewer']);
    const after = async (options = {}) => (await site.review(pull.number, options)) && signer();

    expect(await forge.account()).toBe('bot');
    expect(await after({ as: 'stranger' })).toBeUndefined();
    expect(await after({ as: 'bot', verdict: 'comment' })).toBeUndefined();
    expect(await after({ verdict: 'comment' })).toBeUndefined();
    expect(await after({ body: 'Looks good.' })).toBeUndefined();
    expect(await after()).toBe('Reviewer');
    expect(await after({ verdict: 'comment', body: 'One more thought.' })).toBe('Reviewer');
    expect(await after({ verdict: 'reject' })).toBeUndefined();
    await site.dismiss(pull.number, await site.review(pull.number));
    expect(await signer()).toBeUndefined();
    expect(await after()).toBe('Reviewer');
    pull = await propose('two\n');
    expect(await signer()).toBeUndefined();
  });

  test('reads a verdict that is on a later page', async () => {
    const { site, forge, propose } = await proposing(host);
    const pull = await propose();
    const remark = { as: 'stranger', verdict: 'comment', body: 'Me too.', commit: pull.head };
    for (let left = kind === 'gitea' ? 50 : 100; left > 0; left--) await site.review(pull.number, remark);
    await site.review(pull.number);
    expect(await forge.signedOffBy(pull, ['reviewer'])).toBe('reviewer');
  });

  test('a draft stays a draft, cannot be merged, and has its body cut to size', async () => {
    const { site, forge, propose } = await proposing(host);
    await propose('one\n', { isDraft: true });
    const pull = await propose('two\n', { isDraft: true, body: '`a line of evidence`\n'.repeat(50_000) });
    const [{ draft, body }] = await site.pulls();
    expect(draft).toBe(true);
    expect(body.slice(-70)).toMatch(/evidence`\n\n\(Cut to the length/);
    await expect(forge.merge(pull)).rejects.toThrow('405');
  });

  test("overwrites neither a person's commit nor a branch that is not ours", async () => {
    const { box, site, forge, propose } = await proposing(host);
    await propose();
    box.git('switch', '-qc', 'theirs', BRANCH);
    box.write(SKILL, 'corrected by a person\n');
    box.git('commit', '-qa', '--amend', '--no-edit');
    site.push(`+theirs:${BRANCH}`);
    await expect(propose('two\n')).rejects.toThrow('not ours to overwrite');
    expect((await forge.find(BRANCH)).head).toBe(box.git('rev-parse', 'theirs').trim());

    await propose('one\n', { branch: 'feature' });
    await expect(propose('two\n', { branch: 'feature' })).rejects.toThrow('not ours to overwrite');
  });

  test('names the variable of a bad token, and not the token', async () => {
    const { open } = await proposing(host);
    useVariables({ ATLAS_FORGE_TOKEN: 'expired-word' });
    const error = await (await open()).find(BRANCH).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(GitHostError);
    expect(error.message).toMatch(/401.*ATLAS_FORGE_TOKEN/);
    expect(error.message).not.toContain('expired-word');
  });
}
