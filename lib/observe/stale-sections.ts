import { capture } from '../util/redact.ts';
import { includesAny } from '../util/text.ts';

export const MAP_NAME = 'ARCHITECTURE_MAP.md';
export const STALE_TAG = '[STALE]';

// Every call is tested, and a pattern that ignores case is slow to compile.
const FOLDED_NAME = MAP_NAME.toLowerCase();

export function isMap(path: string): boolean {
  const ending = path.slice(-MAP_NAME.length - 1).toLowerCase();
  return ['', '/', '\\'].some((separator) => ending === separator + FOLDED_NAME);
}

export function mentionsMap(command: string): boolean {
  return includesAny(command.toLowerCase(), [FOLDED_NAME, 'atlas map show']);
}

/** The titles of the tagged headings in what the agent was shown of the map. Grep puts a line number in front. */
export function staleTitlesIn(text: string): string[] | undefined {
  if (!text.includes(STALE_TAG)) return undefined;
  const lines = text.split(/\r?\n/);
  const titles = lines.flatMap((line, at) => {
    const tagAt = line.indexOf(` ${STALE_TAG}`);
    if (tagAt === -1 || tagAt > 300 || !/^[\s#]*$/.test(line.slice(tagAt + STALE_TAG.length + 1))) return [];
    const before = line.slice(0, tagAt);
    const title =
      /(?:^|[\s:-])#{1,6} +(.+)/.exec(before)?.[1] ?? (/^(?:=+|-+)\s*$/.test(lines[at + 1] ?? '') ? before : undefined);
    return title ? capture(title, 120) : [];
  });
  return titles.length > 0 ? [...new Set(titles)] : undefined;
}
