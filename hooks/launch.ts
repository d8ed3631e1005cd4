// The file that the host starts. It runs the hook bundle through V8's code cache, which saves most of the cost of
// compiling it. The cache sits beside the bundle, never in a project: it is code, and a cloned project is not trusted.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { Script } from 'node:vm';
import { hookRowFor } from '../lib/hosts/claude-code/hook-events.ts';
import { isFromOtherProgram } from '../lib/hosts/claude-code/other-programs.ts';
import { isSwitchedOff } from '../lib/project/off-switch.ts';
import { isSupportedNode } from '../lib/util/node-version.ts';
import { BUILD_ID } from '../lib/util/package.ts';
import { readCodeCache, writeCacheFile, writeCodeCache } from './code-cache.ts';
import { readPayload } from './read-payload.ts';

/** The share of runs that rewrite the cache. It holds only functions that have run, so later runs add to it. */
const REFRESH_CHANCE = 1 / 8;
/** The share once a rewrite has added nothing. It is low because a rewrite adds half to a hook's cost. */
const SETTLED_CHANCE = 1 / 64;

async function launch(): Promise<void> {
  const payload = readPayload(0);
  if (isFromOtherProgram(payload.fields)) return;
  const argument = process.argv[2];
  // Each hook runs different code, and so has a cache of its own.
  const row = hookRowFor(payload.fields, argument);
  const hook = row ? `${row.event}-${row.job}` : 'unknown';
  const cacheFile = `${__dirname}/cache/${hook}-${BUILD_ID}-${process.version}-${process.arch}.bin`;

  const filename = `${__dirname}/hook-main.cjs`;
  const source = readFileSync(filename);
  const cachedData = readCodeCache(cacheFile, source);
  const script = new Script(source.toString(), { filename, cachedData });
  const bundle = { exports: {} as typeof import('./main.ts') };
  script.runInThisContext()(bundle, require, __dirname);
  await bundle.exports.main(payload, argument);

  refreshCache(cacheFile, script, source, cachedData && !script.cachedDataRejected ? cachedData.length : 0);
}

/** Rewrites the code cache: always if there was no usable one (`cachedBytes` is 0), otherwise now and then. */
function refreshCache(file: string, script: Script, source: Buffer, cachedBytes: number): void {
  const settled = `${file}.settled`;
  const draw = cachedBytes > 0 ? Math.random() : 0;
  if (draw >= REFRESH_CHANCE || (draw >= SETTLED_CHANCE && existsSync(settled))) return;
  const fresh = script.createCachedData();
  if (fresh.length > cachedBytes) {
    writeCodeCache(file, source, fresh);
    rmSync(settled, { force: true });
  } else writeCacheFile(settled, '');
}

// The exit code is always 0, so that no error reaches the user's session. Exiting at once also skips a slow teardown.
const exitQuietly = (): never => process.exit(0);
// An old Node is silent here. The command and `atlas doctor` say what is wrong.
if (isSupportedNode(process.versions.node) && !isSwitchedOff()) {
  process.on('uncaughtException', exitQuietly);
  launch().then(exitQuietly, exitQuietly);
}
