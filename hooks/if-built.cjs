// What a marketplace install starts. One made from a git clone has no dist/, and would otherwise show a hook error on
// every event, so this file needs no build. The copies that `atlas init` makes start dist/hook.cjs directly.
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

// As in lib/project/off-switch.ts.
function isSwitchedOff() {
  return !['', '0', 'false', 'no', 'off'].includes((process.env.ATLAS_OFF ?? '').trim().toLowerCase());
}

if (existsSync(launcher)) require(launcher);
else if (isSessionStart() && process.argv[2] !== 'catch-up' && !isSwitchedOff())
  process.stdout.write(JSON.stringify({ systemMessage: ADVICE }));
