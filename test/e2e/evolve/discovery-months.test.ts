// Simulated months, with the real hooks and a real Gitea. The agent is the stand-in.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useCanary } from '../../support/canary.ts';
import { discovering } from '../../support/discovering.ts';
import { hasGitea, useGitea } from '../../support/gitea.ts';

const gitea = useGitea();

test.skipIf(!hasGitea)(
  'three signed-off skills survive, and the fourth promotes itself',
  { timeout: 600_000 },
  async () => {
    const { box, pass, habit, once, loop, status, resultOf, history, branches, morning } = await discovering();
    const site = await gitea.repository(box);
    const settingsFile = join(box.home, '.atlas/skill-discovery-loop.yaml');

    async function toPull(area) {
      const name = await habit(area);
      expect(await once(name)).toMatchObject({ outcome: 'in-canary', stage_reached: 'canary' });
      expect(box.git('show', `draft/${name}:.atlas/skills/${name}/SKILL.md`)).toMatch(
        /status: draft[\s\S]*tier: admin/,
      );
      expect(box.read(`.atlas/skills/${name}/SKILL.md`)).toBe('');
      pass(2);
      await useCanary(box, name, { times: 50, failing: 1 });
      return [name, await once(name), (await site.pulls()).at(-1)];
    }

    const [first, waiting, pull] = await toPull('alpha');
    expect(waiting).toMatchObject({
      outcome: 'awaiting-signoff',
      stage_results: { canary: 'pass', regression: 'pass' },
    });
    expect(pull.labels).toEqual(['auto-skill-hitl-required']);
    expect(pull.body).toMatch(
      /1\. Propose[\s\S]*2\. Draft[\s\S]*3\. Stress-test[\s\S]*1 error in 50[\s\S]*5\. Eval gate[\s\S]*Uncovered.*retrieval-methodology/,
    );
    await site.review(pull.number, { as: 'stranger' });
    await site.review(pull.number, { body: 'Looks good.' });
    expect((await once(first)).outcome).toBe('awaiting-signoff');
    await site.dismiss(pull.number, await site.review(pull.number));
    expect((await once(first)).outcome).toBe('awaiting-signoff');
    await site.review(pull.number);
    expect((await once(first)).outcome).toBe('promoted');
    box.git('pull', '-q', '--ff-only', 'origin', 'main');
    expect(box.read(`.claude/skills/${first}/SKILL.md`)).toContain('atlas-mirror');

    for (const area of ['beta', 'gamma']) {
      const [name, , next] = await toPull(area);
      // The golden suite has the first skill's eight cases too.
      expect(next.body).toContain('38 of 38 runs of the whole suite');
      await site.review(next.number);
      expect((await once(name)).outcome).toBe('promoted');
    }
    box.write(settingsFile, box.read(settingsFile).replace('signoffs_completed: 0', 'signoffs_completed: 9'));
    pass(29);
    await once();
    expect([(await status()).signOffs, await resultOf('auto-gamma-routine')]).toEqual([2, 'promoted']);
    expect(box.read(settingsFile)).toContain('signoffs_completed: 2 ');
    pass(1);
    await once();
    expect((await status()).signOffs).toBe(3);

    await morning();
    const [fourth, promoted, own] = await toPull('delta');
    expect([promoted.outcome, own.merged, own.labels]).toEqual(['promoted', true, []]);
    expect(await morning()).toContain(`merged the skill ${fourth} by itself`);
    expect(await site.tags()).toEqual(['alpha', 'beta', 'delta', 'gamma'].map((area) => `skill/auto-${area}-routine`));
    expect([(await site.pulls()).length, branches()]).toEqual([4, ['main']]);
    expect(await status()).toMatchObject({ signOffs: 3, rate: { proposed: 4, promoted: 4, target: 0.1 } });
    expect(history().at(-2)).toMatchObject({
      iteration: expect.any(Number),
      auto_name: fourth,
      stage_reached: 'promote',
      stage_results: { propose: 'pass', draft: 'pass', adversary: 'pass', canary: 'pass', regression: 'pass' },
      outcome: 'promoted',
      duration_s: expect.any(Number),
      ts: expect.any(String),
      project: box.root,
    });

    box.git('pull', '-q', '--ff-only', 'origin', 'main');
    expect(await loop('--abandon', fourth)).toMatchObject([{ outcome: 'rolled-back' }]);
    expect([
      (await box.json(['skills', 'show', fourth])).status,
      box.read(`.claude/skills/${fourth}/SKILL.md`),
    ]).toEqual(['deprecated', '']);
    expect((await box.json(['skills', 'log', fourth])).decisions.map(({ action }) => action)).toEqual([
      'promote',
      'rollback',
    ]);
    expect(box.read('.atlas/ARMORY.md')).toMatch(/`auto-alpha-routine` \| verified \| `passed 30 of 30/);
  },
);
