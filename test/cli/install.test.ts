import { existsSync, lstatSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { miss, readMissing, writeTranscript } from '../support/calls.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { PACKAGE } from '../support/sandbox.ts';

const SETTINGS = '.claude/settings.json';
const THEIRS =
  '{\r\n\t"permissions": { "deny": ["Bash(rm *)"] },\r\n\t"hooks": {\r\n\t\t"SessionStart": [{ "hooks": [{ "type": "command", "command": "true" }] }]\r\n\t}\r\n}';

describe.each([[[]], [['--settings']]])('init %s', (flags) => {
  test('previews with --dry-run, asks first, and changes nothing the second time', async () => {
    const box = sandbox({ [SETTINGS]: THEIRS });
    const before = box.snapshot();
    expect(await box.atlas(['init', '--dry-run', ...flags])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('create  .atlas/config.yaml'),
    });
    expect(await box.atlas(['init', ...flags])).toMatchObject({ status: 2, stderr: expect.stringContaining('--yes') });
    expect(box.snapshot()).toEqual(before);
    const installed = (await box.init(...flags)).snapshot();
    expect((await box.atlas(['init', '--yes', ...flags])).stdout).toContain('Nothing to change');
    expect(box.snapshot()).toEqual(installed);
  });

  test.each(['{\n  "env": {},\n}', '// mine\n{}', '[]'])('refuses the settings %j and writes nothing', async (text) => {
    const box = sandbox({ [SETTINGS]: text });
    const before = box.snapshot();
    expect(await box.atlas(['init', '--yes', ...flags])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('settings.json'),
    });
    expect(box.snapshot()).toEqual(before);
  });

  test.each([{ 'a.txt': '' }, { [SETTINGS]: THEIRS }])('is undone exactly by uninstall, case %#', async (files) => {
    const box = sandbox(files);
    box.write(join(box.home, '.claude/settings.json'), '{}');
    const before = box.snapshot();
    await (await box.init(...flags)).atlas(['doctor']);
    expect((await box.atlas(['uninstall', '--yes'])).status).toBe(0);
    expect(box.snapshot()).toEqual(before);
  });
});

test('--settings merges the template, says its limit, and keeps a symlink and later additions', async () => {
  const box = sandbox({ 'real.json': THEIRS, '.claude/keep': '', '.gitignore': 'dist/\nbin/\n' });
  symlinkSync(box.path('real.json'), box.path(SETTINGS));
  expect((await box.atlas(['init', '--settings', '--yes'])).stdout).toMatch(/only when Claude Code starts in the root/);
  const merged = JSON.parse(box.read(SETTINGS));
  const template = JSON.parse(box.read(join(PACKAGE, 'settings.template.json')));
  expect(merged.hooks).toEqual({
    ...template.hooks,
    SessionStart: [...JSON.parse(THEIRS).hooks.SessionStart, ...template.hooks.SessionStart],
  });
  expect([lstatSync(box.path(SETTINGS)).isSymbolicLink(), existsSync(box.plugin)]).toEqual([true, false]);

  expect((await box.json(['doctor'])).state).toBe('never-fired');
  box.commit();
  expect(box.git('ls-files')).toMatch(/spiral-atlas\/bin\/spiral-atlas[\s\S]*dist\/hook\.cjs/);
  expect(box.git('ls-files')).not.toContain('cache');
  box.write(SETTINGS, JSON.stringify({ ...merged, model: 'opus' }));
  await box.atlas(['uninstall', '--yes']);
  expect(JSON.parse(box.read(SETTINGS))).toEqual({ ...JSON.parse(THEIRS), model: 'opus' });
});

test('init honours CLAUDE_CONFIG_DIR, leaves a foreign folder alone, and imports unless told not to', async () => {
  const box = sandbox();
  writeTranscript(box.transcriptPath('old'), [readMissing(box.path('gone.ts'))], { session: 'old', cwd: box.root });
  box.write(join(box.plugin, 'SKILL.md'), 'mine');
  expect((await box.atlas(['init', '--yes'])).stderr).toContain('not ours');
  rmSync(box.plugin, { recursive: true });
  expect((await (await box.init('--no-import')).json(['status'])).episodes).toBe(0);
  await box.atlas(['uninstall', '--yes']);
  expect((await (await box.init()).json(['status'])).episodes).toBe(1);
  await box.atlas(['init', '--yes'], { env: { CLAUDE_CONFIG_DIR: join(box.base, 'other') } });
  expect(existsSync(join(box.base, 'other/skills/spiral-atlas/dist/hook.cjs'))).toBe(true);
});

test('uninstall keeps the evidence, stops recording, and leaves the plugin to other projects', async () => {
  const box = await sandbox().init();
  const other = join(box.base, 'other');
  box.git('clone', '-q', box.root, other);
  await box.atlas(['init', '--yes'], { cwd: other });
  box.commit();
  await box.deliver([miss('rg one')]);
  expect((await box.atlas(['uninstall', '--yes'])).stdout).toMatch(/still here[\s\S]*stays for 1 other project/);
  await box.deliver([miss('rg two')]);
  expect([box.history().length, box.git('status', '--porcelain')]).toEqual([1, '']);
  await box.atlas(['uninstall', '--yes'], { cwd: other });
  expect(existsSync(box.plugin)).toBe(false);
  await (await box.init()).deliver([miss('rg three')]);
  expect(box.history()).toHaveLength(2);
});

test('uninstall takes the mirrors of the rules along with the rules, and leaves both if they were edited', async () => {
  const box = sandbox();
  const before = box.snapshot(box.root);
  await box.init();
  await box.atlas(['uninstall', '--yes']);
  expect(box.snapshot(box.root)).toEqual(before);

  const rules = '.atlas/skills/retrieval-methodology/SKILL.md';
  await box.init();
  box.write(rules, `${box.read(rules)}\nMine.\n`);
  expect((await box.atlas(['uninstall', '--yes'])).stdout).toContain(`keep    ${rules}`);
  expect(box.read('.claude/skills/retrieval-methodology/SKILL.md')).toContain(rules);
});

test("uninstall says when the hooks that it removes are the team's", async () => {
  const box = await sandbox().init('--settings');
  const preview = async () => (await box.atlas(['uninstall', '--dry-run'])).stdout;
  expect(await preview()).not.toContain('your team');
  box.commit();
  expect(await preview()).toContain('your team');
});
