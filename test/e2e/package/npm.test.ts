import { existsSync, readdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { sandbox } from '../../support/in-sandbox.ts';
import { commandAt, expectHooksToFire, npm, sourceCopy } from '../../support/packaging.ts';
import { PACKAGE } from '../../support/sandbox.ts';

const SLOW = { timeout: 600_000 };

async function install(box, prefixName, ...what) {
  const prefix = join(box.base, prefixName);
  await npm(box, ['install', '--global', '--prefix', prefix, ...what]);
  return { prefix, atlas: commandAt(box, join(prefix, 'bin/atlas')) };
}

async function expectToWork(box, atlas) {
  expect(JSON.parse(atlas('scan', '--sample', '--json')).pains).not.toEqual([]);
  atlas('init', '--yes');
  await expectHooksToFire(box, 'first');
}

test('a packed tarball works, and moving or upgrading it keeps hooks and evidence', SLOW, async () => {
  const box = sandbox();
  const source = sourceCopy(box);
  symlinkSync(join(PACKAGE, 'node_modules'), join(source, 'node_modules'));
  const pack = async () => join(source, JSON.parse(await npm(box, ['pack', '--json'], source))[0].filename);
  const { prefix, atlas } = await install(box, 'tools (é)', await pack());
  expect(readdirSync(join(prefix, 'lib/node_modules/spiral-atlas'))).not.toContain('node_modules');
  await expectToWork(box, atlas);
  atlas('wrong', 'we use pnpm');

  const moved = join(box.base, '道具 (moved)');
  renameSync(prefix, moved);
  const checks = (command) =>
    JSON.parse(command('doctor', '--json'))
      .checks.map(({ detail }) => detail)
      .join();
  expect(checks(commandAt(box, join(moved, 'bin/spiral-atlas')))).toContain('The hook of the plugin ran');

  await npm(box, ['version', '99.0.0', '--no-git-tag-version'], source);
  const next = await install(box, '道具 (moved)', await pack());
  expect([next.atlas('--version'), checks(next.atlas)]).toEqual(['99.0.0\n', expect.stringContaining('another build')]);
  next.atlas('init', '--yes');
  expect(checks(next.atlas)).not.toContain('another build');
  rmSync(moved, { recursive: true });
  await expectHooksToFire(box, 'second');
  expect((await box.json(['status'])).pains.map(({ kind }) => kind)).toEqual(['correction']);
});

test('an install from a git URL builds itself, without fetching the host', SLOW, async () => {
  const box = sandbox();
  const source = sourceCopy(box, 'source');
  for (const args of [
    ['init', '-q'],
    ['add', '-A'],
    ['commit', '-qm', 'all'],
  ])
    box.git('-C', source, ...args);
  expect(existsSync(join(source, 'dist'))).toBe(false);
  expect(box.read(join(source, 'package-lock.json'))).not.toContain('@anthropic-ai/claude-code');
  const { atlas } = await install(box, 'tools (é)', '--install-links', `git+${pathToFileURL(source)}`);
  rmSync(source, { recursive: true });
  await expectToWork(box, atlas);
});
