import { expect, test } from 'vitest';
import { isOffered, taskOf, tasks, withCases } from '../support/cases.ts';
import { runHost, shell } from '../support/claude.ts';
import { loadSkill, withModel } from '../support/proving.ts';

const write = (path, content) => ({ name: 'Write', input: { file_path: path, content } });

test('the real `claude plugin eval` runs an export, and each grader tells right from wrong', async () => {
  const text = `it's "$(old)" 100%\n`;
  const checks = [
    { file: 'in/seed.txt', contains: text },
    { answer: 'SORTED (all)' },
    { 'answer-matches': '^version \\d+$' },
    { 'answer-lacks': 'sorry' },
    { file: 'out.txt' },
    { file: 'note.txt', contains: 'good', lacks: 'spoilt' },
    { file: 'junk.txt', exists: false },
    { uses: 'write', with: 'say "hi"' },
    { avoids: 'Bash', with: 'echo' },
    { judge: 'It is polite.' },
  ];
  const box = await withCases({
    results: { checks, trigger: true, files: { 'in/seed.txt': text } },
    other: { trigger: false },
  });
  const right = [
    loadSkill('notes:notes'),
    write('out.txt', 'say "hi"'),
    write('note.txt', 'good'),
    'Sorted (all).\nVersion 2',
  ];
  const wrong = [write('junk.txt', ''), write('note.txt', 'spoilt'), shell('echo no'), 'Sorry.'];
  const { env } = await withModel(box, (request) => {
    if (request.text.includes('It is polite.')) return request.text.includes('Sorry.') ? 'FAIL' : 'PASS';
    if (taskOf(request) === 'other') return request.turn === 0 && isOffered(request) ? right[0] : 'Done.';
    return (isOffered(request) ? right : wrong)[request.turn];
  });
  const { folder, command, lost } = await box.json(['eval', 'export', 'notes', '--to', '../plugin']);
  expect([lost, command]).toEqual([[], expect.stringContaining('--no-publish')]);

  const args = [...command.split(' ').slice(1), '--trust-plugin', '--runs', '1', '--threshold', '0', '--json'];
  const [other, results] = JSON.parse((await runHost(box, args, { cwd: folder, env })).stdout).cases;
  const passes = ([{ graders }]) => graders.map(({ passed }) => passed);
  expect([passes(other.arms.with), passes(other.arms.without)]).toEqual([[false], [true]]);
  // The first is on the case's own file, which both arms are given.
  expect([passes(results.arms.with), passes(results.arms.without)]).toEqual([
    Array(12).fill(true),
    [true, ...Array(10).fill(false)],
  ]);
});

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
