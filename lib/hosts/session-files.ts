// What every host needs to find and order its transcripts.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../storage/files.ts';
import { compareText } from '../util/text.ts';
import type { SessionFiles } from './host.ts';

export const TRANSCRIPT_EXTENSION = /\.jsonl$/i;

/** Lists the files with such a name in a folder, to any depth. */
export function filesBelow(folder: string, name = TRANSCRIPT_EXTENSION): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory())
      return entry.name === 'node_modules' || entry.name === '.git' ? [] : filesBelow(path, name);
    return name.test(entry.name) && (entry.isFile() || statOf(path)?.isFile()) ? [path] : [];
  });
}

export function oldestFirst(a: SessionFiles, b: SessionFiles): number {
  return (
    compareText(a.startedAt, b.startedAt) ||
    compareText(a.endedAt, b.endedAt) ||
    a.bytes - b.bytes ||
    compareText(a.id, b.id)
  );
}
