// With the skill on offer the agent does the right thing, and without it the wrong.

import { expect, test } from 'vitest';
import { painId } from '../../lib/pain/episode.ts';
import { isOffered, SMOKE, taskOf, withCases } from '../support/cases.ts';
import { readFile, shell } from '../support/claude.ts';
import { loadSkill, structured } from '../support/real-agent.ts';
import { withStandIn } from '../support/stand-in-agent.ts';
import { slashed } from '../support/system.ts';

async function failures(one, right, wrong) {
  const { json } = withStandIn(
    await withCases({ one }),
    (request) => (isOffered(request) ? right : wrong)[request.turn],
  );
  const { candidate, baseline } = await json(['eval', 'notes', ...SMOKE]);
  expect([candidate.failures, candidate.passed, baseline.passed]).toEqual([{}, { hits: 1, n: 1 }, { hits: 0, n: 1 }]);
  return { failed: Object.keys(baseline.failures), wasted: [candidate.wasted, baseline.wasted] };
}

test('checks on the answer and the calls', async () => {
  const checks = [
    { answer: 'SORTED' },
    { 'answer-matches': '^version \\d+$' },
    { 'answer-lacks': 'sorry' },
    { uses: 'bash', with: 'cat ' },
    { avoids: 'any', with: 'lib/' },
    { 'wasted-calls': 0 },
    { 'changes-files': false },
  ];
  const right = [shell('cat src/auth.ts'), 'Sorted.\nVersion 2'];
  const wrong = [shell('cat lib/auth.ts'), shell('touch new.txt'), 'Sorry, version two.'];
  const { failed, wasted } = await failures({ checks }, right, wrong);
  expect([failed.map((check) => check.split(':')[0]), wasted]).toEqual([
    checks.map((check) => Object.keys(check)[0]),
    [0, 1],
  ]);
});

test('checks on files and commands', async () => {
  const checks = [
    { file: 'out.txt', contains: 'new' },
    { file: 'out.txt', lacks: 'old' },
    { file: 'out.txt', changed: true },
    { file: 'junk.txt', exists: false },
    { file: 'src/auth.ts', changed: false },
    { file: 'link.txt' },
    { command: 'grep -q new out.txt' },
    { command: 'test -e junk.txt', exit: 1 },
  ];
  const right = [shell('echo new > out.txt; rm junk.txt; touch link.txt'), 'Done.'];
  const wrong = [shell(`echo x >> src/auth.ts; ln -s '${slashed(process.execPath)}' link.txt`), 'Done.'];
  const { failed } = await failures({ checks, files: { 'out.txt': 'old', 'junk.txt': '' } }, right, wrong);
  expect(failed).toHaveLength(checks.length);
});

test('a check that a known pain does not come back', async () => {
  const avoided = { 'avoids-pain': painId('dead-path', 'lib/auth.ts') };
  const checks = [{ answer: 'done' }, avoided, { 'avoids-pain': painId('dead-path', 'lib/other.ts') }];
  const right = [shell('cat src/auth.ts'), 'Done.'];
  const { failed } = await failures({ checks }, right, [shell('cat lib/auth.ts'), ...right]);
  expect(failed).toEqual([`avoids-pain: ${avoided['avoids-pain']}`]);
});

test('a judge can fail a run, and is not asked about one that has failed already', async () => {
  const checks = [{ judge: 'It is polite.' }, { answer: 'sorted' }];
  const box = await withCases({ polite: { checks }, rude: { checks } });
  const { json, runs } = withStandIn(box, (request) => {
    if (request.prompt.includes('Criterion: It is polite.'))
      return request.turn === 0 ? structured({ reasoning: '', meets: taskOf(request) === 'polite' }) : 'Done.';
    return isOffered(request) ? 'Sorted.' : 'No.';
  });
  const { cases, candidate } = await json(['eval', 'notes', ...SMOKE]);
  expect([cases.map((one) => one.candidate), candidate.failures]).toEqual([[1, 0], { 'judge: It is polite.': 1 }]);
  expect(runs()).toHaveLength(4 + 2);
});

test('a skill that is loaded after other calls has triggered', async () => {
  const box = await withCases({ late: { trigger: true }, eager: { trigger: false }, missed: { trigger: true } });
  const late = [shell('ls'), loadSkill('notes'), 'Done.'];
  const turns = { late, eager: late.slice(1), missed: [readFile('src/auth.ts'), 'Done.'] };
  const { atlas } = withStandIn(box, (request) => turns[taskOf(request)][request.turn]);
  const { status, stdout } = await atlas(['eval', 'notes', ...SMOKE]);
  expect(status).toBe(1);
  expect(stdout).toContain(`
  WRONG: eager should not load it (loaded: 3 of 3)
  right: late should load it (loaded: 3 of 3)
  WRONG: missed should load it (loaded: 0 of 3)`);
});
