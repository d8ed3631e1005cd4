import { existsSync, mkdirSync, utimesSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { withBriefLock, withLock } from '../../lib/storage/lock.ts';
import { sandbox } from '../support/in-sandbox.ts';

const KINDS = { brief: withBriefLock, renewed: withLock };

test.each([
  ['brief', 'brief'],
  ['brief', 'renewed'],
  ['renewed', 'brief'],
])('a %s lock makes a %s one wait its turn, or give up', async (first, second) => {
  const name = sandbox().path('ledger');
  const order = [];
  let waiting = Promise.resolve();
  await KINDS[first](name, 0, async () => {
    await expect(KINDS[second](name, 0, () => order.push('impatient'))).rejects.toThrow('Another process holds');
    waiting = KINDS[second](name, 10_000, () => order.push('second'));
    await setTimeout(60);
    order.push('first');
  });
  await waiting;
  expect([order, existsSync(`${name}.lock`)]).toEqual([['first', 'second'], false]);
});

test('a brief lock takes over from a killed holder, and makes its folder if need be', async () => {
  const box = sandbox();
  mkdirSync(box.path('ledger.lock'));
  utimesSync(box.path('ledger.lock'), 0, 0);
  for (const name of ['ledger', 'not/there/ledger'])
    expect(await withBriefLock(box.path(name), 0, () => existsSync(box.path(`${name}.lock`)))).toBe(true);
});

test('work that fails under a brief lock runs once, and frees the lock', async () => {
  const name = sandbox().path('ledger');
  let runs = 0;
  const fail = () => {
    throw new Error(`run ${++runs}`);
  };
  await expect(withBriefLock(name, 0, fail)).rejects.toThrow('run 1');
  expect([runs, existsSync(`${name}.lock`)]).toEqual([1, false]);
});
