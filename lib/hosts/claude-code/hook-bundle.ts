// Loads one of the hook bundles that sit beside the running script.
import { readFileSync } from 'node:fs';
import { Script } from 'node:vm';
import { readCodeCache } from './code-cache.ts';
import type { Reply } from './hook-reply.ts';
import type { Payload } from './payload.ts';

/** Stands in for the clock and the host's ear, so that the demo can put a week through the hooks in seconds. */
export interface Staged {
  now: Date;
  hear(reply: Reply): void;
}

interface HookBundle {
  main(payload: Payload, staged?: Staged): Promise<void>;
}

/** `cachedBytes` is 0 where there was no cache that V8 could use. */
export function compileBundle(name: string, cacheFile?: string) {
  const filename = `${__dirname}/hook-${name}.cjs`;
  const source = readFileSync(filename);
  const cachedData = cacheFile ? readCodeCache(cacheFile, source) : undefined;
  const script = new Script(source.toString(), { filename, cachedData });
  return { script, source, cachedBytes: cachedData && !script.cachedDataRejected ? cachedData.length : 0 };
}

/** Each load starts with fresh state, as a new process would. */
export function loadBundle(script: Script): HookBundle {
  const loaded = new Map<string, unknown>();
  const load = (id: string): unknown => loaded.get(id) ?? loaded.set(id, require(id)).get(id);
  const bundle = { exports: {} as HookBundle };
  script.runInThisContext()(bundle, load, __dirname);
  return bundle.exports;
}
