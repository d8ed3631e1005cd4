import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { HOOK_EVENTS } from '../../../lib/hosts/claude-code/hook-events.ts';
import { bashFails, miss, prompt, read, readMissing } from '../../support/calls.ts';
import { sandbox } from '../../support/in-sandbox.ts';

const SILENT = { status: 0, stdout: '', stderr: '' };

/** Leaves the header alone, which is all that V8 checks. */
const flipped = (bytes) => bytes.map((byte, at) => (at > 1000 && at % 7 === 0 ? ~byte : byte));

test.each([
  ['flipped in the middle', flipped],
  ['changed in one word', (bytes) => Buffer.from(bytes.toString('latin1').replaceAll('query', 'qUery'), 'latin1')],
  ['empty', (bytes) => bytes.subarray(0, 0)],
  ['cut off', (bytes) => bytes.subarray(0, bytes.length >> 1)],
  ['of other bytes', (bytes) => Buffer.alloc(bytes.length, 'x')],
  ['too large to read', () => Buffer.alloc(5 << 20, 'x')],
])('a code cache that is %s loses no event, and is replaced', async (_, spoil) => {
  const box = await sandbox().init();
  const search = (term) => box.runHook(box.payload(miss(`rg ${term}`)), { from: box.plugin });
  await search('first');
  const folder = join(box.plugin, 'dist/cache');
  const file = join(
    folder,
    readdirSync(folder).find((name) => /^PostToolUse-record-.*\.bin$/.test(name)),
  );
  const whole = readFileSync(file);
  writeFileSync(file, spoil(whole));

  expect(await search('second')).toEqual(SILENT);
  expect(box.history().map(({ query }) => query)).toEqual(['first', 'second']);
  const replaced = readFileSync(file);
  expect(replaced.subarray(0, 16)).toEqual(whole.subarray(0, 16));
  expect(replaced.length).toBeGreaterThan(0.75 * whole.length);
});

function cacheFiles(box) {
  const folder = join(box.plugin, 'dist/cache');
  return readdirSync(folder).flatMap((name) => (name.endsWith('.bin') ? join(folder, name) : []));
}

test('damage to the cache of any job outlives no run', async () => {
  const box = await sandbox().init();
  const runEveryJob = async (session) => {
    const steps = [miss('rg a'), read(box.path('a')), bashFails('x'), readMissing(box.path('b')), prompt('Go on.')];
    for (const step of ['SessionStart', ...steps, 'SessionEnd'])
      expect(await box.runHook(box.payload(step, { session }), { from: box.plugin })).toMatchObject({ status: 0 });
  };
  await runEveryJob('first');
  const damaged = cacheFiles(box).map((file) => [file, flipped(readFileSync(file))]);
  expect(damaged).toHaveLength(5);
  for (const [file, bytes] of damaged) writeFileSync(file, bytes);

  await runEveryJob('second');
  expect(await box.json(['status'])).toMatchObject({ searches: 2, episodes: 2, faults: 0 });
  expect(damaged.filter(([file, bytes]) => readFileSync(file).equals(bytes))).toEqual([]);
});

test.each([
  ['a folder in the place of the cache', (file) => mkdirSync(join(file, 'inner'), { recursive: true })],
  [
    'a file in the place of its folder',
    (file) => {
      rmSync(dirname(file), { recursive: true });
      writeFileSync(dirname(file), '');
    },
  ],
])('%s loses no event, and is replaced', async (_, spoil) => {
  const box = await sandbox().init();
  const search = (term) => box.runHook(box.payload(miss(`rg ${term}`)), { from: box.plugin });
  await search('first');
  const [file] = cacheFiles(box);
  rmSync(file);
  spoil(file);
  expect(await search('second')).toEqual(SILENT);
  expect([box.history().length, statSync(file).isFile()]).toEqual([2, true]);
});

test.each([
  ['is cut off', (bytes) => bytes.subarray(0, 5000), 'on PostToolUse it ran, but recorded nothing'],
  [
    'is changed in code that no trial reaches',
    (bytes) => String(bytes).replace('keep failing', 'keep f-----g'),
    'dist/hook-main.cjs is missing or damaged',
  ],
])('doctor fails a plugin whose hook bundle %s, and init repairs it', async (_, spoil, detail) => {
  const box = await sandbox().init();
  const file = join(box.plugin, 'dist/hook-main.cjs');
  writeFileSync(file, spoil(readFileSync(file)));
  expect(await box.atlas(['doctor'])).toMatchObject({ status: 1, stdout: expect.stringContaining(detail) });
  expect((await (await box.init()).atlas(['doctor'])).status).toBe(0);
});

test('doctor runs every hook', async () => {
  const box = await sandbox().init();
  await box.atlas(['doctor']);
  expect(cacheFiles(box)).toHaveLength(HOOK_EVENTS.length);
});
