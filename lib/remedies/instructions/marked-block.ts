// Reads and edits what we keep in an instruction file: a marked block of rules and lessons, and notes beside lines.
// The host does not send a comment that stands on a line of its own, so those markers cost no tokens.
import { UserError } from '../../util/errors.ts';
import { shortHash } from '../../util/hash.ts';
import { openFence } from '../../util/markdown.ts';
import { oneLine } from '../../util/text.ts';
import type { InstructionFile } from './instruction-files.ts';
import { insertion, type Line, linesOf, removal, type Splice, toText } from './lines.ts';

const START = '<!-- spiral-atlas:start -->';
const END = '<!-- spiral-atlas:end -->';
const HEADING = '## Rules and lessons';
const MARKER = /^\s*<!--\s*spiral-atlas\s*:\s*(start|end)\s*-->\s*$/i;
const BROKEN_MARKER = /^\W{0,8}spiral-atlas\s*:\s*(?:start|end)\W*$|^\s*<!--\s*spiral-atlas\s*:/i;
const PAINS = /<!--\s*pain:\s*([0-9a-f ]+?)\s*-->\s*$/i;
const LIST_ITEM = /^(\s*(?:[-*+]|\d+[.)])\s+)(.*)/;

/** The indexes of a block's two markers. */
interface Block {
  start: number;
  end: number;
}

/** A rule that the user typed, or a lesson, as it stands in a file. */
export interface Entry {
  /** A rule's id is a hash of its words. A lesson has the ids of its pains. */
  ids: string[];
  text: string;
  /** The indexes of its first and last line. */
  first: number;
  last: number;
}

/** Throws, naming the line, if the markers do not pair up. */
function blocksIn(file: InstructionFile): Block[] {
  const damaged = (at: number, what: string): UserError => new UserError(`${file.name}:${at + 1} ${what}`);
  const blocks: Block[] = [];
  let start: number | undefined;
  for (const [at, { text, place }] of linesOf(file).entries()) {
    if (place !== 'prose') continue;
    const marker = MARKER.exec(text)?.[1]?.toLowerCase();
    if (!marker && BROKEN_MARKER.test(text)) throw damaged(at, `holds a damaged marker. Make it ${START} or ${END}.`);
    if (start !== undefined && /^[<>]{7} /.test(text)) throw damaged(at, 'holds a merge conflict. Resolve it first.');
    if (marker === 'start' && start !== undefined) break;
    if (marker === 'start') start = at;
    if (marker !== 'end') continue;
    if (start === undefined) throw damaged(at, `is an end marker with no start. Put ${START} above our lines.`);
    blocks.push({ start, end: at });
    start = undefined;
  }
  if (start !== undefined) throw damaged(start, `is a start marker with no end. Put ${END} below our lines.`);
  return blocks;
}

function painsIn(line: Line | undefined): string[] {
  return (line?.place === 'prose' && PAINS.exec(line.text)?.[1]?.toLowerCase().split(/ +/)) || [];
}

function isMarkerOnly(line: Line | undefined): boolean {
  return painsIn(line).length > 0 && line?.text.trimStart().startsWith('<!--') === true;
}

export function isLessonLine(lines: readonly Line[], at: number): boolean {
  return painsIn(lines[at]).length > 0 || isMarkerOnly(lines[at - 1]);
}

/** The lessons in a file, in a block or beside a line. A damaged block does not hide them. */
export function lessonsIn(file: InstructionFile): Entry[] {
  if (!file.bytes.includes('<!--')) return [];
  const lines = linesOf(file);
  return lines.flatMap((line, first): Entry | [] => {
    const ids = painsIn(line);
    if (ids.length === 0) return [];
    const last = isMarkerOnly(line) ? lines.findIndex(({ text }, at) => at > first && text.trim() !== '') : first;
    const text = lines[last]?.text ?? '';
    // A marker whose lesson was deleted says nothing.
    if (last !== first && !LIST_ITEM.test(text)) return [];
    return { ids, text: wordsOf(text.replace(PAINS, '')), first, last };
  });
}

/** The list items in a file's blocks that are no lessons, whoever typed them there. */
export function rulesIn(file: InstructionFile): Entry[] {
  const [lines, lessons] = [linesOf(file), lessonsIn(file)];
  return blocksIn(file).flatMap(({ start, end }) =>
    lines.slice(start, end).flatMap(({ text }, offset): Entry | [] => {
      const first = start + offset;
      if (!LIST_ITEM.test(text) || lessons.some(({ last }) => last === first)) return [];
      const last = endOfItem(lines, first);
      const words = wordsOf(lines.slice(first, last + 1).reduce((all, line) => `${all} ${line.text}`, ''));
      return { ids: [ruleId(words)], text: words, first, last };
    }),
  );
}

