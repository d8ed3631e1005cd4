import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sandbox } from '../support/in-sandbox.ts';

test('init and uninstall keep the bytes of a .git/info/exclude that is not UTF-8', async () => {
  const box = sandbox({ 'a.txt': '' });
  const file = box.path('.git/info/exclude');
  box.write('.git/info/exclude', '');
  writeFileSync(file, 'caf\xe9/\n', 'latin1');
  await box.init();
  expect(readFileSync(file, 'latin1')).toMatch(/^caf\xe9\/\n.*permission rules/s);
  expect((await box.atlas(['uninstall', '--yes'])).status).toBe(0);
  expect(readFileSync(file, 'latin1')).toBe('caf\xe9/\n');
});
