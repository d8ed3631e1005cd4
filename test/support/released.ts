// Version 0.1, built from this repository's history, for tests of what happens while its hooks are still installed.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { extract } from 'tar';
import { PACKAGE, TSX } from './sandbox.ts';
import { TEMPORARY } from './system.ts';

const COMMIT = 'bf7253d';

/** False in a shallow clone. */
export const HAS_RELEASED = spawnSync('git', ['cat-file', '-e', `${COMMIT}^{commit}`], { cwd: PACKAGE }).status === 0;

/** Gives the folder of the built package, which the caller removes. */
export function buildReleased() {
  const folder = mkdtempSync(join(TEMPORARY, 'atlas-released-'));
  const archive = execFileSync('git', ['archive', COMMIT, '--', ':!test'], { cwd: PACKAGE, maxBuffer: 2 ** 28 });
  extract({ cwd: folder, sync: true }).end(archive);
  symlinkSync(join(PACKAGE, 'node_modules'), join(folder, 'node_modules'), 'junction');
  execFileSync(process.execPath, [TSX, 'scripts/build.ts'], { cwd: folder });
  return folder;
}
