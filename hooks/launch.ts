// The file that the host starts. It runs the hook bundle through V8's code cache, which saves most of the cost of
// compiling it. The cache sits beside the bundle, never in a project: it is code, and a cloned project is not trusted.
import { readFileSync } from 'node:fs';
import { Script } from 'node:vm';
import { readBytes, writeWhole } from '../lib/base/files.ts';
import { BUILD_ID } from '../lib/base/version.ts';
import type { main } from './main.ts';

/** A cache holds only the functions that have run so far, so now and then it is offered the ones that ran since. */
const REFRESH_CHANCE = 1 / 8;

async function launch(job: string): Promise<void> {
  const filename = `${__dirname}/hook-bundle.cjs`;
  const cacheFile = `${__dirname}/cache/${job}-${BUILD_ID}-${process.version}-${process.arch}.bin`;
  const cachedData = readBytes(cacheFile);
  const script = new Script(readFileSync(filename).toString('latin1'), { filename, cachedData });

  const loaded = new Map<string, unknown>();
  const load = (name: string): unknown => loaded.get(name) ?? loaded.set(name, require(name)).get(name);
  const bundle = { exports: {} as { main: typeof main } };
  script.runInThisContext()(bundle, load, __dirname);
  await bundle.exports.main(job);

  const usedBytes = cachedData && !script.cachedDataRejected ? cachedData.length : 0;
  if (usedBytes > 0 && Math.random() >= REFRESH_CHANCE) return;
  const fresh = script.createCachedData();
  if (fresh.length > usedBytes) writeWhole(cacheFile, fresh);
}

// Nothing that goes wrong may reach the user's session, and exiting at once skips a slow teardown.
const leave = (): never => process.exit(0);
if (!process.env.ATLAS_OFF || process.env.ATLAS_OFF === '0') {
  process.on('uncaughtException', leave);
  launch(/^[a-z-]+$/.exec(process.argv[2] ?? '')?.[0] ?? 'hook').then(leave, leave);
}
