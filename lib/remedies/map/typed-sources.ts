// Reads a source that names nothing as it stands, such as `a.ts b.ts`, `a.ts:1-20` or `a.ts (login only)`.
import { plainSource } from './sections.ts';

const MAX_TYPED_CHARACTERS = 2000;
const MARKDOWN_LINK = /\[[^[\]]*\]\(([^()\s]+)\)/g;
/** `(login only)`, `[login]`, or all that follows a dash, a colon or a comment sign. */
const NOTE = /^(?:\([^()]*\)|\[[^[\]]*\])[.:]?(?: |$)|^(?:[-–—:#]+|\/\/|->|lines? \d\S*|L\d[\dL-]*)(?: .*|$)/;
/** Also a further range of lines, as in `a.ts:1-20, 30-40`. */
const JOINING_WORD = /^(?:and|[&+|/]|L?\d+(?:-L?\d+)?,?)$/;
/** `:12`, `:1-20`, `#L3`, `#login`, `::login`, `(12,3)`, or the punctuation of a sentence. */
const PLACE_IN_FILE = /[:#][^/]*$|\(\d[\d,-]*\)$|(?<=\w)\.$/;
/** The longest name with spaces that is looked for. */
const MAX_NAME_WORDS = 8;

/** The paths and globs that a source lists. A name that `exists` is taken whole, whatever it holds. */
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
    // A place belongs to the last word, or `a.ts:3 b.ts` would lose its second file.
    const bare = [...words.slice(0, count - 1), words[count - 1]?.replace(PLACE_IN_FILE, '')].join(' ');
    const path = [typed, bare.trim() === bare ? bare : '', typed.replace(/^@/, '')]
      .map(plainSource)
      .find((each) => each !== '' && exists(each));
    if (path) return { path, words: count };
  }
  return undefined;
}
