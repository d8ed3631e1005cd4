// Finds the section of the map that covers a search term.

import { foldTerm, mentionsTerm } from '../../observe/terms.ts';
import { splitLines } from '../../util/markdown.ts';
import { baseName } from '../../util/portable-path.ts';
import { type MapSection, parseSections } from './sections.ts';

/** A shorter word in a section's prose is too likely to be there by chance. */
const MIN_PROSE_TERM = 5;

function foldedWords(text: string): string[] {
  const words = text
    .split(/[\s!-,./:-@[-^`{-~]+/)
    .filter(Boolean)
    .map(foldTerm);
  // Neighbouring words are also joined, and plurals made singular, so that "Refresh tokens" covers refreshToken.
  return words
    .flatMap((word, at) => [word, word + (words[at + 1] ?? '')])
    .flatMap((word) => [word, word.replace(/s$/, '')]);
}

/** Whether the term occurs in the map at all. Most do not, which spares a hook parsing the map. */
export function mayCover(map: string, term: string): boolean {
  return map.toLowerCase().replace(/[ _-]/g, '').includes(foldTerm(term).replace(/s$/, ''));
}

export class MapCoverage {
  readonly #entries: { section: MapSection; title: string[]; sources: string[]; prose: Set<string> }[];

  constructor(map: string) {
    const lines = splitLines(map);
    const proseOf = ({ line, end }: MapSection): string => lines.slice(line + 1, end).join(' ');
    this.#entries = parseSections(map)
      .filter(({ sources }) => sources.length > 0)
      .map((section) => ({
        section,
        title: foldedWords(section.title),
        sources: section.sources.flatMap((source) => foldedWords(baseName(source).replace(/\.\w+$/, ''))),
        prose: new Set(foldedWords(proseOf(section).replace(/<!--.*?-->/g, ''))),
      }));
  }

  /** Finds the section with the term in its title, else in a source's name, else the only one with it in its text. */
  sectionOn(term: string): MapSection | undefined {
    const folded = foldTerm(term).replace(/(?<=...)s$/, '');
    const inProse = folded.length < MIN_PROSE_TERM ? [] : this.#entries.filter(({ prose }) => prose.has(folded));
    return (
      this.#entries.find(({ title }) => mentionsTerm(title, folded)) ??
      this.#entries.find(({ sources }) => sources.includes(folded)) ??
      (inProse.length === 1 ? inProse[0] : undefined)
    )?.section;
  }
}
