// The hook script of a marketplace install. It runs the launcher, or tells the user that the plugin was never built, as
// happens with a git clone. It needs no build itself. Copies made by `atlas init` start dist/hook.cjs directly.
const { existsSync, readFileSync } = require('node:fs');
const { join } = require('node:path');

const launcher = join(__dirname, '..', 'dist', 'hook.cjs');
const ADVICE =
  'spiral-atlas is doing nothing, because its plugin came from source that was never built. ' +
  'Run `claude plugin marketplace remove spiral-atlas`, then `npm install` in a clone of its repository, ' +
  'and add that folder as the marketplace.';

function isSessionStart() {
  try {
    return JSON.parse(readFileSync(0, 'utf8')).hook_event_name === 'SessionStart';
  } catch {
    return false;
  }
}

// Repeats lib/project/off-switch.ts, since this file can import nothing that needs a build.
function isSwitchedOff() {
  return !['', '0', 'false', 'no', 'off'].includes((process.env.ATLAS_OFF ?? '').trim().toLowerCase());
}

if (existsSync(launcher)) require(launcher);
else if (isSessionStart() && process.argv[2] !== 'catch-up' && !isSwitchedOff())
  process.stdout.write(JSON.stringify({ systemMessage: ADVICE }));
