// Evaluations with the built command and the real `claude`.
import { describe, expect, test } from 'vitest';
import {
  follower,
  PROMOTE,
  RULE,
  recorded,
  smokeOutcome,
  sortsIfTold,
  taskOf,
  tasks,
  withCases,
  writeCases,
} from '../../support/cases.ts';
import { shell } from '../../support/claude.ts';
import { withModel } from '../../support/real-agent.ts';
import { ENTRY, skillText, withSkills } from '../../support/skills.ts';

describe('a full evaluation', () => {
  test('finds a helpful skill better, after which it can be verified', { timeout: 400_000 }, async () => {
    const box = await withCases({ ...tasks(6), other: { trigger: false } }, { status: 'experimental' });
    const { atlas, json, runs } = await withModel(box, (request) =>
      taskOf(request) === 'other' ? 'Done.' : sortsIfTold(RULE)(request),
    );
    expect((await box.atlas(PROMOTE)).status).toBe(1);
    const { status, stdout, stderr } = await atlas(['eval', 'notes', '--yes']);
    expect([status, stderr]).toEqual([0, expect.stringContaining('To run: 63 runs of 7 cases.')]);
    expect(stdout).toMatch(/^t6 +5 of 5 +0 of 5\nAll runs +30 of 30 +0 of 30\nMean tokens +2200 +1100$/m);
    expect(stdout).toContain('Verdict: better. notes passed 30 of 30 runs, against 0 of 30 (p < 0.001).');

    expect(await json(['eval', 'notes'])).toMatchObject({ verdict: 'better', result: 'pass', against: 'nothing' });
    expect([runs().length, recorded(box)]).toEqual([63, ['eval pass']]);
    expect(await json(['eval', 'notes', '--case', 't1,t2,t3', '--case', 'T4.md, t5,t6'])).toMatchObject({
      verdict: 'better',
      result: 'inconclusive',
    });
    expect((await box.atlas(PROMOTE)).stdout).toContain('notes is verified now.');
  });

  test('in which every run times out is no score, and cannot verify', async () => {
    const box = await withCases(tasks(6), { status: 'experimental' });
    box.write('.atlas/config.yaml', 'agent:\n  runSeconds: 1\n');
    const { atlas } = await withModel(box, () => new Promise(() => {}));
    const { status, stdout, stderr } = await atlas(['eval', 'notes', '--yes']);
    expect([status, stdout, stderr]).toEqual([2, '', expect.stringContaining('it took more than 1 seconds')]);
    expect([recorded(box), (await box.atlas(PROMOTE)).status]).toEqual([['eval inconclusive'], 1]);
  });
});

describe('the skill that is tried', () => {
  test('brings the outside skill that it patches, with its files', async () => {
    const box = await withSkills();
    box.write('.atlas/skills/base/SKILL.md', skillText('base'));
    box.write('.atlas/skills/base/order.txt', 'fixes, then features');
    const origin = {
      v: 1,
      source: 'a/b',
      path: '',
      licence: 'MIT',
      hash: '0'.repeat(64),
      addedAt: '',
      status: 'draft',
    };
    box.write('.atlas/skills/base/.atlas-origin.json', JSON.stringify(origin));
    const patched = await box.atlas(['skills', 'patch', 'base', '--as', 'notes', ...ENTRY], { input: 'Be brief.' });
    expect(patched.stderr).toBe('');
    const agent = follower(({ text, turn, result }) => {
      const folder = /patch over the skill in `(.*?)`/.exec(text)?.[1];
      if (turn === 1) return shell(`cat '${folder}order.txt'`);
      return text.includes(RULE) && text.includes('Be brief.') && result.includes('then features') ? 'Sorted.' : 'No.';
    });
    expect(await smokeOutcome(await withModel(writeCases(box, tasks(1)), agent), 'notes')).toEqual(['nothing', [1, 0]]);
  });
});
