// What the finders of secrets share. Each must take linear time: a pattern either bounds a repeat, or keeps what it read.
import { anyOf, lazyPattern } from '../patterns.ts';
import type { Span } from '../spans.ts';

const raw = String.raw;

export interface Finder {
  /** It runs only on text that holds one of these, in any letter case. Running every finder would slow each hook. */
  words: readonly string[];
  find(text: string): Span[];
}

/** A single quote within a shell's single quotes. */
const INNER_QUOTE = raw`'(?:\\'|"'")'`;
/** In quotes, which may be escaped, or left open where the text was cut. */
export const QUOTED = raw`(?:${INNER_QUOTE}[^']*(?:${INNER_QUOTE})?|\\{1,7}"[^"]*"?|"[^"\\]*(?:\\[^][^"\\]*)*"?|\$?'[^']*'?|“[^”]*”?)`;
/** Unquoted. Punctuation belongs to it only where more of the word follows. */
const BARE = raw`(?:[^\s"'&;|,)}\]\\]+|\\[^|"\r\n]|[,)}\]](?=[-!@#%^*+~]{0,9}\w)|&(?=\w)(?![\w.-]{1,40}=))`;
/** One word of a shell, or one value of a data format. */
export const VALUE = raw`(?:\$\{\{?[^{}]{1,200}\}\}?|${QUOTED}|${BARE})(?:${BARE}|"[^"\s]{0,200}"|'[^'\s]{0,200}'){0,200}`;
/** Blanks within one command, which may go on in the next line. */
export const BLANK = raw`(?:[ \t]|\\\r?\n){1,100}`;
/** Stands before a word to say that it is no flag. A long word with one dash and a digit is taken for a value. */
export const NOT_A_FLAG = raw`(?!\s|-(?!(?=\w{0,60}\d)\w{6}))`;
/** Stands before a word to say that it is not the pattern of a search, as in `grep password src2`. */
export const NOT_SOUGHT = raw`(?<!\b(?:e?grep|rg|ag) (?:-\S{1,30} ){0,4})`;

/** The last group that took part in each match. It must end the match. `offset` is where the text starts in a longer one. */
export function lastGroups(text: string, pattern: RegExp, offset = 0): Span[] {
  const spans: Span[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const end = offset + pattern.lastIndex;
    const secret = match.slice(1).findLast((group) => group !== undefined);
    if (secret) spans.push({ start: end - secret.length, end });
  }
  return spans;
}

/** A finder whose pattern is built around its own words, so that the two cannot drift apart. */
export function patternFinder(words: readonly string[], source: (anyWord: string) => string, flags = 'gi'): Finder {
  const pattern = lazyPattern(() => source(anyOf(words)), flags);
  return { words, find: (text) => lastGroups(text, pattern()) };
}
