import { describe, expect, test } from 'vitest';
import { regressionOutcomeOf } from '../../lib/evals/regression.ts';
import {
  CASES,
  follower,
  isOffered,
  PROMOTE,
  RULE,
  recorded,
  SMOKE,
  smokeOutcome,
  sortsIfTold,
  tasks,
  withCases,
  writeCases,
} from '../support/cases.ts';
import { shell } from '../support/claude.ts';
import { ENTRY, MIRRORS, skillText, withSkills } from '../support/skills.ts';
import { withStandIn } from '../support/stand-in-agent.ts';

describe('a full evaluation', () => {
  test('finds a skill worse that saves tokens by giving up', async () => {
    const box = await withCases(tasks(6), {
      status: 'experimental',
      body: 'Give up.',
      extra: 'disable-model-invocation: true\n',
    });
    const read = { name: 'Read', input: { file_path: 'src/auth.ts' } };
    const { atlas } = withStandIn(box, ({ text, turn }) =>
      text.includes('Give up.') ? 'No.' : [read, 'Sorted.'][turn],
    );
    const { status, stdout } = await atlas(['eval', 'notes', '--yes']);
    expect(stdout).toMatch(/^Mean tokens +1100 +2200$[\s\S]+30 runs: answer: sorted[\s\S]+Verdict: worse\./m);
    expect([status, recorded(box), (await box.atlas(PROMOTE)).status]).toEqual([1, ['eval fail'], 1]);
  });
});

test.each([
  ['no-worse', 15, [true], 0, [true, 'pass']],
  ['better', 14, [true], 0, [true, 'fail']],
  ['better', 30, [true, false], 0, [false, 'fail']],
  ['better', 30, [null], 0, [false, 'inconclusive']],
  ['better', 30, [null], null, [true, 'pass']],
  ['inconclusive', 30, [], 0, [false, 'inconclusive']],
])('%s with %d of 30, triggers %j and wasted calls %s stands as %j', (verdict, hits, passes, wasted, expected) => {
  const triggers = passes.map((passed) => ({ id: 'a', passed }));
  const { holds, result } = regressionOutcomeOf(
    { verdict, triggers, candidate: { passed: { hits, n: 30 }, wasted } },
    true,
  );
  expect([holds, result]).toEqual(expected);
});

test('nothing is spent where no verdict can come of it', async () => {
  const box = await withCases(tasks(6));
  const { atlas, runs } = withStandIn(box, () => 'Sorted.');
  const refusal = async (...args) => {
    const { status, stderr } = await atlas(['eval', ...args, '--yes']);
    return status === 2 ? stderr : '';
  };
  expect(await refusal('notes', '--pairs', '4')).toContain('this has 6 and 4');
  expect(await refusal('notes', '--case', 't1')).toContain('this has 1 and 5');
  expect(await refusal('notes', '--case', 't9')).toContain('No case is named `t9`. There are: t1, t2');
  expect(await refusal('nots')).toContain("`nots` is no skill's name");
  expect(await refusal('retrieval-methodology')).toContain('holds no cases');
  writeCases(box, { t1: { checks: [{ answer: 'sorted' }, { judge: 'It is polite.' }] } });
  expect(await refusal('notes', '--max-runs', '69')).toContain('up to 70 runs, and the cap is 69');
  box.write(`${CASES}/copy.md`, box.read(`${CASES}/t2.md`));
  expect(await refusal('notes')).toContain('`copy` and `t2` are the same');
  expect([runs(), recorded(box)]).toEqual([[], []]);
});

test('finished runs stand until --fresh or a change to a tracked file of the copy', async () => {
  const box = await withCases(tasks(1));
  let answer = 'Sorted.';
  const { json, runs } = withStandIn(box, () => answer);
  const passesAndRuns = async (...flags) => [
    (await json(['eval', 'notes', ...SMOKE, ...flags])).candidate.passed.hits,
    runs().length,
  ];
  expect(await passesAndRuns()).toEqual([1, 2]);
  answer = 'No.';
  expect(await passesAndRuns()).toEqual([1, 2]);
  expect(await passesAndRuns('--fresh')).toEqual([0, 4]);
  expect(await passesAndRuns()).toEqual([0, 4]);
  box.git('add', CASES);
  box.git('commit', '-q', '-m', 'Only cases');
  expect(await passesAndRuns()).toEqual([0, 4]);
  box.write('src/new.ts', '');
  box.commit();
  expect(await passesAndRuns()).toEqual([0, 6]);
  box.write('src/new.ts', 'Not committed yet.\n');
  expect(await passesAndRuns()).toEqual([0, 8]);
  box.commit();
  expect(await passesAndRuns()).toEqual([0, 8]);
});

