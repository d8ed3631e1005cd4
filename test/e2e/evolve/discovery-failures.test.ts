import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { useCanary } from '../../support/canary.ts';
import { actionsOn, discovering, SIGN_OFF } from '../../support/discovering.ts';
import { hasGitea, useGitea } from '../../support/gitea.ts';
import { killedAt, lapseLocks } from '../../support/killed.ts';
import { withModel } from '../../support/real-agent.ts';
import { typeApproval } from '../../support/sessions.ts';
import { typingAtRealTerminal } from '../../support/typing.ts';

const LONG = { timeout: 1_200_000 };
const gitea = useGitea();

describe('each failure takes its path, and stops no later iteration', LONG, () => {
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
      // By now the gap is too rare for a team's canary.
      box.write('.atlas/skill-discovery-loop.yaml', 'gates:\n  canary_preset: solo\n');
      expect(await loop('--once', '--yes')).toMatchObject([{ auto_name: name, outcome: 'in-canary' }]);
    },
  );
});

describe('under plain git', LONG, () => {
  test('two loops at once and kills make one branch and one merge, and only the phrase at a terminal signs off', async () => {
    const { box, env, pass, habit, atlas, once, status, resultOf, branches } = await discovering(withModel);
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

    const atTerminal = (answer, more = {}) =>
      typingAtRealTerminal(box, ['skill-discovery-loop', '--approve', name], {
        ...SIGN_OFF,
        answer,
        env: { ...env, ...more },
      });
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
