import { expect, test } from 'vitest';
import { tasks, withCases } from '../support/cases.ts';
import { stored } from '../support/skills.ts';

/** With the skill it sorts all but t1. Each run leaves a line in the file that $TALLY names. */
const AGENT = 'echo >> "$TALLY"; if [ -d .agents/skills/notes ] && ! grep -q t1; then echo sorted; else echo no; fi';

async function machine(cases = { ...tasks(6), other: { trigger: false } }) {
  const box = await withCases(cases);
  box.commit();
  const env = { TALLY: box.path('../tally'), TMPDIR: box.folder('../tmp') };
  const evaluate = (...args) => box.atlas(['eval', 'notes', '--agent-command', AGENT, '--json', ...args], { env });
  return { box, evaluate, runs: () => box.read('../tally').length };
}

test("shards share the runs, and merge to one machine's result", async () => {
  const [whole, merger, ...workers] = [await machine(), await machine(), await machine(), await machine()];
  const folder = merger.box.path('../shards');
  for (const [at, { evaluate }] of workers.entries())
    expect((await evaluate('--yes', '--shard', `${at + 1}/2`, '--out', `${folder}/job-${at}/shard.json`)).status).toBe(
      0,
    );
  const { status, stdout } = await whole.evaluate('--yes');
  expect(JSON.parse(stdout)).toMatchObject({ verdict: 'better', candidate: { passed: { hits: 25, n: 30 } } });
  expect(await merger.evaluate('--merge', folder)).toMatchObject({ status, stdout });
  expect(await merger.evaluate()).toMatchObject({ status, stdout });
  expect([whole.runs(), merger.runs(), workers[0].runs() + workers[1].runs()]).toEqual([63, 0, 63]);
  expect(workers[0].runs()).toBeLessThan(35);
});

test('a missing, doubled, damaged or foreign shard is named, and nothing is kept', async () => {
  const [worker, merger] = [await machine(tasks(1)), await machine(tasks(1))];
  const small = ['--anyway', '--pairs', '3'];
  const [one, two, three] = await Promise.all(
    [1, 2, 3].map(async (index) => {
      const file = merger.box.path(`../${index}.json`);
      await worker.evaluate(...small, '--yes', '--shard', `${index}/3`, '--out', file);
      return file;
    }),
  );
  const refusal = async (...args) => {
    const { status, stderr } = await merger.evaluate(...small, ...args);
    return status === 2 ? stderr : '';
  };
  const altered = (change) => {
    merger.box.write('../odd.json', change(merger.box.read(three)));
    return refusal('--merge', one, two, '../odd.json');
  };
  expect(await refusal('--merge', two)).toContain('Missing: shard 1/3, 3/3.');
  expect(await altered(() => merger.box.read(two))).toContain('are both shard 2/3');
  expect(await altered((text) => text.slice(0, 50))).toMatch(/odd\.json.* is no shard/);
  expect(await altered((text) => text.replace('"passed":false', '"passed":true'))).toMatch(/odd\.json.* is no shard/);
  expect(await altered((text) => JSON.stringify({ ...JSON.parse(text), runs: {} }))).toMatch(/odd\.json.* lacks a run/);
  expect(await refusal('--shard', '4/3', '--out', 'x')).toContain('as in 2/4');
  expect(await refusal('--shard', '1/3')).toContain('go together');
  expect(await refusal()).toContain('To run: 6 runs of 1 case.');
  merger.box.write(stored('notes'), `${merger.box.read(stored('notes'))}More.\n`);
  expect(await refusal('--merge', one, two, three)).toMatch(/1\.json.* is a shard of another evaluation/);
});
