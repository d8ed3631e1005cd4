// Version 0.1, built from this repository's history, for tests of what happens while its hooks are still installed.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, realpathSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PACKAGE } from './sandbox.ts';

const COMMIT = 'bf7253d';

/** False in a shallow clone. */
export const HAS_RELEASED = spawnSync('git', ['cat-file', '-e', `${COMMIT}^{commit}`], { cwd: PACKAGE }).status === 0;

/** Gives the folder of the built package, which the caller removes. */
export function buildReleased() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'atlas-released-')));
  const archive = execFileSync('git', ['archive', COMMIT, '--', ':!test'], { cwd: PACKAGE, maxBuffer: 2 ** 28 });
  execFileSync('tar', ['-x', '-C', folder], { input: archive });
  symlinkSync(join(PACKAGE, 'node_modules'), join(folder, 'node_modules'));
  execFileSync(join(PACKAGE, 'node_modules/.bin/tsx'), ['scripts/build.ts'], { cwd: folder });
  return folder;
}
