import { expect, test } from 'vitest';
import { tasks, withCases } from '../support/cases.ts';

test('what the format cannot express is named, and a folder in use is left alone', async () => {
  const box = await withCases({
    ...tasks(1),
    partly: { checks: [{ answer: 'a' }, { 'wasted-calls': 0 }, { avoids: 'any' }, { file: 'a', changed: false }] },
    hollow: { checks: [{ command: 'npm test' }, { 'answer-lacks': 'a' }] },
  });
  const exported = (...flags) => box.atlas(['eval', 'export', 'notes', '--to', 'out', ...flags]);
  expect([(await exported('--dry-run')).status, box.read('out/skills/notes/SKILL.md')]).toEqual([0, '']);
  expect((await exported()).stdout).toContain(`
  hollow: command: npm test
  partly: wasted-calls: 0
  partly: avoids: any
  partly: file: a, changed: false
Cases that would prove nothing without those, and are left out: hollow.`);
  const written = box.snapshot(box.path('out'));
  expect(
    Object.keys(written)
      .filter((path) => written[path] !== 'folder')
      .sort(),
  ).toEqual(['.claude-plugin/plugin.json', 'evals/partly/case.yaml', 'evals/t1/case.yaml', 'skills/notes/SKILL.md']);
  expect([(await exported()).status, box.snapshot(box.path('out'))]).toEqual([2, written]);
});
