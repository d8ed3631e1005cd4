// Loads one of the hook bundles that sit beside the running script.
import { closeSync, existsSync, openSync, readSync } from 'node:fs';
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

/** Several times the largest bundle or cache. Only the part that is written to costs anything. */
const ROOM_BYTES = 4 << 20;

/** `cachedBytes` is 0 where there was no cache that V8 could use. */
export function compileBundle(name: string, cacheFile?: string): { script: Script; cachedBytes: number } {
  // Touching fresh memory is most of the cost of a read, so the source and then the cache go through one buffer.
  const room = Buffer.allocUnsafe(ROOM_BYTES);
  const filename = `${__dirname}/hook-${name}.cjs`;
  const source = readInto(room, filename).toString();
  const cachedData = cacheFile && existsSync(cacheFile) ? readInto(room, cacheFile) : undefined;
  const script = new Script(source, { filename, cachedData });
  return { script, cachedBytes: cachedData && !script.cachedDataRejected ? cachedData.length : 0 };
}

function readInto(room: Buffer, file: string): Buffer {
  const descriptor = openSync(file, 'r');
  const length = readSync(descriptor, room);
  closeSync(descriptor);
  return room.subarray(0, length);
}

/** Each load starts with fresh state, as a new process would. */
export function loadBundle(script: Script): HookBundle {
  const loaded = new Map<string, unknown>();
  const load = (id: string): unknown => loaded.get(id) ?? loaded.set(id, require(id)).get(id);
  const bundle = { exports: {} as HookBundle };
  script.runInThisContext()(bundle, load, __dirname);
  return bundle.exports;
}
