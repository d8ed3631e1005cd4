import { existsSync, mkdirSync, rmdirSync, utimesSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import { expect, onTestFinished, test, vi } from 'vitest';
import { withLock } from '../../lib/storage/lock.ts';
import { runProcessSync } from '../../lib/util/process.ts';
import { sandbox } from '../support/in-sandbox.ts';

/** Version 0.1 takes its locks with this library, and its hooks may run beside ours. */
async function withLibraryLock(name, waitMs, work) {
  const retries = { retries: Math.floor(waitMs / 50), factor: 1, minTimeout: 50 };
  const release = await lock(name, { realpath: false, retries });
  await work();
  await release();
}

const KINDS = { ours: withLock, "the library's": withLibraryLock };

test.each([
  ['ours', 'ours'],
  ['ours', "the library's"],
  ["the library's", 'ours'],
])('a lock that is %s makes one that is %s wait its turn, or give up', async (first, second) => {
  const name = sandbox().path('ledger');
  const order = [];
  let waiting = Promise.resolve();
  await KINDS[first](name, 0, async () => {
    await expect(KINDS[second](name, 0, () => order.push('impatient'))).rejects.toThrow(
      second === 'ours' ? 'Another process holds' : 'already being held',
    );
    waiting = KINDS[second](name, 10_000, () => order.push('second'));
    await setTimeout(60);
    order.push('first');
  });
  await waiting;
  expect([order, existsSync(`${name}.lock`)]).toEqual([['first', 'second'], false]);
});

test('a lock takes over from a killed holder, and makes its folder if need be', async () => {
  const box = sandbox();
  mkdirSync(box.path('ledger.lock'));
  utimesSync(box.path('ledger.lock'), 0, 0);
  for (const name of ['ledger', 'not/there/ledger'])
    expect(await withLock(box.path(name), 0, () => existsSync(box.path(`${name}.lock`)))).toBe(true);
});

test('work that fails under a lock runs once, and frees the lock', async () => {
  const name = sandbox().path('ledger');
  let runs = 0;
  const fail = () => {
    throw new Error(`run ${++runs}`);
  };
  await expect(withLock(name, 0, fail)).rejects.toThrow('run 1');
  expect([runs, existsSync(`${name}.lock`)]).toEqual([1, false]);
});

test('a lock is renewed during long work, so that nobody takes it for stale', async () => {
  const name = sandbox().path('ledger');
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'Date'] });
  onTestFinished(() => vi.useRealTimers());
  await withLock(name, 0, async () => {
    vi.advanceTimersByTime(60_000);
    await expect(withLock(name, -1, () => {})).rejects.toThrow('Another process holds');
  });
  expect(existsSync(`${name}.lock`)).toBe(false);
});

test("a holder that lost its lock leaves the new holder's alone", async () => {
  const name = sandbox().path('ledger');
  await withLock(name, 0, async () => {
    await setTimeout(20);
    rmdirSync(`${name}.lock`);
    mkdirSync(`${name}.lock`);
  });
  expect(existsSync(`${name}.lock`)).toBe(true);
});

test('a lock is renewed while its holder is blocked in a program, and is still released', async () => {
  const name = sandbox().path('ledger');
  const waitsForRenewal = `const time = () => fs.statSync(process.argv[1]).mtimeMs, first = time();
    setInterval(() => time() > first && process.exit(0), 20);`;
  const run = () => runProcessSync(process.execPath, ['-e', waitsForRenewal, `${name}.lock`], { timeoutMs: 30_000 });
  expect([(await withLock(name, 0, run)).status, existsSync(`${name}.lock`)]).toEqual([0, false]);
});
