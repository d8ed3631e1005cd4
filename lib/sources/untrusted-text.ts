// Makes text from an outside source safe to show, by removing terminal escapes and invisible characters.
import { clip, oneLine, withoutEscapes } from '../util/text.ts';

/** Matches control and invisible characters, such as Unicode tags, which a model reads and a person does not see. */
const HIDDEN = /[\u{e0000}-\u{e007f}\u200b\u202a-\u202e\u2060-\u2069\ufeff]|[^\P{Cc}\s]/gu;

export function shownLine(text: string, limit: number): string {
  return clip(oneLine(visible(text.slice(0, limit + 1000))), limit);
}

export function shownLines(text: string): string[] {
  return visible(text).split(/\r\n|[\n\v\f\r\u2028\u2029]/);
}

function visible(text: string): string {
  return withoutEscapes(text).replace(HIDDEN, '');
}
