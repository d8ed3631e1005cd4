import picomatch from 'picomatch';
import { boundedMatcher } from './bounded-regexp.ts';

const MAX_GLOB_CHARACTERS = 500;
/** Up to this much backtracking, the built-in regular expression engine is far quicker than `boundedMatcher`. */
const FEW_WAYS = 20_000;

/** Tests paths against a glob, in bounded time. The answer is undefined for a glob that is too long or too complex. */
export function globMatcher(glob: string): (path: string) => boolean | undefined {
  if (glob.length > MAX_GLOB_CHARACTERS) return () => undefined;
  const pattern = picomatch.makeRe(glob, { dot: true });
  const bounded = boundedMatcher(pattern.source);
  const waysToTry = backtrackingOf(glob);
  return (path) => path === glob || (waysToTry(path) <= FEW_WAYS ? pattern.test(path) : bounded?.(path));
}

/** Estimates in how many ways a backtracking match could divide a path among the glob's wildcards. */
function backtrackingOf(glob: string): (path: string) => number {
  const count = (text: string, signs: RegExp): number => text.match(signs)?.length ?? 0;
  const repeatsAGroup = glob.includes('*(') || (glob.includes('+') && /[([{]/.test(glob));
  if (repeatsAGroup) return () => Number.POSITIVE_INFINITY;
  // A glob with a slash inside a group cannot be split into path segments, so it counts as one.
  const names = /[({][^)}]*\//.test(glob) ? [glob] : glob.split('/');
  const globstars = names.filter((name) => name === '**').length;
  // The last star of a segment can only run to that segment's end, so it adds no choices.
  const freeStars = names.reduce((sum, name) => sum + (name === '**' ? 0 : Math.max(0, count(name, /\*|!\(/g) - 1)), 0);
  const choices = 2 ** count(glob, /[,|[]|\?\(|\)\?/g);
  return (path) => choices * (count(path, /\//g) + 2) ** globstars * path.length ** freeStars;
}