test('a judge that gave no answer is asked again', async () => {
  const box = await withCases({ t1: { checks: [{ answer: 'sorted' }, { judge: 'It is polite.' }] } });
  const agent = 'if [ -n "$ATLAS_SCHEMA_FILE" ]; then echo "$JUDGE"; else echo sorted; fi';
  const scored = (JUDGE) => box.json(['eval', 'notes', ...SMOKE, '--agent-command', agent], { env: { JUDGE } });
  expect((await scored('Hm.')).candidate.passed).toEqual({ hits: 0, n: 0 });
  expect((await scored('{"reasoning": "", "meets": true}')).candidate.passed).toEqual({ hits: 1, n: 1 });
});

test('a skill that passes more runs is still worse if it gets the task done less often', async () => {
  const checks = [{ answer: 'sorted' }, { 'answer-lacks': 'detour' }];
  const box = await withCases(Object.fromEntries(Object.keys(tasks(6)).map((id) => [id, { checks }])));
  const agent =
    'if [ -d .agents/skills/notes ]; then grep -q "t[123]" && echo sorted; true; else echo sorted by a detour; fi';
  expect(await box.json(['eval', 'notes', '--yes', '--agent-command', agent])).toMatchObject({
    verdict: 'worse',
    candidate: { passed: { hits: 15 }, done: { hits: 15 } },
    baseline: { passed: { hits: 0 }, done: { hits: 30 } },
    reason: 'it gets the task done less often',
  });
});

describe('the skill that is tried', () => {
  test("is the change that waits, against the live text and on that one's cases", async () => {
    const box = await withSkills({ notes: { status: 'experimental' } });
    await box.atlas(['skills', 'propose', 'notes', ...ENTRY], { input: 'Put fixes first.' });
    writeCases(box, { new: { checks: [{ answer: 'proposed' }] }, old: { checks: [{ answer: 'live' }] } });
    const agent = follower(({ text }) =>
      text.includes(RULE) ? 'Live.' : text.includes('fixes first') ? 'Proposed.' : '?',
    );
    expect(await smokeOutcome(withStandIn(box, agent), 'notes')).toEqual(['live', [1, 0], [0, 1]]);
  });

  test("may be one of the user's, left in place", async () => {
    const box = writeCases(await withSkills(), tasks(1), '.claude/skills/notes/evals');
    box.write('.claude/skills/notes/SKILL.md', skillText('notes'));
    expect(await smokeOutcome(withStandIn(box, sortsIfTold(RULE)), 'notes')).toEqual(['nothing', [1, 0]]);
  });
});

test.each([
  ['the store', 'notes', '.atlas/skills/notes'],
  ['a folder', 'tools/notes', 'tools/notes'],
])('the cases of a skill in %s reach no mirror, no copy and no history', async (_, typed, folder) => {
  const box = writeCases(await withSkills(), { t1: { checks: [{ answer: 'held-out' }] } }, `${folder}/evals`);
  box.write(`${folder}/SKILL.md`, skillText('notes'));
  await box.atlas(['skills', 'sync', '--mode', 'full']);
  box.commit();
  const search = `grep -rhs -e held-out -e 'by kind' -e 'function login' .; git log --all -p | grep -e held-out -e 'by kind' -e 'function login'`;
  const { json, model } = withStandIn(box, (request) => {
    if (request.turn === 0) return shell(search);
    if (request.turn === 1 && isOffered(request)) return { name: 'Skill', input: { skill: 'notes' } };
    const own = /Base directory for this skill: (.*?)\\n/.exec(request.text)?.[1];
    return request.turn === 2 ? shell(`ls -R '${own}'`) : 'Done.';
  });
  await json(['eval', typed, ...SMOKE]);
  const resultsAt = (at) => model.requests.filter(({ turn }) => turn === at).map(({ result }) => result.trim());
  expect(resultsAt(1)).toEqual(Array(2).fill('export function login() {}\n+export function login() {}'));
  expect(resultsAt(3)).toEqual([expect.stringMatching(/notes:\nSKILL\.md$/)]);
  const mirrored = JSON.stringify(MIRRORS.map((mirror) => box.snapshot(box.folder(mirror))));
  expect([mirrored.includes(RULE), mirrored.includes('held-out')]).toEqual([typed === 'notes', false]);
});
