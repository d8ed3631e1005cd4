// Installs dependencies when they are missing or older than the lock file, so that `npm start` and `npm test` work on
// a fresh clone. It is plain JavaScript because it runs before tsx is there.
//   --if-missing  for `prepare`, which npm also runs at the end of an install of its own
//   --host        also the Claude Code that the tests drive
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';

// Not a devDependency: npm fetches all of those to install us from a git URL, and this one is 300 MB.
const HOST = { name: '@anthropic-ai/claude-code', version: '2.1.358' };

const modifiedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function npm(command) {
  // The flags undo what an outer `npm install --global` or `npm pack --dry-run` hands down.
  const flags = '--include=dev --global=false --dry-run=false --no-audit --no-fund';
  // Its output goes to stderr, so that `npm start --silent -- --json` prints only JSON.
  const { status } = spawnSync(`npm ${command} ${flags}`, { shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

const needsInstall = process.argv.includes('--if-missing')
  ? !existsSync('node_modules/tsx')
  : modifiedAt('node_modules/.package-lock.json') < modifiedAt('package-lock.json');
// No script is needed, and `prepare` would build a second time.
if (needsInstall) npm('ci --ignore-scripts');

const manifest = `node_modules/${HOST.name}/package.json`;
const hasHost = existsSync(manifest) && JSON.parse(readFileSync(manifest, 'utf8')).version === HOST.version;
if (process.argv.includes('--host') && !hasHost) npm(`install --no-save ${HOST.name}@${HOST.version}`);
