// Commands at a real terminal, which the program `script` provides.
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../../support/in-sandbox.ts';
import { outputOf, PACKAGE } from '../../support/sandbox.ts';
import { skillText, stored } from '../../support/skills.ts';

/** Types the next of `keys` at each question. */
function atTerminal(box, command, ...keys) {
  const env = { ...box.env, NODE: process.execPath, ATLAS: join(PACKAGE, 'dist/atlas.cjs') };
  const child = spawn('script', ['-qec', `"$NODE" "$ATLAS" ${command}`, '/dev/null'], { cwd: box.root, env });
  child.stdout.on('data', (text) => text.includes('[Y/n]') && child.stdin.write(keys.shift() ?? 'n\n'));
  return outputOf(child, null);
}

test('Ctrl-C at a later question of init installs nothing', async () => {
  const box = sandbox();
  const before = box.snapshot();
  expect((await atTerminal(box, 'init', 'y\n', '\x03')).status).toBe(130);
  expect(box.snapshot()).toEqual(before);
});

test('init asks once where only the permission rules are left, and does not say that paused hooks will run', async () => {
  const box = await sandbox().init('--no-permissions');
  await box.atlas(['pause']);
  expect((await atTerminal(box, 'init', 'y\n')).stdout).toMatch(/Already set up[\s\S]*stay paused/);
  expect(box.read('.claude/settings.local.json')).toContain('spiral-atlas heal');
});

test('skills adopt shows what it will change, and asks first', async () => {
  const box = await sandbox({ '.claude/skills/mine/SKILL.md': skillText('mine') }).init();
  const before = box.snapshot();
  const { stdout } = await atTerminal(box, 'skills adopt mine', 'n\n');
  expect(stdout).toMatch(/This will:[\s\S]*update {2}\.claude\/skills\/mine\/SKILL\.md[\s\S]*Go ahead/);
  expect(box.snapshot()).toEqual(before);
  expect((await atTerminal(box, 'skills adopt mine', 'y\n')).stdout).toContain('Adopted 1 skill.');
  expect(box.read(stored('mine'))).toBe(skillText('mine'));
});
