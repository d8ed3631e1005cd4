// Loads one of the hook bundles that sit beside the running script.
import { readFileSync } from 'node:fs';
import { Script } from 'node:vm';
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

export function compileBundle(name: string, cachedData?: Buffer): Script {
  const filename = `${__dirname}/hook-${name}.cjs`;
  return new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
}

/** Each load starts with fresh state, as a new process would. */
export function loadBundle(script: Script): HookBundle {
  const loaded = new Map<string, unknown>();
  const load = (id: string): unknown => loaded.get(id) ?? loaded.set(id, require(id)).get(id);
  const bundle = { exports: {} as HookBundle };
  script.runInThisContext()(bundle, load, __dirname);
  return bundle.exports;
}
