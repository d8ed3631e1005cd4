import picomatch from 'picomatch';
import { boundedMatcher } from './bounded-regexp.ts';

const MAX_GLOB_CHARACTERS = 500;
/** With no more wildcards than this, backtracking stays cheap on any path. */
const FEW_WILDCARDS = 3;

/** Tests paths against a glob, in bounded time. The answer is undefined for a glob that is too long or too complex. */
export function globMatcher(glob: string): (path: string) => boolean | undefined {
  if (glob.length > MAX_GLOB_CHARACTERS) return () => undefined;
  const pattern = picomatch.makeRe(glob, { dot: true });
  const count = (signs: RegExp): number => glob.match(signs)?.length ?? 0;
  const isSimple = count(/\*+/g) <= FEW_WILDCARDS && count(/[{[]/g) <= FEW_WILDCARDS && count(/[(+]/g) === 0;
  const matches = isSimple ? (path: string) => pattern.test(path) : boundedMatcher(pattern.source);
  return (path) => path === glob || matches?.(path);
}
