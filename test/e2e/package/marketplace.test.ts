import { cpSync, existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claude, runHost, shell } from '../../support/claude.ts';
import { sandbox } from '../../support/in-sandbox.ts';
import { expectHooksToFire, sourceCopy } from '../../support/packaging.ts';
import { PACKAGE } from '../../support/sandbox.ts';

const SLOW = { timeout: 600_000 };

async function installFrom(box, folder) {
  await runHost(box, ['plugin', 'marketplace', 'add', folder]);
  // The host runs `npm ci --ignore-scripts` in its copy, which the plugin does not need.
  await runHost(box, ['plugin', 'install', 'spiral-atlas@spiral-atlas'], { env: { npm_config_offline: 'true' } });
}

test('the marketplace plugin validates, scans, inits and fires, and doctor follows it', SLOW, async () => {
  const box = sandbox();
  const folder = sourceCopy(box);
  cpSync(join(PACKAGE, 'dist'), join(folder, 'dist'), { recursive: true, filter: (path) => !path.endsWith('cache') });
  expect((await runHost(box, ['plugin', 'validate', folder])).stdout).toContain('Validation passed');
  await installFrom(box, folder);
  const { requests } = await claude(box, [shell('spiral-atlas scan --sample && spiral-atlas init --yes --no-import')]);
  expect(requests.at(-1).text).toMatch(/test:unit[\s\S]*The hooks run from the next/);
  expect(existsSync(box.plugin)).toBe(false);
  await expectHooksToFire(box, 'first');
  expect(await box.atlas(['doctor'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('marketplace plugin ran'),
  });

  renameSync(folder, join(box.base, 'elsewhere'));
  expect(await box.atlas(['doctor'])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('marketplace remove'),
  });
  await runHost(box, ['plugin', 'marketplace', 'remove', 'spiral-atlas']);
  await expectHooksToFire(await box.init(), 'second');
});

test('a plugin that was never built says what to do, once, and no hook fails', SLOW, async () => {
  const box = sandbox();
  await installFrom(box, sourceCopy(box));
  const { requests, result } = await claude(box, [shell('spiral-atlas status')]);
  expect(requests.at(-1).text).toContain('this copy was never built');
  const transcript = box.read(box.transcriptPath(result.session_id));
  const fromHooks = transcript.match(/"type":"hook_(?:system_message|\w*error)"/g);
  expect(fromHooks).toEqual(['"type":"hook_system_message"']);
  expect(transcript).toContain('`npm install` in a clone');
});

test('the plugin has the version of the package, by which the host tells an upgrade', () => {
  const versionIn = (file) => JSON.parse(sandbox().read(join(PACKAGE, file))).version;
  expect(versionIn('.claude-plugin/plugin.json')).toBe(versionIn('package.json'));
});
