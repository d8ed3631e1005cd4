import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { useCanary } from '../support/canary.ts';
import { actionsOn, discovering } from '../support/discovering.ts';
import { skillText, stored } from '../support/skills.ts';

describe('each failure takes its path, and stops no later iteration', () => {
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
    box.write('.atlas/skill-discovery-loop.yaml', '\ufeffGates:\r\n  Canary-Preset: SOLO\r\n');
    expect(await once(quiet)).toMatchObject({ outcome: 'inconclusive', stage_results: { canary: 'inconclusive' } });
    expect(runs().findLast(({ prompt }) => prompt.includes('## Drafting')).prompt).toMatch(/"failureReports": \[\s+\{/);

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
