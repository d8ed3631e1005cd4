import { expect, test } from 'vitest';
import { tasks, withCases } from '../support/cases.ts';
import { stored } from '../support/skills.ts';

/** With the skill it sorts all but t1. Each run leaves a line in the file that $TALLY names. */
const AGENT = 'echo >> "$TALLY"; if [ -d .agents/skills/notes ] && ! grep -q t1; then echo sorted; else echo no; fi';

function machine(cases = { ...tasks(6), other: { trigger: false } }) {
  const box = withCases(cases);
  box.commit();
  const env = { TALLY: box.path('../tally'), TMPDIR: box.folder('../tmp') };
  const evaluate = (...args) => box.atlas(['eval', 'notes', '--agent-command', AGENT, '--json', ...args], { env });
  return { box, evaluate, runs: () => box.read('../tally').length };
}

test("shards share the runs, and merge to one machine's result", () => {
  const [whole, merger, ...workers] = [machine(), machine(), machine(), machine()];
  const folder = merger.box.path('../shards');
  for (const [at, { evaluate }] of workers.entries())
    expect(evaluate('--yes', '--shard', `${at + 1}/2`, '--out', `${folder}/job-${at}/shard.json`).status).toBe(0);
  const { status, stdout } = whole.evaluate('--yes');
  expect(JSON.parse(stdout)).toMatchObject({ verdict: 'better', candidate: { passed: { hits: 25, n: 30 } } });
  expect(merger.evaluate('--merge', folder)).toMatchObject({ status, stdout });
  expect(merger.evaluate()).toMatchObject({ status, stdout });
  expect([whole.runs(), merger.runs(), workers[0].runs() + workers[1].runs()]).toEqual([63, 0, 63]);
  expect(workers[0].runs()).toBeLessThan(35);
});

test('a missing, doubled, damaged or foreign shard is named, and nothing is kept', () => {
  const [worker, merger] = [machine(tasks(1)), machine(tasks(1))];
  const small = ['--anyway', '--pairs', '3'];
  const [one, two, three] = [1, 2, 3].map((index) => {
    const file = merger.box.path(`../${index}.json`);
    worker.evaluate(...small, '--yes', '--shard', `${index}/3`, '--out', file);
    return file;
  });
  const refusal = (...args) => {
    const { status, stderr } = merger.evaluate(...small, ...args);
    return status === 2 ? stderr : '';
  };
  const altered = (change) => {
    merger.box.write('../odd.json', change(merger.box.read(three)));
    return refusal('--merge', one, two, '../odd.json');
  };
  expect(refusal('--merge', two)).toContain('Missing: shard 1/3, 3/3.');
  expect(altered(() => merger.box.read(two))).toContain('are both shard 2/3');
  expect(altered((text) => text.slice(0, 50))).toMatch(/odd\.json.* is no shard/);
  expect(altered((text) => text.replace('"passed":false', '"passed":true'))).toMatch(/odd\.json.* is no shard/);
  expect(altered((text) => JSON.stringify({ ...JSON.parse(text), runs: {} }))).toMatch(/odd\.json.* lacks a run/);
  expect(refusal('--shard', '4/3', '--out', 'x')).toContain('as in 2/4');
  expect(refusal('--shard', '1/3')).toContain('go together');
  expect(refusal()).toContain('To run: 6 runs of 1 case.');
  merger.box.write(stored('notes'), `${merger.box.read(stored('notes'))}More.\n`);
  expect(refusal('--merge', one, two, three)).toMatch(/1\.json.* is a shard of another evaluation/);
});
