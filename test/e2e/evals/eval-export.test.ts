import { expect, test } from 'vitest';
import { isOffered, taskOf, withCases } from '../../support/cases.ts';
import { runHost, shell } from '../../support/claude.ts';
import { loadSkill, withModel } from '../../support/real-agent.ts';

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
