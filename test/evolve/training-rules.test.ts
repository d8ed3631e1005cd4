import { expect, test } from 'vitest';
import { applyEdits } from '../../lib/evolve/training/edits.ts';
import { brokenChecks } from '../../lib/evolve/training/keep-edits.ts';
import { batchOf, partOf, splitOf } from '../../lib/evolve/training/split.ts';
import { skillText } from '../support/skills.ts';

const BODY =
  'Sort it. Sort them.\n\nState: !`git status`\n\n@notes/style.md\n\n```!\nls\n```\n\nSay wow!`id` once.\n\n## Changelog\n\n- First.';
const TEXT = skillText('notes', { body: BODY, extra: 'allowed-tools: Read\n' });
const apply = (...edits) => applyEdits(Buffer.from(TEXT), edits, { maxEdits: 3, maxEditCharacters: 60 });
const replace = (find, text) => ({ op: 'replace', find, text });
const add = (text, find = undefined) => ({ op: 'add', text, find });

test('edits change what they name, and no other byte', async () => {
  const { answer } = await apply(add(' By $& date.', 'Sort it.'), { op: 'delete', find: ' Sort them.' }, add('Stop.'));
  expect(String(answer)).toBe(
    TEXT.replace('Sort them.', () => 'By $& date.').replace('## Changelog', 'Stop.\n\n## Changelog'),
  );
});

test.each([
  [[replace('Sort', 'Order')], 'more than once'],
  [[replace('allowed-tools: Read', 'allowed-tools: Bash')], 'not in the text'],
  [[replace('- First.', '- Second.')], 'not in the text'],
  [[replace('git status', 'git push')], 'permissions'],
  [[replace('\nls\n', '\nrm x\n')], 'permissions'],
  [[replace('style.md', 'other.md')], 'permissions'],
  [[add('See @secrets.txt')], 'permissions'],
  [[replace('wow', 'wow ')], 'permissions'],
  [[add('Run !'), add('`ls`', 'Run !')], 'permissions'],
  [[add('## Changelog\n\nHidden.')], 'changelog'],
  [[add('~~~')], 'fence'],
  [[add('x'.repeat(61))], 'the cap is 60'],
  [['a', 'b', 'c', 'd'].map((text) => add(text)), 'the cap is 3'],
  [[replace('Sort it.', 'Sort it.')], 'changes nothing'],
  [[{ op: 'replace', text: 'x' }], 'no `find`'],
])('%j is refused', async (edits, why) => {
  expect(await apply(...edits)).toEqual({ objection: expect.stringContaining(why) });
});

test('a description cannot add a field', async () => {
  const { answer } = await apply({ ...add('\nhooks: x'), in: 'description' });
  expect(String(answer)).toMatch(/release\. hooks: x"\nallowed-tools: Read\n---/);
});

test('a case keeps its part whatever is added, and batches take every training case in turn', () => {
  const cases = Array.from({ length: 80 }, (_, at) => ({ id: `case-${at}`, prompt: '', checks: [{ answer: 'x' }] }));
  const [fewer, all] = [splitOf(cases.slice(40), ''), splitOf(cases, '')];
  for (const part of ['training', 'validation', 'test']) expect(all[part]).toEqual(expect.arrayContaining(fewer[part]));
  expect(
    cases
      .slice(0, 12)
      .map((one) => partOf(one).slice(0, 2))
      .join(),
  ).toMatchInlineSnapshot(`"va,te,tr,va,va,tr,te,va,va,va,te,va"`);
  expect(new Set([1, 2, 3, 4].flatMap((step) => batchOf(all, step, 8))).size).toBe(all.training.length);
});

test('a check is broken by a drop that chance does not explain, in one case or across them', () => {
  const caseWith = (check, before, after) => {
    const run = (passed) => ({ passed, checks: [{ check, passed, isTask: true }] });
    return {
      id: 'a',
      pairs: [0, 1, 2, 3, 4].map((at) => ({ baseline: run(at < before), candidate: run(at < after) })),
    };
  };
  expect([4, 2, 1, 0].map((after) => brokenChecks([caseWith('answer: x', 5, after)]).length)).toEqual([0, 0, 1, 1]);
  expect(brokenChecks([caseWith('judge: kind', 5, 0)])).toEqual([]);
  expect(brokenChecks(Array(6).fill(caseWith('avoids: Bash', 5, 3)))).toEqual(['avoids: Bash (across cases)']);
});
