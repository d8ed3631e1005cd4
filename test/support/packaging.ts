// Packs and installs a copy of this checkout, so that the dist/ which other tests run is never touched.
import { execFileSync, spawn } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { expect } from 'vitest';
import { claude, settled, shell } from './claude.ts';
import { outputOf, PACKAGE } from './sandbox.ts';

/** What a clone would hold if everything were committed, without the tests. */
export function sourceCopy(box, name = 'the (sourcé)') {
  const folder = join(box.base, name);
  const listed = execFileSync('git', ['ls-files', '-zco', '--exclude-standard', ':!test'], { cwd: PACKAGE });
  for (const path of String(listed).split('\0'))
    if (path && existsSync(join(PACKAGE, path))) cpSync(join(PACKAGE, path), join(folder, path));
  return folder;
}

/** The way to the registry, and the cache, are the developer's own. Everything else is the sandbox's. */
export async function npm(box, args, cwd = box.base) {
  const own = (name, file) => process.env[`npm_config_${name}`] ?? join(userInfo().homedir, file);
  const network = Object.entries(process.env).filter(([name]) =>
    /^(npm_config_(registry|cafile)|NODE_EXTRA_CA_CERTS|\w+_proxy)$/i.test(name),
  );
  const env = {
    ...box.env,
    ...Object.fromEntries(network),
    npm_config_userconfig: own('userconfig', '.npmrc'),
    npm_config_cache: own('cache', '.npm'),
    npm_config_update_notifier: 'false',
  };
  const run = await outputOf(spawn('npm', [...args, '--prefer-offline', '--no-audit', '--no-fund'], { cwd, env }));
  if (run.status !== 0) throw new Error(run.stderr);
  return run.stdout;
}

/** The command as it is installed at that path. */
export function commandAt(box, file) {
  return (...args) => execFileSync(file, args, { cwd: box.root, env: box.env, encoding: 'utf8' });
}

/** A real session searches for the term, and the hooks record that once. */
export async function expectHooksToFire(box, term) {
  const before = box.history().map(({ query }) => query);
  await claude(box, [shell(`grep -rn ${term} src`)]);
  await settled(box);
  expect(box.history().map(({ query }) => query)).toEqual([...before, term]);
}
