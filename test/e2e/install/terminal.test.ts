// `init` at a real terminal, which the program `script` provides.
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../../support/in-sandbox.ts';
import { outputOf, PACKAGE } from '../../support/sandbox.ts';

/** Types the next of `keys` at each question. */
function initAtTerminal(box, ...keys) {
  const env = { ...box.env, NODE: process.execPath, ATLAS: join(PACKAGE, 'dist/atlas.cjs') };
  const child = spawn('script', ['-qec', '"$NODE" "$ATLAS" init', '/dev/null'], { cwd: box.root, env });
  child.stdout.on('data', (text) => text.includes('[Y/n]') && child.stdin.write(keys.shift() ?? 'n\n'));
  return outputOf(child, null);
}

test('Ctrl-C at a later question of init installs nothing', async () => {
  const box = sandbox();
  const before = box.snapshot();
  expect((await initAtTerminal(box, 'y\n', '\x03')).status).toBe(130);
  expect(box.snapshot()).toEqual(before);
});

test('init asks once where only the permission rules are left, and does not say that paused hooks will run', async () => {
  const box = await sandbox().init('--no-permissions');
  await box.atlas(['pause']);
  expect((await initAtTerminal(box, 'y\n')).stdout).toMatch(/Already set up[\s\S]*stay paused/);
  expect(box.read('.claude/settings.local.json')).toContain('spiral-atlas heal');
});
