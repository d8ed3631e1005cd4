// Which turn each recent call belongs to. Payloads do not say which calls were made in parallel.
import { existsSync } from 'node:fs';
import { parseJson, tailLines } from '../../storage/log.ts';
import { fieldsOf, stringOf } from '../../util/json.ts';

/** The host writes its transcript a little late, so a hook can get there before its own call does. */
export const TRANSCRIPT_LAG_MS = 600;
const POLL_MS = 30;

/** Turns by call. It waits for the `awaited` calls to be written, but not for long. */
export async function recentBatches(file: string, awaited: readonly string[]): Promise<Map<string, string>> {
  for (let waitedMs = 0; ; waitedMs += POLL_MS) {
    const batches = batchesIn(file);
    if (awaited.every((id) => batches.has(id)) || waitedMs >= TRANSCRIPT_LAG_MS || !existsSync(file)) return batches;
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

function batchesIn(file: string): Map<string, string> {
  const batches = new Map<string, string>();
  for (const text of tailLines(file, 256 * 1024)) {
    const message = text.includes('tool_use"') ? fieldsOf(fieldsOf(parseJson(text))?.message) : undefined;
    if (typeof message?.id !== 'string' || !Array.isArray(message.content)) continue;
    for (const block of message.content) {
      const id = stringOf(fieldsOf(block)?.id);
      if (id) batches.set(id, message.id);
    }
  }
  return batches;
}
