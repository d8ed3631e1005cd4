// Finds sections that lie inside a code fence which lost its closing line, as git's `merge=union` can leave them.

import { MAP_NAME } from '../../observe/stale-sections.ts';
import { UserError } from '../../util/errors.ts';
import { openFence, splitLines } from '../../util/markdown.ts';

export interface SwallowedSection {
  title: string;
  /** The line of the section's heading, counted from 1. */
  line: number;
  problem: string;
}

interface Fence {
  marker: string;
  /** The line that opens the fence, counted from 0. */
  start: number;
  body: string[];
  isClosed: boolean;
  isMarkdown: boolean;
}

const HEADING = /^ {0,3}#{1,6}[ \t]/;
/** Matches `##` and deeper. A single `#` could as well start a comment in a script. */
const SUBHEADING = /^ {0,3}#{2,6}[ \t]/;
const SOURCES = /<!--\s*sources?\s*:/i;
const REAL_STAMP = /<!-- sources-hash: [0-9a-f]{13} -->/;

/** Lists the swallowed sections. One in a closed fence is taken for an example, unless the fence looks damaged. */
export function swallowedSections(map: string): SwallowedSection[] {
  const fences = fencesIn(splitLines(map));
  const holders = fences.flatMap((fence) => {
    const at = sectionStart(fence.body);
    return at === -1 ? [] : { fence, at };
  });
  const damaged = holders.filter(({ fence, at }) => opensAnotherFence(fence, at) || interruptsCode(fence, at));
  // If the last fence is left open, an earlier one may have lost its closing line and shifted the later pairs.
  if (damaged.length === 0 && fences.at(-1)?.isClosed === false) {
    const afterCode = holders.find(({ fence, at }) => followsCode(fence, at));
    damaged.push(...(afterCode ? [afterCode] : holders.filter(({ fence }) => !fence.isClosed)));
  }
  return damaged.map(({ fence: { start, marker, body }, at }) => ({
    title: (body[at] ?? '').replace(/^[\s#]+|\[stale\]/gi, '').trim(),
    line: start + at + 2,
    problem: `the code fence that opens on line ${start + 1} is not closed, and swallows the section on line ${start + at + 2}. A merge may have dropped its last lines. Add ${marker} above that section.`,
  }));
}

/** Throws if a section is swallowed, since rewriting the section that holds the fence would delete it. */
export function refuseDamagedMap(map: string): void {
  const [first] = swallowedSections(map);
  if (first) throw new UserError(`${MAP_NAME}:${first.line}: ${first.problem}`);
}

function fencesIn(lines: readonly string[]): Fence[] {
  const fences: Fence[] = [];
  let open: Fence | undefined;
  for (const [start, text] of lines.entries()) {
    if (!open) {
      const marker = openFence([text]);
      const isMarkdown = /\b(?:md|markdown)\b/i.test(text);
      open = marker === undefined ? undefined : { marker, start, body: [], isClosed: false, isMarkdown };
      if (open) fences.push(open);
    } else if (openFence([open.marker, text])) {
      open.body.push(text);
    } else {
      open.isClosed = true;
      open = undefined;
    }
  }
  return fences;
}

/** The line that starts the first section with sources, or else the first subheading. -1 if there is neither. */
function sectionStart(body: readonly string[]): number {
  const sources = body.findIndex((text) => SOURCES.test(text));
  if (sources === -1) return body.findIndex((text) => SUBHEADING.test(text));
  const above = body.slice(0, sources + 1);
  const underline = above.findLastIndex((text) => /^(?:=+|-+)\s*$/.test(text));
  const heading = above.findLastIndex((text) => HEADING.test(text));
  return Math.max(heading, underline - 1, -1);
}

/** Whether the fence holds another opening line as long as its own. A real example would use a longer outer fence. */
function opensAnotherFence({ marker, body }: Fence, at: number): boolean {
  return body.slice(at).some((text) => openFence([text])?.startsWith(marker));
}

function followsCode({ body }: Fence, at: number): boolean {
  return body.slice(0, at).some((text) => text.trim() !== '' && !HEADING.test(text));
}

/** Whether a section with a real stamp follows code in this fence, which no example of a map would show. */
function interruptsCode(fence: Fence, at: number): boolean {
  const { body } = fence;
  const startsAsMap = HEADING.test(body.find((text) => text.trim() !== '') ?? '');
  return (
    !startsAsMap && !fence.isMarkdown && followsCode(fence, at) && body.slice(at).some((text) => REAL_STAMP.test(text))
  );
}
