// Doctor tries the installed hooks by starting them.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../../support/in-sandbox.ts';

test('doctor tells never fired, quiet and failing apart, and init repairs a broken hook', async () => {
  const box = sandbox();
  const verdict = async () => {
    const { status, stdout } = await box.atlas(['doctor']);
    return [status, stdout.trim().split('\n').at(-1).split(/[:.]/)[0]];
  };
  expect(await verdict()).toEqual([1, 'Not installed']);
  await box.init();
  expect(await verdict()).toEqual([0, 'Never fired']);
  expect(await verdict()).toEqual([0, 'Never fired']);
  await box.deliver(['SessionStart']);
  expect(await verdict()).toEqual([0, 'Healthy and quiet']);
  rmSync(join(box.plugin, 'dist/hook-main.cjs'));
  expect(await verdict()).toEqual([1, 'Failing']);
  await box.init();
  await box.builtHook('');
  expect(await verdict()).toEqual([1, 'Failing']);
  expect((await box.atlas(['doctor', '--clear'])).status).toBe(0);
  box.write('.claude/settings.local.json', '{"disableAllHooks": true}');
  expect((await box.atlas(['doctor'])).stdout).toContain('disableAllHooks');
});

test('doctor names a double registration, and a pinned Node that is gone', async () => {
  const box = await (await sandbox().init('--pin-node')).init('--settings');
  const hooks = join(box.plugin, 'hooks/hooks.json');
  expect((await box.atlas(['doctor'])).stdout).toContain('registered twice');
  expect((await box.init()).read(hooks)).toContain(process.execPath);
  box.write(hooks, box.read(hooks).replaceAll(process.execPath, '/gone/node'));
  expect((await box.atlas(['doctor'])).stdout).toContain('/gone/node could not be started');
  expect((await (await box.init()).json(['doctor'])).state).toBe('never-fired');
});
