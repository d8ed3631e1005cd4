// What the finders of secrets share. Each must take linear time, so a repeat is either bounded or never backtracked over.

import { once } from '../once.ts';
import type { Span } from '../spans.ts';
import { anyOf } from '../text.ts';

const raw = String.raw;

export interface Finder {
  /** The finder runs only on text that holds one of these words, in any letter case. Running all would slow each hook. */
  cues: readonly string[];
  find(text: string): Span[];
}

/** A single quote within a shell's single quotes. */
const INNER_QUOTE = raw`'(?:\\'|"'")'`;
/** A quoted value. The quotes may be escaped, or left open where the text was cut. */
export const QUOTED = raw`(?:${INNER_QUOTE}[^']*(?:${INNER_QUOTE})?|\\{1,7}"[^"]*"?|"[^"\\]*(?:\\[^][^"\\]*)*"?|\$?'[^']*'?|“[^”]*”?)`;
/** A piece of an unquoted value. Punctuation belongs to the value only where more of the word follows. */
const BARE = raw`(?:[^\s"'&;|,)}\]\\]+|\\[^|"\r\n]|[,)}\]](?=[-!@#%^*+~]{0,9}\w)|&(?=\w)(?![\w.-]{1,40}=))`;
/** One word of a shell, or one value of a data format. */
export const VALUE = raw`(?:\$\{\{?[^{}]{1,200}\}\}?|${QUOTED}|${BARE})(?:${BARE}|"[^"\s]{0,200}"|'[^'\s]{0,200}'){0,200}`;
/** The blanks between two words of a command, including a backslash that continues the line. */
export const BLANK = raw`(?:[ \t]|\\\r?\n){1,100}`;
/** A lookahead: the next word is not a flag. A long word with one dash and a digit counts as a value. */
export const NOT_A_FLAG = raw`(?!\s|-(?!(?=\w{0,60}\d)\w{6}))`;

/** Gives the span of each match's last captured group, which must end the match. `offset` is added to every span. */
export function lastGroups(text: string, pattern: RegExp, offset = 0): Span[] {
  return [...text.matchAll(pattern)].flatMap((match) => {
    const end = offset + match.index + match[0].length;
    const secret = match.slice(1).findLast((group) => group !== undefined);
    return secret ? { start: end - secret.length, end } : [];
  });
}

/** Makes a finder whose pattern is built around its cues, so that the two cannot drift apart. */
export function patternFinder(cues: readonly string[], source: (anyCue: string) => string, flags = 'gi'): Finder {
  const pattern = once(() => new RegExp(source(anyOf(cues)), flags));
  return { cues, find: (text) => lastGroups(text, pattern()) };
}
