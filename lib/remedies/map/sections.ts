// Finds and parses the architecture map: its sections, their sources and their [STALE] tags.

import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { isMap, MAP_NAME, STALE_TAG } from '../../observe/stale-sections.ts';
import { listFolder, readMarkdown, statOf } from '../../storage/files.ts';
import { leadsOutside } from '../../storage/symlink-guard.ts';
import { UserError } from '../../util/errors.ts';
import { shortHash } from '../../util/hash.ts';
import { blocksOf, editLines, headingTextEnd, splitLines } from '../../util/markdown.ts';

const MAP_FOLDERS = ['.atlas', '.', '.claude'];
export const DEFAULT_MAP_PATH = `.atlas/${MAP_NAME}`;
const MAX_MAP_BYTES = 2 << 20;

export const STARTER_MAP = `# Architecture map

Notes on where things live, a section at a time. Add one with \`atlas map add\`. A section names the files that it
describes, as in \`<!-- sources: src/auth.ts, src/session/ -->\`, and is marked stale when they change.
`;

const SOURCES = /<!--\s*sources?\s*:([\s\S]*?)-->/gi;
const STAMP = /<!--\s*sources-hash\s*:\s*([0-9a-f]+)\s*-->/gi;
const ONE_SOURCE =
  /(?:\{(?:[^{}\n]|\{(?:[^{}\n]|\{[^{}\n]*\})*\})*\}| \([^()\n]*\)|[:#]L?\d[\dL-]*(?:, ?L?\d+(?:-L?\d+)?(?=\s*(?:[,;(\n]|$)))+|[^,;\n])+/g;
const TAG = /[ \t]*\[stale\]/i;

export interface MapSection {
  /** The heading's text, without a [STALE] tag. */
  title: string;
  /** Identifies the section: its title, with a number added if an earlier section has the same. */
  key: string;
  line: number;
  end: number;
  sources: string[];
  /** The hash of the section's sources, as stored in the map when one of our commands last wrote the section. */
  stamp?: string;
  tagged: boolean;
  /** Changes when the section's text does. */
  textHash: string;
}

/** Finds the map file, in any letter case. A link that leads out of the checkout is the last choice, and is not read. */
export function findMap(root: string): string | undefined {
  const folders = MAP_FOLDERS.map((folder) => join(root, folder));
  const exact = folders
    .map((folder) => join(folder, MAP_NAME))
    .find((file) => existsSync(file) && !leadsOutside(file) && statOf(file)?.isFile());
  if (exact) return exact;
  const listed = folders.flatMap((folder) =>
    listFolder(folder)
      .filter(isMap)
      .map((name) => join(folder, name)),
  );
  return listed.find((file) => !leadsOutside(file)) ?? listed[0];
}

export function mapName(root: string, file: string): string {
  return relative(root, file).replaceAll('\\', '/');
}

export function readMap(root: string, file: string): Buffer | undefined {
  return readMarkdown(file, mapName(root, file), MAX_MAP_BYTES);
}

/** The map's text, or '' if it cannot be read. The staleness check reports that problem. */
export function readableMap(root: string, file: string): string {
  try {
    return readMap(root, file)?.toString('utf8') ?? '';
  } catch (error) {
    if (error instanceof UserError) return '';
    throw error;
  }
}

/** The text of the checkout's map, or '' if it has none. */
export function mapText(root: string): string {
  const file = findMap(root);
  return (file && readMap(root, file)?.toString('utf8')) ?? '';
}

/** Parses every section, whether or not it names sources. */
export function parseSections(text: string): MapSection[] {
  const repeats = new Map<string, number>();
  return blocksOf(splitLines(text)).map(({ title: heading, line, end, prose }) => {
    const body = prose.map(({ text: content }) => content.trimEnd()).join('\n');
    // A comment inside inline code is an example.
    const markers = `${heading}\n${body}`.replace(/`+<!--[^`\n]*`+/g, '');
    // With no `-->` at all, the pattern would scan to the end from every unclosed comment.
    const lists = markers.includes('-->') ? [...markers.matchAll(SOURCES)] : [];
    const title = heading
      .replace(TAG, '')
      .replace(/<!--.*?-->/g, '')
      .trim();
    const repeat = (repeats.get(title) ?? 0) + 1;
    repeats.set(title, repeat);
    return {
      title,
      key: repeat === 1 ? title : `${title} (${repeat})`,
      line,
      end,
      sources: [...new Set(lists.flatMap(([, list = '']) => splitSources(list)))],
      // Two different stamps, as a merge can leave, are joined. They then match no hash, so the section is stale.
      stamp: [...new Set([...markers.matchAll(STAMP)].map(([, stamp]) => stamp?.toLowerCase()))].join() || undefined,
      tagged: TAG.test(heading),
      textHash: shortHash(body.trim()),
    };
  });
}

/** Splits at commas, semicolons and line ends, except inside a glob's braces, a bracketed note or a list of lines. */
export function splitSources(list: string): string[] {
  return (list.match(ONE_SOURCE) ?? []).map(plainSource).filter(Boolean);
}

/** Strips a bullet, quotes and outer slashes from a source. */
export function plainSource(typed: string): string {
  return typed
    .trim()
    .replace(/^(?:[-*] +)?[`"']?|[`"']$/g, '')
    .replaceAll('\\', '/')
    .replace(/^\.?\/+(?=.)|\/+$/g, '');
}

/** The lines below a section's heading. An underlined heading takes two lines. */
export function bodyLines(lines: readonly string[], { line, end }: MapSection): string[] {
  return lines.slice(line + (lines[line]?.trimStart().startsWith('#') ? 1 : 2), end);
}

/** Removes the `sources` and `sources-hash` comments from lines, except in code, and returns the sources named. */
export function takeMarkers(lines: readonly string[]): { sources: string[]; lines: string[] } {
  const sources: string[] = [];
  const rest = lines
    .join('\n')
    .replace(
      /^ *(`{3,}|~{3,})[\s\S]*?^ *\1|`+<!--[^`\n]*`+|<!--\s*sources?(-hash)?\s*:([\s\S]*?)-->[ \t]*\n?/gim,
      (whole, _, isStamp, list) => {
        if (list !== undefined && !isStamp) sources.push(...splitSources(list));
        return list === undefined ? whole : '';
      },
    )
    .replace(/^\s*\n/, '')
    .trimEnd();
  return { sources: [...new Set(sources)], lines: rest === '' ? [] : rest.split('\n') };
}

/** Sets or clears tags by heading line, and changes no other byte. */
export function withTags(map: Buffer, tags: ReadonlyMap<number, boolean>): Buffer {
  const add = (line: string): string =>
    `${line.slice(0, headingTextEnd(line))} ${STALE_TAG}${line.slice(headingTextEnd(line))}`;
  const clear = (line: string): string => line.replace(/ ?\[stale\]/i, '');
  return editLines(map, new Map([...tags].map(([line, tagged]) => [line, tagged ? add : clear])));
}
