// Finds in the transcript which calls were made in parallel, since hook payloads do not say.

import { existsSync } from 'node:fs';
import { tailLines } from '../../storage/read-lines.ts';
import { fieldsOf, parseJson, stringOf } from '../../util/json.ts';
import { agentTranscript } from './transcript-files.ts';

/** How long to wait for a call to reach the transcript, which the host may write after the call's hook has started. */
const TRANSCRIPT_LAG_MS = 600;
const POLL_MS = 30;

/** Maps each recent call to its turn. It waits briefly for the calls that were only just made to be written. */
export async function recentBatches(
  transcript: string,
  agent: string,
  calls: readonly { id: string; at: string }[],
  now: Date,
): Promise<Map<string, string>> {
  const file = agentTranscript(transcript, agent);
  const awaited = calls.filter(({ at }) => now.getTime() - Date.parse(at) < TRANSCRIPT_LAG_MS).map(({ id }) => id);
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
