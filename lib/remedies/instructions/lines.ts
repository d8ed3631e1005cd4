// An instruction file's lines, with one character for each byte, so that an edit changes no byte but its own.
import { frontmatterEnd, proseLines } from '../../util/markdown.ts';
import type { InstructionFile } from './instruction-files.ts';

export const BOM = '\xef\xbb\xbf';

export interface Line {
  /** Without its line ending. */
  text: string;
  /** The offset of its first byte, and that of the next line's. */
  start: number;
  end: number;
  place: 'frontmatter' | 'code' | 'prose';
}

/** One change to a file: at this offset, these bytes give way to those. */
export interface Splice {
  at: number;
  removed: string;
  added: string;
}

export function toBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}

export function toText(bytes: string): string {
  return Buffer.from(bytes, 'latin1').toString();
}

const parsed = new WeakMap<Buffer, Line[]>();

export function linesOf({ bytes }: Pick<InstructionFile, 'bytes'>): Line[] {
  const known = parsed.get(bytes);
  if (known) return known;
  const content = bytes.toString('latin1');
  let end = content.startsWith(BOM) ? BOM.length : 0;
  const wholes = content.slice(end).match(/[^\n]*\n|[^\n]+/g) ?? [];
  const texts = wholes.map((whole) => whole.replace(/\r?\n$/, ''));
  const [bodyStart, prose] = [frontmatterEnd(texts), new Set(proseLines(texts).map(({ line }) => line))];
  const lines = wholes.map((whole, at): Line => {
    end += whole.length;
    const place = at < bodyStart ? 'frontmatter' : prose.has(at) ? 'prose' : 'code';
    return { text: texts[at] ?? '', start: end - whole.length, end, place };
  });
  parsed.set(bytes, lines);
  return lines;
}

/** Inserts lines before the line with this index, or at the end, with the file's own line ending. */
export function insertion(file: InstructionFile, index: number, texts: readonly string[]): Splice {
  const eol = file.bytes.includes('\r\n') ? '\r\n' : '\n';
  const lines = linesOf(file);
  const last = lines.at(-1);
  const isUnended = index >= lines.length && last !== undefined && last.end - last.start === last.text.length;
  const added = (isUnended ? eol : '') + texts.map((text) => toBytes(text) + eol).join('');
  return { at: lines[index]?.start ?? file.bytes.length, removed: '', added };
}

/** Takes out the lines from `first` to `last`. */
export function removal(file: InstructionFile, first: number, last: number): Splice {
  const lines = linesOf(file);
  const at = lines[first]?.start ?? 0;
  return { at, removed: file.bytes.toString('latin1', at, lines[last]?.end), added: '' };
}

export function spliced(bytes: Buffer, { at, removed, added }: Splice): Buffer {
  return Buffer.concat([bytes.subarray(0, at), Buffer.from(added, 'latin1'), bytes.subarray(at + removed.length)]);
}
