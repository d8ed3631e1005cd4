// Stage 6 among people who merge, push, revert and change their minds, and among kills.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { githubRepository } from '../support/github.ts';
import { killedAt, lapseLocks } from '../support/killed.ts';
import { needsPosix } from '../support/needs-posix.ts';
import { seeded } from '../support/seeded.ts';

const LONG = { timeout: 180_000 };
const SETTINGS = '.atlas/skill-discovery-loop.yaml';
const required = (count) => `hitl:\n  approvers: [reviewer]\n  required_signoffs: ${count}\n`;
const skillFile = (name) => `.atlas/skills/${name}/SKILL.md`;

/** A candidate whose pull request waits. */
async function waiting(host = undefined) {
  const all = await seeded();
  const site = await host?.(all.box);
  const name = all.seed('alpha');
  expect((await all.once(name)).outcome).toBe('awaiting-signoff');
  return { ...all, site, name, branch: `draft/${name}` };
}

function commitOn(box, branch) {
  box.git('switch', '-q', branch);
  box.write('notes.md', 'mine\n');
  box.git('add', 'notes.md');
  box.git('commit', '-qm', 'My own');
  box.git('switch', '-q', 'main');
}

describe('a pull request that waits', LONG, () => {
  test("is named once at a session's start, and `atlas status` says how to sign it off", async () => {
    const { box, name, once, morning } = await waiting();
    expect(await morning()).toContain(`${name} is ready for your approval`);
    await once(name);
    expect(await morning()).not.toContain(name);
    expect((await box.atlas(['status'])).stdout).toContain(`--approve ${name}`);
  });

  test('is not signed off by a dry run', async () => {
    const { box, name, once, approve } = await waiting();
    expect((await approve(name, '--dry-run')).stdout).toContain('+Run `make alpha-build');
    expect(box.read(join(box.home, '.atlas/approvals.jsonl'))).toBe('');
    expect((await once(name)).outcome).toBe('awaiting-signoff');
  });

  test('is merged while its reviewer has the branch checked out', async () => {
    const { box, name, branch, approve, resultOf, actionsOn } = await waiting();
    box.git('switch', '-q', branch);
    await approve(name);
    expect([await resultOf(name), actionsOn(name)]).toEqual(['promoted', ['promote']]);
    expect(box.git('branch', '--show-current').trim()).toBe(branch);
  });

  test.each(['--no-ff', '--squash'])('counts as merged, and as no sign-off, after `git merge %s`', async (flag) => {
    const { box, pass, name, branch, once, status } = await waiting();
    box.commit();
    box.git('merge', '-q', '--no-edit', flag, branch);
    box.commit();
    box.git('branch', '-D', branch);
    expect((await once(name)).outcome).toBe('promoted');
    pass(30);
    expect([(await once(name)).outcome, (await status()).signOffs]).toEqual(['survived', 0]);
  });

  test('still waits for its person once the loop may merge by itself', async () => {
    const { box, name, seed, once } = await waiting();
    seed('old', 'survive');
    box.write(SETTINGS, required(1));
    expect((await once(name)).outcome).toBe('awaiting-signoff');
    const next = seed('beta');
    expect((await once(next)).outcome).toBe('promoted');
  });

  test('asks for a person after all, if more sign-offs are required before it could merge', async () => {
    const { box, pass, seed, once } = await seeded();
    box.write(SETTINGS, required(1));
    const site = await githubRepository(box);
    seed('old', 'survive');
    const name = seed('alpha');
    site.intercept(({ path }) => path.endsWith('/merge') && { status: 500, json: { message: 'Down' } });
    await once(name);
    site.intercept(null);
    box.write(SETTINGS, required(2));
    pass(1);
    expect((await once(name)).outcome).toBe('awaiting-signoff');
    expect(await site.pulls()).toMatchObject([
      { state: 'open', labels: ['auto-skill-hitl-required'], body: expect.stringContaining('auto-skill: APPROVE') },
    ]);
  });
});

describe("a person's commit on the branch", LONG, () => {
  test('is not overwritten when the pull request is opened', async () => {
    const { box, seed, once } = await seeded();
    const name = seed('alpha');
    box.git('branch', `draft/${name}`);
    commitOn(box, `draft/${name}`);
    expect(await once(name)).toMatchObject({ outcome: 'blocked', detail: expect.stringContaining('passed no gate') });
    box.git('branch', '-m', `draft/${name}`, 'mine');
    expect((await once(name)).outcome).toBe('awaiting-signoff');
  });

  test('is not deleted with the candidate', async () => {
    const { box, name, branch, loop } = await waiting();
    commitOn(box, branch);
    await loop('--abandon', name);
    expect(box.git('show', `${branch}:notes.md`)).toBe('mine\n');
  });
});

