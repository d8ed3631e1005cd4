import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { miss } from '../support/calls.ts';
import { sandbox } from '../support/in-sandbox.ts';

const SILENT = { status: 0, stdout: '', stderr: '' };

test.each([
  ['empty', (bytes) => bytes.subarray(0, 0)],
  ['cut off', (bytes) => bytes.subarray(0, bytes.length >> 1)],
  ['of other bytes', (bytes) => Buffer.alloc(bytes.length, 'x')],
  ['too large to read', () => Buffer.alloc(5 << 20, 'x')],
])('a code cache that is %s loses no event, and is replaced', async (_, spoil) => {
  const box = sandbox().init();
  const search = (term) => box.runHook(box.payload(miss(`rg ${term}`)), { from: box.plugin });
  await search('first');
  const folder = join(box.plugin, 'dist/cache');
  const file = join(
    folder,
    readdirSync(folder).find((name) => /^shell-.*\.bin$/.test(name)),
  );
  const whole = readFileSync(file);
  writeFileSync(file, spoil(whole));

  expect(await search('second')).toEqual(SILENT);
  expect(box.history().map(({ query }) => query)).toEqual(['first', 'second']);
  const replaced = readFileSync(file);
  expect(replaced.subarray(0, 16)).toEqual(whole.subarray(0, 16));
  expect(replaced.length).toBeGreaterThan(0.75 * whole.length);
});
