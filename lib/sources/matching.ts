// Matches search words against names and descriptions.
import MiniSearch from 'minisearch';
import { wordsOf } from '../library/lint/collection.ts';
import { wordSet } from '../util/text.ts';

const FILLER = wordSet(
  'a an and are as at by do for from how i in into is it js my of on or skill the to use using with',
);

interface Described {
  name: string;
  description?: string | undefined;
}

interface Match<Item> {
  item: Item;
  /** The fraction of the query's keywords that the item holds, from 0 to 1. */
  share: number;
}

/** The text's distinct words. Filler words and version numbers are dropped, unless nothing else is left. */
export function keywordsOf(text: string): string[] {
  const words = [...new Set(wordsOf(text))];
  const telling = words.filter((word) => !FILLER.has(word) && !/^v?\d+$/.test(word));
  return telling.length > 0 ? telling : words;
}

/** Strips common English endings, so that "forms" matches "form" and "testing" matches "tests". */
function stem(word: string): string {
  return word.length > 3 ? word.replace(/(?<=.{3})(?:ing|ed|es|e|(?<!s)s|js)$/, '') : word;
}

export function hasAllKeywords({ name, description }: Described, text: string): boolean {
  const own = new Set(wordsOf(`${name} ${description ?? ''}`).map(stem));
  return keywordsOf(text).every((word) => own.has(stem(word)));
}

/** Returns a search function for any of `queries`. It finds the items with at least half the keywords, best first. */
export function searchOver<Item extends Described>(items: readonly Item[], queries: readonly string[]) {
  const stemsOf = (query: string): string[] => [...new Set(keywordsOf(query).map(stem))];
  const wanted = new Set(queries.flatMap(stemsOf));
  const index = new MiniSearch({
    fields: ['name', 'description'],
    tokenize: wordsOf,
    // Only words that some query holds are indexed, since the index serves no other search.
    processTerm: (word) => (wanted.has(stem(word)) ? stem(word) : null),
  });
  index.addAll(items.map(({ name, description }, id) => ({ id, name, description })));
  return (query: string): Match<Item>[] => {
    const stems = stemsOf(query);
    return index
      .search(query, { boost: { name: 3 }, tokenize: () => stems, processTerm: (term) => term })
      .map(({ id, queryTerms }) => ({ item: items[id] as Item, share: queryTerms.length / stems.length }))
      .filter(({ share }) => share >= 0.5)
      .sort((a, b) => b.share - a.share);
  };
}

export function bestMatches<Item extends Described>(items: readonly Item[], query: string): Item[] {
  return searchOver(items, [query])(query).map(({ item }) => item);
}
