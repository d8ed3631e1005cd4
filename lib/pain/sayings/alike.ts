// Decides whether two sayings ask for the same thing. Joining two rules hides one of them, so doubt means no.
import { type Gist, gistOf } from './gist.ts';

/** The share of their words that two sayings must have in common, where each has words that the other lacks. */
const SHARE_WHEN_BOTH_DIFFER = 0.7;
/** The same, where one saying only adds words to the other. */
const SHARE_WHEN_ONE_ADDS = 0.5;
const MAX_REMEMBERED = 5000;

const remembered = new Map<string, Gist[]>();

export function areAlike(a: string, b: string): boolean {
  const [ours, theirs] = [gistsOf(a), gistsOf(b)];
  if (!ours[0] || !theirs[0] || areOpposed(ours[0], theirs[0])) return false;
  return ours.some((one) => theirs.some((other) => saysTheSame(one, other)));
}

/** The stems of a saying's meaningful words. Alike sayings share one, and "that's wrong" has none. */
export function keywordsOf(text: string): string[] {
  return [...(gistsOf(text)[0]?.words.keys() ?? [])];
}

export function sentencesOf(text: string): string[] {
  return text.split(/(?<=[.!?])(?<!\b(?:e\.g|i\.e|etc|vs)\.)\s+|(?<=[。！？])/).filter(Boolean);
}

/** The gist of the whole text, then of each sentence that gives an order, since a new task often follows one. */
function gistsOf(text: string): Gist[] {
  const known = remembered.get(text);
  if (known) return known;
  const sentences = sentencesOf(text);
  const orders = sentences.length > 1 ? sentences.map(gistOf).filter(({ isOrder }) => isOrder) : [];
  const gists = [gistOf(text), ...orders];
  if (remembered.size >= MAX_REMEMBERED) remembered.clear();
  remembered.set(text, gists);
  return gists;
}

function areOpposed(a: Gist, b: Gist): boolean {
  return [...a.words].some(([word, stance]) => stance * (b.words.get(word) ?? 0) < 0);
}

function saysTheSame(a: Gist, b: Gist): boolean {
  const shared = [...a.words.keys()].filter((word) => b.words.has(word));
  if (shared.length === 0 || a.hasTrailingNegation !== b.hasTrailingNegation || areOpposed(a, b)) return false;
  if (shareContrast(a, b)) return true;
  if (!keepOrder(a, b)) return false;
  const [fewer, more] = a.words.size <= b.words.size ? [a, b] : [b, a];
  const share = shared.length / (a.words.size + b.words.size - shared.length);
  if (shared.length < fewer.words.size) return share >= SHARE_WHEN_BOTH_DIFFER;
  // "Use yarn" is half of "use yarn, not npm", but "don't commit" is not half of "don't commit secrets".
  if (shared.length === 1 && more.words.size > 1)
    return more.words.size === 2 && more.contrasts.some(({ wanted }) => wanted[0] === shared[0]);
  return share >= SHARE_WHEN_ONE_ADDS;
}

/** Whether both hold the same "X, not Y", whatever else they say. */
function shareContrast(a: Gist, b: Gist): boolean {
  const isPart = (some: string[], all: string[]): boolean => some.every((word) => all.includes(word));
  const agree = (one: string[], other: string[]): boolean => isPart(one, other) || isPart(other, one);
  return a.contrasts.some((one) =>
    b.contrasts.some((other) => agree(one.wanted, other.wanted) && agree(one.unwanted, other.unwanted)),
  );
}

/** Whether shared words of one stance come in the same order. In a language that we cannot read, order is all we have. */
function keepOrder(a: Gist, b: Gist): boolean {
  const inOrder = (own: Gist, other: Gist, stance: number): string =>
    [...own.words].flatMap(([word, its]) => (its === stance && other.words.get(word) === stance ? word : [])).join(' ');
  return [1, -1].every((stance) => inOrder(a, b, stance) === inOrder(b, a, stance));
}
