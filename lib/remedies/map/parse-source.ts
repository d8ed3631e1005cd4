// Parses the paths out of a source that is not itself a path, such as `a.ts b.ts`, `a.ts:1-20` or `a.ts (login only)`.
import { plainSource } from './sections.ts';

const MAX_TYPED_CHARACTERS = 2000;
const MARKDOWN_LINK = /\[[^[\]]*\]\(([^()\s]+)\)/g;
/** Matches a note after a path: `(login only)`, `[login]`, or all that follows a dash, a colon or a comment sign. */
const NOTE = /^(?:\([^()]*\)|\[[^[\]]*\])[.:]?(?: |$)|^(?:[-–—:#]+|\/\/|->|lines? \d\S*|L\d[\dL-]*)(?: .*|$)/;
/** Matches a word between paths, such as "and", or a further range of lines, as in `a.ts:1-20, 30-40`. */
const JOINING_WORD = /^(?:and|[&+|/]|L?\d+(?:-L?\d+)?,?)$/;
/** Matches a suffix that is not part of a path: `:12`, `:1-20`, `#L3`, `#login`, `::login`, `(12,3)` or a full stop. */
const PLACE_IN_FILE = /[:#][^/]*$|\(\d[\d,-]*\)$|(?<=\w)\.$/;
/** The most words that are tried as one file name with spaces. */
const MAX_NAME_WORDS = 8;

/** Lists the paths and globs in a source. A name that `exists` is taken whole, even with spaces or punctuation. */
export function pathsTypedIn(source: string, exists: (path: string) => boolean): string[] {
  if (source.length > MAX_TYPED_CHARACTERS) return [source];
  const words = source.replace(MARKDOWN_LINK, '$1').replace(/[`"]/g, '').split(/\s+/).filter(Boolean);
  const paths: string[] = [];
  while (words.length > 0) {
    const name = longestName(words, exists);
    const note = paths.length > 0 && !name ? NOTE.exec(words.join(' '))?.[0] : undefined;
    const taken = words.splice(0, name?.words ?? note?.trim().split(' ').length ?? 1).join(' ');
    if (note || (!name && JOINING_WORD.test(taken))) continue;
    paths.push(name?.path ?? plainSource(taken.replace(PLACE_IN_FILE, '')));
    // In `a.ts: the login`, the rest is a note.
    if (taken.endsWith(':')) break;
  }
  const named = [...new Set(paths)].filter(Boolean);
  return named.length > 0 ? named : [source];
}

function longestName(
  words: readonly string[],
  exists: (path: string) => boolean,
): { path: string; words: number } | undefined {
  for (let count = Math.min(words.length, MAX_NAME_WORDS); count > 0; count--) {
    const typed = words.slice(0, count).join(' ');
    // Only the last word loses a suffix such as `:3`, or `a.ts:3 b.ts` would lose its second file.
    const bare = [...words.slice(0, count - 1), words[count - 1]?.replace(PLACE_IN_FILE, '')].join(' ');
    const path = [typed, bare.trim() === bare ? bare : '', typed.replace(/^@/, '')]
      .map(plainSource)
      .find((each) => each !== '' && exists(each));
    if (path) return { path, words: count };
  }
  return undefined;
}
