// Fits text to the width of a screen.
import { clip } from '../util/text.ts';

const COLUMNS = 100;
/** A word, in which a code span stays whole, so that a command can be copied. */
const WORD = /(?:(`+).*?\1|\S)+/g;

/** Breaks a line between words. Later rows keep its indent, and what does not fit in `maxRows` ends in an ellipsis. */
export function wrapped(line: string, maxRows = Number.POSITIVE_INFINITY): string[] {
  if (line.length <= COLUMNS) return [line];
  const indent = /^ *(?:\d+\. )?/.exec(line)?.[0] ?? '';
  const rows: string[] = [];
  for (const word of line.slice(indent.length).match(WORD) ?? []) {
    const last = rows.at(-1);
    const joins = last !== undefined && (rows.length >= maxRows || last.length + 1 + word.length <= COLUMNS);
    if (joins) rows[rows.length - 1] = `${last} ${word}`;
    else rows.push((last === undefined ? indent : ' '.repeat(indent.length)) + word);
  }
  return rows.map((row) => clip(row, COLUMNS));
}
