import { expect, test } from 'vitest';
import { readCases } from '../../lib/evals/cases/case.ts';
import { splitOf } from '../../lib/evolve/training/split.ts';
import { CASES, withCases } from '../support/cases.ts';
import { structured } from '../support/real-agent.ts';
import { withStandIn } from '../support/stand-in-agent.ts';

const drafted = (name, checks = [{ answer: 'sorted' }]) => ({ name, prompt: `Tidy ${name}.`, checks });
const drafter = (...answers) => {
  let asked = 0;
  return ({ turn }) => (turn === 0 ? structured(answers[Math.min(asked++, answers.length - 1)]) : 'Done.');
};

test('drafted cases are checked, asked for again where too few hold, and overwrite nothing', async () => {
  const box = await withCases({ One: { checks: [{ answer: 'mine' }] } });
  const mine = box.read(`${CASES}/One.md`);
  const first = {
    cases: [
      ...['one', '../../Two', 'three', 'four', 'README'].map((name) => drafted(name)),
      drafted('judged', [{ judge: 'It is good.' }]),
      { ...drafted('outside'), files: { '../x': '' } },
    ],
    shouldTrigger: ['Cut a release.'],
    shouldNotTrigger: ['Release the lock.'],
  };
  const again = { ...first, cases: [drafted('one'), drafted('six', [{ command: 'true', exit: 0 }])] };
  const { atlas, runs } = withStandIn(box, drafter(first, again));
  const { status, stdout } = await atlas(['eval', 'init', 'notes', '--yes']);
  expect([status, stdout]).toEqual([
    0,
    expect.stringMatching(/left out {2}judged: It needs[\s\S]+model-written\. Read/),
  ]);
  expect(readCases(box.path(`${CASES}/..`), '').map(({ id }) => id)).toEqual(
    'One four one-2 readme-2 should-not-trigger should-trigger six three two'.split(' '),
  );
  expect([box.read(`${CASES}/One.md`), box.read(`${CASES}/six.md`)]).toEqual([
    mine,
    expect.stringContaining('by a model'),
  ]);
  expect(runs().map(({ prompt }) => prompt)).toEqual([
    expect.stringMatching(/## Writing cases[\s\S]+Group the entries by kind[\s\S]+Task One/),
    expect.stringContaining('only 5 of the 11 cases'),
    expect.stringContaining('only 6 of the 11 cases'),
  ]);
  expect((await atlas(['eval', 'notes', '--dry-run'])).stderr).toContain('76 runs of 9 cases');
});

test('as many cases are asked for as training needs, and each is put in a part that lacks one', async () => {
  const box = await withCases({});
  const cases = Array.from({ length: 12 }, (_, at) => drafted(`part ${at}`));
  const { atlas, runs } = withStandIn(box, drafter({ cases, shouldTrigger: ['Tidy.'], shouldNotTrigger: ['Hello.'] }));
  await atlas(['eval', 'init', 'notes', '--yes']);
  expect(runs().map(({ prompt }) => prompt)).toEqual([expect.stringContaining('at least 12 cases')]);
  const { training, validation, test: held } = splitOf(readCases(box.path(`${CASES}/..`), ''), '');
  expect([training.length, validation.length, held.length]).toEqual([3, 6, 3]);
});

test('nothing is written when the drafts stay too few', async () => {
  const box = await withCases({});
  const { atlas, runs } = withStandIn(box, drafter({ cases: [drafted('a')], shouldTrigger: [], shouldNotTrigger: [] }));
  const { status, stderr } = await atlas(['eval', 'init', 'notes', '--yes']);
  expect([status, runs().length, box.read(`${CASES}/a.md`)]).toEqual([2, 3, '']);
  expect(stderr).toContain('only 1 of the 6 cases with checks can be used; no prompt should trigger');
});

test('the template needs no model, and keeps an earlier one', async () => {
  const box = await withCases({});
  const files = async (...flags) => (await box.json(['eval', 'init', 'notes', '--template', ...flags])).files;
  expect([await files('--dry-run'), await files(), await files()].flat()).toEqual(
    ['example', 'example', 'example-2'].map((id) => `${CASES}/${id}.md`),
  );
  expect(box.read(`${CASES}/example.md`)).toContain('# - command: npm test');
});
