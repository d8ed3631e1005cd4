// Just enough Markdown to find headings and to edit single lines. A full parser would not fit a hook's time budget.

import { oneLine, withoutBom } from './text.ts';

interface Block {
  title: string;
  depth: number;
  /** Zero-based line of the heading's text. */
  line: number;
  /** The lines up to the next heading of any depth, fenced code left out. */
  prose: { line: number; text: string }[];
  /** The line after the block's last. */
  end: number;
}

const FENCE = /^\s{0,8}(`{3,}|~{3,})(.*)$/;
const ATX_HEADING = /^ {0,3}(#{1,6})(?:[ \t]+|$)/;
const UNDERLINE = /^ {0,3}(=+|-+)[ \t]*$/;
const NOT_A_PARAGRAPH = /^(?: {4}|\t| {0,3}(?:[-*+][ \t]|\d+[.)][ \t]|[>|<]|-{3}|\*{3}))/;

export function splitLines(text: string): string[] {
  return withoutBom(text).split(/\r?\n/);
}

/** Splits a document into one block per heading. Text above the first heading is in no block. */
export function blocksOf(lines: readonly string[]): Block[] {
  const blocks: Block[] = [];
  const open = (title: string, depth: number, line: number): void => {
    const previous = blocks.at(-1);
    if (previous) previous.end = line;
    blocks.push({ title, depth, line, prose: [], end: lines.length });
  };
  let fence: string | undefined;
  let inParagraph = false;
  for (let line = frontmatterEnd(lines); line < lines.length; line++) {
    const text = lines[line] as string;
    const wasFenced = fence !== undefined;
    fence = fenceAfter(fence, text);
    if (wasFenced || fence) {
      inParagraph = false;
      continue;
    }
    const hashes = ATX_HEADING.exec(text);
    const isParagraph: boolean = !hashes && text.trim() !== '' && !NOT_A_PARAGRAPH.test(text);
    const underline: string | undefined =
      isParagraph && !inParagraph ? UNDERLINE.exec(lines[line + 1] ?? '')?.[1] : undefined;
    if (hashes) open(text.slice(hashes[0].length, headingTextEnd(text)).trim(), hashes[1]?.length ?? 1, line);
    else if (underline) open(text.trim(), underline.startsWith('=') ? 1 : 2, line++);
    else blocks.at(-1)?.prose.push({ line, text });
    inParagraph = isParagraph && !underline;
  }
  return blocks;
}

/** The marker of the code fence that is open after this line, given the one that was open before it. */
function fenceAfter(open: string | undefined, text: string): string | undefined {
  const [, marker, rest = ''] = FENCE.exec(open ? text : text.replace(/^\s*(?:[-*+]|\d+[.)]) +/, '')) ?? [];
  if (open) return marker?.startsWith(open) && rest.trim() === '' ? undefined : open;
  return rest.includes('`') ? undefined : marker;
}

/** The marker of a code fence that these lines leave open, which would swallow whatever came next. */
export function openFence(lines: readonly string[]): string | undefined {
  return lines.slice(frontmatterEnd(lines)).reduce(fenceAfter, undefined);
}

/** The lines that are neither frontmatter nor fenced code, each with its index. */
export function proseLines(lines: readonly string[]): Block['prose'] {
  const start = frontmatterEnd(lines);
  let fence: string | undefined;
  return lines.slice(start).flatMap((text, offset) => {
    const wasFenced = fence !== undefined;
    fence = fenceAfter(fence, text);
    return wasFenced || fence ? [] : { line: start + offset, text };
  });
}

/** The index of the first line after the frontmatter. */
export function frontmatterEnd(lines: readonly string[]): number {
  const opens = lines[0]?.trimEnd() === '---' && /^[\w-]+:/.test(lines[1] ?? '');
  return opens ? lines.findIndex((text, line) => line > 0 && text.trimEnd() === '---') + 1 : 0;
}

/** Where a heading's text stops: before trailing space and a closing `##`. */
export function headingTextEnd(line: string): number {
  const back = (from: number, characters: string): number => {
    let end = from;
    while (end > 0 && characters.includes(line.charAt(end - 1))) end--;
    return end;
  };
  const end = back(line.length, ' \t\r');
  const beforeHashes = back(end, '#');
  const beforeGap = back(beforeHashes, ' \t');
  return beforeGap > 0 && beforeGap < beforeHashes ? beforeGap : end;
}

/**
 * Changes the given lines and no other byte, even in a file that is not valid UTF-8.
 * An edit sees its line with one character per byte, so it may only match and add ASCII.
 */
export function editLines(bytes: Buffer, edits: ReadonlyMap<number, (line: string) => string>): Buffer {
  const lines = bytes.toString('latin1').split('\n');
  return Buffer.from(lines.map((text, line) => edits.get(line)?.(text) ?? text).join('\n'), 'latin1');
}

/** Replaces the lines from `start` up to but not including `end`, with the file's own line ending. */
export function replaceLines(bytes: Buffer, start: number, end: number, lines: readonly string[]): Buffer {
  const eol = bytes.includes('\r\n') ? '\r\n' : '\n';
  const old = bytes.toString('latin1').split(/(?<=\n)/);
  const head = old.slice(0, start).join('');
  const gap = head === '' || head.endsWith('\n') ? '' : eol;
  return Buffer.concat([
    Buffer.from(head + gap, 'latin1'),
    Buffer.from(lines.map((line) => line + eol).join('')),
    Buffer.from(old.slice(end).join(''), 'latin1'),
  ]);
}

/** Adds lines after one blank line, with the file's own line ending. */
export function appendBlock(bytes: Buffer, lines: readonly string[]): Buffer {
  const eol = bytes.includes('\r\n') ? '\r\n' : '\n';
  const ending = bytes.subarray(-4).toString('latin1');
  const gap = bytes.length === 0 || /\n\r?\n$/.test(ending) ? '' : ending.endsWith('\n') ? eol : eol + eol;
  return Buffer.concat([bytes, Buffer.from(gap + lines.join(eol) + eol)]);
}

/** Formats untrusted text as inline code that the text cannot break out of. */
export function codeSpan(text: string): string {
  // Our markers are HTML comments, so `<!--` is respelt with look-alike hyphens.
  const content = oneLine(text).replaceAll('<!--', '<!‐‐') || ' ';
  const ticks = ticksAround(content, 1);
  return ticks.length > 1 ? `${ticks} ${content} ${ticks}` : `${ticks}${content}${ticks}`;
}

/** Formats untrusted text as a fenced block that the text cannot close. */
export function codeBlock(language: string, text: string): string {
  const fence = ticksAround(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}

function ticksAround(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}
