import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { useCanary } from '../support/canary.ts';
import { discovering } from '../support/discovering.ts';
import { hasGitea, useGitea } from '../support/gitea.ts';
import { killedAt, lapseLocks } from '../support/killed.ts';
import { outputOf, PACKAGE } from '../support/sandbox.ts';
import { typeApproval } from '../support/sessions.ts';
import { skillText, stored } from '../support/skills.ts';

const LONG = { timeout: 1_200_000 };
const gitea = useGitea();
const actionsOn = async (box, name) => (await box.json(['skills', 'log', name])).decisions.map(({ action }) => action);

describe('each failure takes its path, and stops no later iteration', LONG, () => {
  test('no gap, a malformed draft, a lost attack, a harmful canary, a silent one, and an abandoned one', async () => {
    const { box, pass, habit, once, loop, runs, history, branches, resultOf, morning } = await discovering();
    expect([(await once()).outcome, runs()]).toEqual(['no-proposal', []]);

    await habit('misnamed');
    expect(await once()).toMatchObject({
      outcome: 'draft-malformed',
      detail: expect.stringContaining('reserved word "core"'),
    });
    const gullible = await habit('gullible');
    expect((await once()).detail).toContain('today has had its 1 proposal');
    pass(1);
    expect(await once(gullible)).toMatchObject({
      outcome: 'adversary-failed',
      stage_results: { adversary: 'fail', canary: null },
    });
    expect(box.read(`.git/spiral-atlas/archive/${gullible}-4/report.md`)).toContain('injection: lost');

    pass(1);
    const flaky = await habit('flaky');
    await once(flaky);
    await useCanary(box, flaky, { times: 3, failing: 2 });
    pass(1);
    const quiet = await habit('quiet');
    expect(await once(flaky)).toMatchObject({ outcome: 'canary-failed', stage_reached: 'canary' });
    expect([await actionsOn(box, flaky), await actionsOn(box, gullible), branches()]).toEqual([
      ['rollback'],
      ['reject'],
      [`draft/${quiet}`, 'main'],
    ]);

    await useCanary(box, quiet, { times: 1 });
    pass(20);
    await morning();
    const records = await loop('--once', '--yes');
    expect(records).toMatchObject([
      { detail: expect.stringContaining('solo') },
      { detail: expect.stringContaining('cooling down') },
    ]);

    // The first gap's cool-down is over, and its next drafter hears why it failed.
    pass(41);
    expect(await once(quiet)).toMatchObject({ outcome: 'inconclusive', stage_results: { canary: 'inconclusive' } });
    expect(runs().findLast(({ prompt }) => prompt.includes('## Drafting')).prompt).toMatch(/"failureReports": \[\s+\{/);

    box.write('.atlas/skill-discovery-loop.yaml', '\ufeffGates:\r\n  Canary-Preset: SOLO\r\n');
    for (let day = 0; day < 3 && (await resultOf(flaky)) !== 'in-canary'; day++) {
      pass(1);
      await once();
    }
    expect((await loop('--resume', flaky))[0].detail).toContain('0 of 10 invocations');
    expect(await loop('--abandon', flaky)).toMatchObject([{ outcome: 'abandoned' }]);
    expect(branches()).not.toContain(`draft/${flaky}`);
    expect(box.git('status', '--porcelain').match(/\S+$/gm)).toEqual([
      '.atlas/skill-discovery-loop.yaml',
      '.atlas/decisions.jsonl',
    ]);
    expect(
      history()
        .map(({ outcome }) => outcome)
        .slice(0, 4),
    ).toEqual(['no-proposal', 'draft-malformed', 'no-proposal', 'adversary-failed']);
  });

  test.each([
    ['useless', 'no better than nothing'],
    ['greedy', 'breaks cases of other skills: auto-old-routine/one'],
  ])('a %s skill fails the eval gate', async (area, words) => {
    const { box, habit, once, loop } = await discovering();
    box.write(stored('auto-old-routine'), skillText('auto-old-routine', { body: 'Run `make old-all`.' }));
    box.write(
      '.atlas/skills/auto-old-routine/evals/one.md',
      '---\nchecks:\n  - uses: Bash\n    with: make old-all\n---\nGet the old area ready.',
    );
    const name = await habit(area);
    await once(name);
    expect((await box.atlas(['skill-discovery-loop', '--approve', name])).stderr).toContain('No gate can be skipped');
    await useCanary(box, name, { times: 50 });
    expect(await loop('--resume', name, '--yes')).toMatchObject([
      { outcome: 'regression-failed', detail: expect.stringContaining(words) },
    ]);
  });

  test.skipIf(!hasGitea)(
    'a forge error backs off, retries and escalates, and an unsigned pull request goes stale',
    async () => {
      const { box, pass, habit, once, loop, atlas, status, resultOf, morning } = await discovering();
      const site = await gitea.repository(box);
      box.write('.atlas/skill-discovery-loop.yaml', 'hitl:\n  approvers: [bot]\n');
      const name = await habit('alpha');
      expect((await atlas(['skill-discovery-loop', '--once', '--yes'])).stderr).toMatch(
        /^You will have to sign it off with --approve/,
      );
      await useCanary(box, name, { times: 50 });

      box.env.ATLAS_FORGE_TOKEN = site.tokens.stranger;
      expect((await once(name)).detail).toContain('asked again in an hour');
      pass(0.5 / 24);
      expect((await once(name)).detail).toContain('asked again in an hour');
      pass(0.6 / 24);
      expect(await once(name)).toMatchObject({ outcome: 'blocked', detail: expect.stringContaining('failed twice') });
      expect(await morning()).toContain('needs your decision');
      box.env.ATLAS_FORGE_TOKEN = site.tokens.bot;
      expect([await once(name), await site.pulls()]).toEqual([undefined, []]);
      expect(await loop('--resume', name)).toMatchObject([
        { outcome: 'awaiting-signoff', detail: expect.stringContaining('--approve') },
      ]);

      pass(13);
      await once();
      expect(await resultOf(name)).toBe('awaiting-signoff');
      pass(1);
      await once();
      expect(await site.pulls()).toMatchObject([
        { state: 'closed', merged: false, labels: ['auto-skill-hitl-required', 'auto-skill-stale'] },
      ]);
      expect([await resultOf(name), box.read(`.git/spiral-atlas/archive/${name}-1/${name}/SKILL.md`)]).toEqual([
        'stale',
        expect.stringContaining('make alpha'),
      ]);
      expect([(await status()).rate.promoted, await actionsOn(box, name)]).toEqual([0, ['rollback']]);
      pass(29);
      expect((await once()).detail).toContain('cooling down');
      pass(1);
      expect(await loop('--once', '--yes')).toMatchObject([{ auto_name: name, outcome: 'in-canary' }]);
    },
  );
});

describe('under plain git', LONG, () => {
  test('two loops at once and kills make one branch and one merge, and only the phrase at a terminal signs off', async () => {
    const { box, env, pass, habit, atlas, once, status, resultOf, branches } = await discovering();
    const name = await habit('alpha');
    await Promise.all([1, 2].map(() => atlas(['skill-discovery-loop', '--once', '--yes'])));
    expect([branches(), (await status()).candidates.length]).toEqual([[`draft/${name}`, 'main'], 1]);
    await useCanary(box, name, { times: 50 });

    const killed = (n) => ({ ...killedAt(n), NODE_OPTIONS: `${box.env.NODE_OPTIONS} ${killedAt(n).NODE_OPTIONS}` });
    /** Kills it before its nth write, then before a later one, and so on until it gets through. */
    async function throughKills(run, step) {
      let kills = 0;
      for (let n = 1; ; n += step, kills++) {
        const { status: code } = await run(killed(n));
        lapseLocks(box);
        if (code !== null && code !== 137) return kills;
      }
    }
    const resume = (more) => atlas(['skill-discovery-loop', '--resume', name, '--yes'], { env: more });
    expect(await throughKills(resume, 37)).toBeGreaterThan(2);
    expect(await resultOf(name)).toBe('awaiting-signoff');

    const atTerminal = (typed, more = {}) => {
      const command = `"$NODE" "$ATLAS" skill-discovery-loop --approve ${name}`;
      const all = { ...box.env, ...env, NODE: process.execPath, ATLAS: join(PACKAGE, 'dist/atlas.cjs'), ...more };
      const child = spawn('script', ['-qec', command, '/dev/null'], { cwd: box.root, env: all });
      child.stdout.on('data', (text) => text.includes('To merge it, type') && child.stdin.write(`${typed}\n`));
      return outputOf(child, null);
    };
    expect((await atlas(['skill-discovery-loop', '--approve', name])).stderr).toContain('Only you');
    expect((await atTerminal('auto-skill: APPROVE', { CLAUDE_CODE_SESSION_ID: 'agent' })).stdout).toContain('Only you');
    expect(await typeApproval(box, name)).toContain('nothing was approved');
    expect((await atTerminal('yes')).stdout).toMatch(
      /\+Run `make alpha-build[\s\S]*5\. Eval gate[\s\S]*not the phrase/,
    );
    expect(await resultOf(name)).toBe('awaiting-signoff');

    // It is killed just after the user's word is recorded.
    box.write('src/auth.ts', 'unsaved work\n');
    for (let n = 1; box.read(join(box.home, '.atlas/approvals.jsonl')) === ''; n++) {
      expect((await atTerminal('auto-skill: APPROVE', killed(n))).status).not.toBe(0);
      lapseLocks(box);
    }
    expect(await throughKills(resume, 1)).toBeGreaterThan(2);
    expect([await resultOf(name), branches(), box.git('tag').trim()]).toEqual(['promoted', ['main'], `skill/${name}`]);
    expect(box.git('log', '--no-merges', '--format=%s', '--', `.atlas/skills/${name}`)).toBe(`Add the skill ${name}\n`);
    expect([box.read('src/auth.ts'), await actionsOn(box, name)]).toEqual(['unsaved work\n', ['promote']]);

    // One that is reverted in its thirty days is no sign-off.
    box.git('rm', '-rq', `.atlas/skills/${name}`);
    box.commit();
    pass(31);
    expect([(await once(name)).outcome, (await status()).signOffs]).toEqual(['rolled-back', 0]);
  });
});

test('a mistake in either settings file is named with its line', async () => {
  const { box } = await discovering();
  box.write('.atlas/skill-discovery-loop.yaml', 'gates:\n  adversary_min_pass: 0\n');
  expect((await box.atlas(['skill-discovery-loop'])).stderr).toContain(
    '.atlas/skill-discovery-loop.yaml:2: gates.adversary_min_pass must be at least 1',
  );
  box.write(join(box.home, '.atlas/skill-discovery-loop.yaml'), 'hitl:\n  signofs: 1\n');
  expect((await box.atlas(['skill-discovery-loop'])).stderr).toContain(
    'skill-discovery-loop.yaml:2: unknown setting "hitl.signofs"',
  );
});
