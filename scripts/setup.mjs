// Installs dependencies when they are missing or older than the lock file, so that `npm start` and `npm test` work on
// a fresh clone. It is plain JavaScript because it runs before tsx is there.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';

const modifiedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modifiedAt('node_modules/.package-lock.json') < modifiedAt('package-lock.json')) {
  // Its output goes to stderr, so that `npm start --silent -- --json` prints only JSON.
  const { status } = spawnSync('npm ci --include=dev --no-audit --no-fund', { shell: true, stdio: ['ignore', 2, 2] });
  process.exitCode = status ?? 1;
}
