// The file that the host starts. It runs a hook bundle through V8's code cache, which saves most of the cost of
// compiling it. The cache sits beside the bundle, never in a project: it is code, and a cloned project is not trusted.
import { existsSync, rmSync } from 'node:fs';
import { writeCodeCache } from '../lib/hosts/claude-code/code-cache.ts';
import { compileBundle, loadBundle } from '../lib/hosts/claude-code/hook-bundle.ts';
import { jobFor, readPayload } from '../lib/hosts/claude-code/payload.ts';
import { isSwitchedOff } from '../lib/project/off-switch.ts';
import { writeWhole } from '../lib/storage/files.ts';
import { BUILD_ID } from '../lib/util/version.ts';

/** A cache holds only the functions that have run so far, so now and then it is offered the ones that ran since. */
const REFRESH_CHANCE = 1 / 8;
/** An offer costs half a hook again, so they become rare once one has added nothing. */
const SETTLED_CHANCE = 1 / 64;

async function launch(): Promise<void> {
  const payload = readPayload(0);
  const [name, job] = jobFor(payload, process.argv[2] === 'catch-up');
  const cacheFile = `${__dirname}/cache/${job}-${BUILD_ID}-${process.version}-${process.arch}.bin`;
  const { script, source, cachedBytes } = compileBundle(name, cacheFile);
  await loadBundle(script).main(payload);

  const settled = `${cacheFile}.settled`;
  const draw = cachedBytes > 0 ? Math.random() : 0;
  if (draw >= REFRESH_CHANCE || (draw >= SETTLED_CHANCE && existsSync(settled))) return;
  const fresh = script.createCachedData();
  if (fresh.length <= cachedBytes) return writeWhole(settled, '');
  writeCodeCache(cacheFile, source, fresh);
  rmSync(settled, { force: true });
}

// Nothing that goes wrong may reach the user's session, and exiting at once skips a slow teardown.
const leave = (): never => process.exit(0);
if (!isSwitchedOff()) {
  process.on('uncaughtException', leave);
  launch().then(leave, leave);
}