describe('after a kill', LONG, () => {
  test.each([
    ['merged', 'promoted', (site) => site.api('PUT', '/pulls/1/merge', {})],
    ['closed', 'closed', (site) => site.api('PATCH', '/pulls/1', { state: 'closed' })],
  ])('a pull request that was never logged, and is %s by hand, is found', async (_, outcome, act) => {
    const { box, site, name, once, forget } = await waiting(githubRepository);
    forget(1, 'pull');
    box.commit();
    site.push();
    await act(site);
    expect([(await once(name)).outcome, (await site.pulls()).length]).toEqual([outcome, 1]);
  });

  test('a merge that was never logged is rolled back by --abandon', async () => {
    const { box, name, approve, forget, loop } = await waiting();
    await approve(name);
    forget(1, 'merge');
    expect(await loop('--abandon', name)).toMatchObject([{ outcome: 'rolled-back' }]);
    expect(box.read(skillFile(name))).toContain('status: deprecated');
  });

  test('a stale candidate that was half put away ends as stale', async () => {
    needsPosix('signal by which a kill is told from an exit');
    const { box, pass, name, resultOf, actionsOn, branches } = await waiting();
    pass(14);
    for (let n = 1; (await resultOf(name)) !== 'stale'; n++) {
      const { KILL_AT, NODE_OPTIONS } = killedAt(n);
      const env = { KILL_AT, NODE_OPTIONS: `${box.env.NODE_OPTIONS} ${NODE_OPTIONS}` };
      const { status } = await box.run(['skill-discovery-loop', '--resume', name], { env });
      lapseLocks(box);
      // The forge's own lock would take seconds to lapse.
      rmSync(box.path('.git/atlas-forge.lock'), { recursive: true, force: true });
      if (status !== null) break;
    }
    expect([await resultOf(name), actionsOn(name), branches()]).toEqual(['stale', ['rollback'], ['main']]);
  });

  test('an --abandon that was cut short is finished, and not undone', async () => {
    const { box, seed, once, loop, rewrite, actionsOn } = await seeded();
    const name = seed('alpha', 'adversary');
    await once(name);
    await loop('--abandon', name);
    rewrite(1, (entries) => entries.slice(0, -2));
    expect([(await once(name)).outcome, actionsOn(name)]).toEqual(['abandoned', ['rollback']]);
    expect((await box.json(['canary'])).canaries).toMatchObject([{ onOffer: false }]);
  });
});

describe('a rollback', LONG, () => {
  test('by --abandon works while the forge is down', async () => {
    const { box, name, loop, resultOf } = await waiting(githubRepository);
    box.env.ATLAS_FORGE_TOKEN = 'lapsed';
    const [{ detail }] = await loop('--abandon', name);
    expect([await resultOf(name), detail]).toEqual(['abandoned', expect.stringContaining('close it yourself')]);
  });

  test('on the base branch leaves a checkout that has not pulled it alone', async () => {
    const { box, name, approve, once } = await waiting();
    await approve(name);
    box.commit();
    box.git('branch', 'feature');
    box.git('rm', '-rq', `.atlas/skills/${name}`);
    box.commit();
    box.git('switch', '-q', 'feature');
    expect((await once(name)).outcome).toBe('rolled-back');
    expect(box.git('status', '--porcelain', '--', '.atlas/skills', '.claude/skills')).toBe('');
  });

  test('after the thirty days shows in the status, and the sign-off stands', async () => {
    const { pass, name, approve, once, loop, status, resultOf, actionsOn } = await waiting();
    await approve(name);
    pass(30);
    await once(name);
    for (const _ of [1, 2]) await loop('--abandon', name);
    expect([await resultOf(name), (await status()).signOffs]).toEqual(['rolled-back', 1]);
    expect(actionsOn(name)).toEqual(['promote', 'rollback']);
  });
});

describe('the base branch', LONG, () => {
  test('is not whichever branch is checked out', async () => {
    const { box, seed, once } = await seeded();
    box.git('branch', '-m', 'production');
    const name = seed('alpha');
    await once(name);
    box.git('switch', '-q', `draft/${name}`);
    expect([(await once(name)).outcome, box.git('tag')]).toEqual(['awaiting-signoff', '']);
    box.git('switch', '-qc', 'feature', 'production');
    expect((await once(name)).detail).toContain('forge.base');
  });

  test('takes the merge from a detached worktree, after it has moved', async () => {
    const { box, seed, json, status } = await seeded();
    box.write(SETTINGS, required(1));
    box.commit();
    box.git('worktree', 'add', '-q', '--detach', '../other');
    box.commit();
    seed('old', 'survive');
    const name = seed('alpha');
    await json(['skill-discovery-loop', '--resume', name], { cwd: box.path('../other') });
    expect([(await status()).candidates.at(-1).result, box.read(skillFile(name))]).toEqual([
      'promoted',
      expect.stringContaining('make alpha'),
    ]);
  });
});
