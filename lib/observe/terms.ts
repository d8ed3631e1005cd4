import { shortHash } from '../util/hash.ts';
import { REDACTED } from '../util/redact.ts';
import { wordSet } from '../util/text.ts';

/** Words that two searches share without being about the same thing. */
const COMMON = wordSet(`
  func function def class type struct interface enum const let var val export import from return async await public
  private static new impl pub package require default extends the and for not with this that self true false null nil
  error err test tests spec src lib cmd internal index main app string int bool name file files how what use using
  tsx jsx mjs cjs json yaml yml toml mdx txt html css java cpp lock log`);
const MIN_CONTAINED_LENGTH = 5;
/** Beside a much longer word, a short one is context and not what is sought. */
const MIN_SHARE_OF_LONGEST = 0.6;
const MIN_SHARE_OF_CONTAINER = 0.3;

/** The words that a query is about, as written. */
export function searchTermsOf(query: string): string[] {
  const plain = query
    .replaceAll(REDACTED, ' ')
    .replace(/\[([A-Za-z])([A-Za-z])\]/g, (whole, a, b) => (a.toLowerCase() === b.toLowerCase() ? a : whole))
    .replace(/\\[A-Za-z]|\[[^\]]*\]|\(\?\w+[:)]/g, ' ')
    // A Go method's receiver says where it lives, not what is sought.
    .replace(/\bfunc\s*\\?\([^)]*\)/g, ' ');
  return [...new Set(plain.split('|').flatMap(mainWords))];
}

function mainWords(alternative: string): string[] {
  // In a path, the folders only say where to look.
  const words =
    alternative
      .split('/')
      .map(wordsOf)
      .findLast((found) => found.length > 0) ?? [];
  const longest = Math.max(...words.map((word) => word.length));
  return words.filter((word) => word.length >= longest * MIN_SHARE_OF_LONGEST);
}

function wordsOf(text: string): string[] {
  // These ranges stand in for Unicode's letter classes, which take milliseconds to compile.
  const words =
    text.match(/[A-Za-z0-9\u00c0-\u1fff\u3040-\uffff]+(?:[_-]+[A-Za-z0-9\u00c0-\u1fff\u3040-\uffff]+)*/g) ?? [];
  return words.filter(
    (word) => !COMMON.has(word.toLowerCase()) && (word.length > 2 || /^[\u3040-\uffff]{2}$/.test(word)),
  );
}

/** Drops case and separators, so that `getUser`, `get_user` and `get-user` are one term. */
export function foldTerm(term: string): string {
  return term.toLowerCase().replace(/[_-]/g, '');
}

/** Whether a term names one thing, as `vat_rate` or `getUser` do. A plain word such as `page` means something else each time. */
export function isDistinctive(term: string): boolean {
  return /[^_-][_-]+[^_-]|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z]\d|[\u3040-\uffff]{4}/.test(term);
}

/** Whether a query's folded terms mention this one, alone or inside a longer name. */
export function mentionsTerm(folded: readonly string[], term: string): boolean {
  const isLargePartOf = (other: string): boolean =>
    term.length >= Math.max(MIN_CONTAINED_LENGTH, other.length * MIN_SHARE_OF_CONTAINER) && other.includes(term);
  return folded.some((other) => other === term || isLargePartOf(other));
}

export function termHash(term: string): string {
  return shortHash(foldTerm(term), 6);
}

/** Finds the first few names that an edit removed. Returns their hashes, so that no file content is stored. */
export function removedTerms(before: string, after: string): string[] | undefined {
  // Skips the start that the two texts share, which the edit did not change.
  let from = 0;
  while (from < before.length && before.charCodeAt(from) === after.charCodeAt(from)) from++;
  const names = new Set(before.slice(before.lastIndexOf('\n', from) + 1, from + 300).match(/[A-Za-z][\w-]{4,}/g));
  const gone = [...names].filter((name) => !after.includes(name)).slice(0, 6);
  return gone.length > 0 ? gone.map(termHash) : undefined;
}
