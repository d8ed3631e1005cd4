import { toStorableText } from '../util/redact.ts';

export const MAP_NAME = 'ARCHITECTURE_MAP.md';
export const STALE_TAG = '[STALE]';

export function isMap(path: string): boolean {
  return /(?:^|[/\\])ARCHITECTURE_MAP\.md$/i.test(path);
}

export function mentionsMap(command: string): boolean {
  return /ARCHITECTURE_MAP\.md|atlas map show/i.test(command);
}

/** The titles of the tagged headings in what the agent was shown of the map. Grep puts a line number in front. */
export function staleTitlesIn(text: string): string[] | undefined {
  const lines = text.split(/\r?\n/);
  const titles = lines.flatMap((line, at) => {
    const tagAt = line.indexOf(` ${STALE_TAG}`);
    if (tagAt === -1 || tagAt > 300 || !/^[\s#]*$/.test(line.slice(tagAt + STALE_TAG.length + 1))) return [];
    const before = line.slice(0, tagAt);
    const title =
      /(?:^|[\s:-])#{1,6} +(.+)/.exec(before)?.[1] ?? (/^(?:=+|-+)\s*$/.test(lines[at + 1] ?? '') ? before : undefined);
    return title ? toStorableText(title, 120) : [];
  });
  return titles.length > 0 ? [...new Set(titles)] : undefined;
}