function wordsOf(bytes: string): string {
  return oneLine(toText(bytes)).replace(LIST_ITEM, '$2');
}

export function ruleId(text: string): string {
  return shortHash(`remembered ${text.toLowerCase().replace(/[.!\s]+$/, '')}`);
}

/** The index of the last line of the paragraph, list item or table that this line is in. */
function endOfItem(lines: readonly Line[], at: number): number {
  const next = lines.findIndex(
    ({ text, place }, index) =>
      index > at && (place !== 'prose' || /^\s*(?:$|#|<!--)/.test(text) || LIST_ITEM.test(text)),
  );
  return lines[at]?.text.startsWith('#') ? at : (next === -1 ? lines.length : next) - 1;
}

/** Keeps words from acting as markup: no comment opens, no file is imported, and no heading, quote or fence starts. */
export function asPlainText(words: string): string {
  const inert = (part: string): string => part.replace(/(?<=^|[\s*_~([])@[^\s`]*[^\s`.,;:!?)*]/g, '`$&`');
  const parts = oneLine(words)
    .replaceAll('<!--', '&lt;!--')
    .split(/((?<!`)`[^`]+`(?!`))/);
  const text = parts.map((part, at) => (at % 2 === 1 ? part : inert(part.replaceAll('`', '\\`')))).join('');
  return text.replace(/^(?:#{1,6} |>|~~~|<|[-*+] )/, '\\$&');
}

function refuseOpenFence(file: InstructionFile): void {
  if (openFence(linesOf(file).map(({ text }) => text)))
    throw new UserError(`${file.name} ends inside a code fence, which would swallow what we add. Close the fence.`);
}

/** Adds a rule, or a lesson with its pains' ids, to the file's block, which is made if there is none. */
export function addToBlock(file: InstructionFile, text: string, pains: readonly string[] = []): Splice {
  const entry = [...(pains.length > 0 ? [`<!-- pain: ${pains.join(' ')} -->`] : []), `- ${text}`];
  const lines = linesOf(file);
  const block = blocksIn(file).at(-1);
  if (block)
    return insertion(file, lines.findLastIndex(({ text }, at) => at < block.end && text.trim() !== '') + 1, entry);
  const prose = lines.flatMap((line) => (line.place === 'prose' ? line.text.replace(/`[^`]*`/g, '') : [])).join('\n');
  refuseOpenFence(file);
  if (prose.lastIndexOf('<!--') > prose.lastIndexOf('-->'))
    throw new UserError(`${file.name} ends inside a comment, which would hide what we add. Close it with -->.`);
  const gap = lines.at(-1)?.text.trim() ? [''] : [];
  return insertion(file, lines.length, [...gap, START, HEADING, '', ...entry, END]);
}

/** Adds a lesson right after the list item, paragraph, table or code that holds a line. */
export function addBeside(file: InstructionFile, at: number, text: string, pains: readonly string[]): Splice {
  const lines = linesOf(file);
  const note = `Note: ${text} <!-- pain: ${pains.join(' ')} -->`;
  const { place } = lines[at] as Line;
  const opening = lines.findLast(({ text }, index) => index <= at && (LIST_ITEM.test(text) || text.trim() === ''));
  const bullet = place === 'prose' ? LIST_ITEM.exec(opening?.text ?? '')?.[1] : undefined;
  if (bullet) return insertion(file, endOfItem(lines, at) + 1, [`${bullet.replace(/[^\t]/g, ' ')}- ${note}`]);
  const beyond = lines.findIndex((line, index) => index > at && line.place !== place);
  if (place === 'code' && beyond === -1) refuseOpenFence(file);
  const next = place === 'prose' ? endOfItem(lines, at) + 1 : beyond === -1 ? lines.length : beyond;
  const indent = /^[ \t]*/.exec(lines[next - 1]?.text ?? '')?.[0];
  return insertion(file, next, ['', indent + note, ...(lines[next]?.text.trim() ? [''] : [])]);
}

/** Takes an entry out, and its block too if nothing else is left in that. */
export function removeEntry(file: InstructionFile, { first, last }: Entry): Splice {
  const lines = linesOf(file);
  const isBlank = (at: number): boolean => lines[at]?.text.trim() === '';
  const block = blocksIn(file).find(({ start, end }) => start < first && last < end);
  const isKept = ({ text }: Line, at: number): boolean =>
    !!block && at > block.start && at < block.end && (at < first || at > last) && ![HEADING, ''].includes(text.trim());
  const [from, to] = block && !lines.some(isKept) ? [block.start, block.end] : [first, last];
  const leavesGap = isBlank(from - 1) && (isBlank(to + 1) || to === lines.length - 1);
  return removal(file, leavesGap ? from - 1 : from, to);
}
