// The launcher and its guard each read the off switch, in their own process.
import { spawnSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { miss } from '../../support/calls.ts';
import { sandbox } from '../../support/in-sandbox.ts';
import { PACKAGE } from '../../support/sandbox.ts';

test.each([
  ...['', '0', 'false', 'False', 'NO', ' off '].map((value) => [value, false]),
  ...['1', 'true', 'yes'].map((value) => [value, true]),
])('ATLAS_OFF=%j means the same to the launcher, its guard and doctor', async (ATLAS_OFF, isOff) => {
  const box = await sandbox().init();
  await box.builtHook(box.payload(miss('rg x')), { env: { ATLAS_OFF } });
  const guard = join(box.base, 'unbuilt/hooks/if-built.cjs');
  cpSync(join(PACKAGE, 'hooks/if-built.cjs'), guard);
  const input = JSON.stringify(box.payload('SessionStart'));
  expect([
    box.history().length === 0,
    spawnSync(process.execPath, [guard], { input, env: { ATLAS_OFF } }).stdout.length === 0,
    (await box.atlas(['doctor'], { env: { ATLAS_OFF } })).stdout.includes('ATLAS_OFF'),
  ]).toEqual([isOff, isOff, isOff]);
});
