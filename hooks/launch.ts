// The file that the host starts. It runs the hook bundle through V8's code cache, which saves most of the cost of
// compiling it. The cache sits beside the bundle, never in a project: it is code, and a cloned project is not trusted.
import { readFileSync } from 'node:fs';
import { Script } from 'node:vm';
import { unlessMissing, writeWhole } from '../lib/base/files.ts';
import { BUILD_ID } from '../lib/base/version.ts';
import type { main } from './main.ts';

function compile(): Script {
  const filename = `${__dirname}/hook-bundle.cjs`;
  const cacheFile = `${__dirname}/cache/${BUILD_ID}-${process.version}-${process.arch}.bin`;
  const source = `(function (module, require, __dirname) {${readFileSync(filename, 'latin1')}\n})`;
  const cachedData = unlessMissing(() => readFileSync(cacheFile));
  if (cachedData) {
    const script = new Script(source, { filename, cachedData });
    if (!script.cachedDataRejected) return script;
  }
  // Every function is compiled now, so that the cache also serves the paths that this run does not take.
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  setFlagsFromString('--no-lazy');
  const script = new Script(source, { filename: `${filename} (eager)` });
  setFlagsFromString('--lazy');
  try {
    writeWhole(cacheFile, script.createCachedData());
  } catch {
    // A read-only install runs without the cache.
  }
  return script;
}

if (!process.env.ATLAS_OFF || process.env.ATLAS_OFF === '0') {
  // Nothing that goes wrong here may reach the user's session.
  process.on('uncaughtException', () => process.exit(0));
  const bundle = { exports: {} as { main: typeof main } };
  compile().runInThisContext()(bundle, require, __dirname);
  void bundle.exports.main(process.argv.slice(2));
}
