// Finds the pains whose words may be alike to a text, so that nobody has to compare it with every pain.
import { keywordsOf } from './alike.ts';

/** For each keyword, the ids of the latest pains that hold it. */
export interface WordIndex {
  get(keyword: string): string[] | undefined;
  set(keyword: string, pains: string[]): unknown;
}

/** Each keyword and each candidate costs a hook one file of the ledger's index, hence these limits. */
const MAX_KEYWORDS = 24;
const MAX_CANDIDATES = 20;
const MAX_PAINS_PER_KEYWORD = 100;

export function indexWords(index: WordIndex, text: string, pain: string): void {
  for (const keyword of keywordsOf(text).slice(0, MAX_KEYWORDS)) {
    const known = index.get(keyword) ?? [];
    if (known[0] !== pain)
      index.set(keyword, [pain, ...known.filter((id) => id !== pain)].slice(0, MAX_PAINS_PER_KEYWORD));
  }
}

/** The pains that share keywords with the text. Those that share the most, and the rarest, come first. */
export function candidatesFor(index: WordIndex, text: string): string[] {
  const scores = new Map<string, number>();
  for (const keyword of keywordsOf(text).slice(0, MAX_KEYWORDS)) {
    const pains = index.get(keyword) ?? [];
    for (const id of pains) scores.set(id, (scores.get(id) ?? 0) + 1 + 1 / pains.length);
  }
  return [...scores]
    .sort((a, b) => b[1] - a[1])
    .slice(0, MAX_CANDIDATES)
    .map(([id]) => id);
}
