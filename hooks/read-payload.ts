// Reads what the host sends a hook. This runs before any cached code is loaded, so it stays small.

import { readSync } from 'node:fs';
import type { HookPayload } from '../lib/hosts/host.ts';
import { errorCode } from '../lib/util/errors.ts';

/** The largest payload that is parsed. A larger call is recorded later, by the catch-up from the transcript. */
const MAX_PAYLOAD_BYTES = 8 << 20;
/** An oversized payload is still read this far and dropped, so that the host's write does not fail. */
const MAX_DRAINED_BYTES = 256 << 20;

/** Reads one JSON object, without waiting for the end of input once it is whole. */
export function readPayload(descriptor: number): HookPayload {
  const chunks: Buffer[] = [];
  let size = 0;
  while (size < MAX_DRAINED_BYTES) {
    const chunk = readChunk(descriptor);
    if (chunk.length === 0) break;
    size += chunk.length;
    if (size > MAX_PAYLOAD_BYTES) continue;
    chunks.push(chunk);
    const ending = chunk.subarray(-8).toString();
    if (!ending.trimEnd().endsWith('}')) continue;
    try {
      return { fields: JSON.parse(Buffer.concat(chunks).toString().trim()) };
    } catch {
      // The closing brace belonged to an inner object, so more input is to come.
    }
  }
  if (size > MAX_PAYLOAD_BYTES) return { problem: 'the payload is larger than 8 MB' };
  return { problem: size === 0 ? 'the payload is empty' : 'the payload is cut off, or is not a JSON object' };
}

function readChunk(descriptor: number): Buffer {
  const buffer = Buffer.allocUnsafe(64 * 1024);
  for (let waitedMs = 0; ; waitedMs += 5) {
    try {
      return buffer.subarray(0, readSync(descriptor, buffer));
    } catch (error) {
      // EAGAIN means that a non-blocking pipe has no data yet. Any other error ends the input, as on Windows.
      if (errorCode(error) !== 'EAGAIN' || waitedMs > 2000) return buffer.subarray(0, 0);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    }
  }
}
