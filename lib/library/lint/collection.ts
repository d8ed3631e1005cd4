// Lint rules for a set of skills: too much description text in all, and near-duplicate descriptions.
import { plural } from '../../util/text.ts';
import { fieldIn, flagIn, lineOfKey } from '../files/skill-text.ts';
import { finding, type LintFinding } from '../lint-finding.ts';
import { isLive, patchTargetOf, type Skill } from '../skill.ts';

/**
 * How many characters of skill descriptions the host lists for a model with a window of 200,000 tokens. Past this it
 * drops descriptions, and those skills are never picked.
 */
const LISTING_BUDGET = 8000;
const LISTING_ENTRY_LIMIT = 1536;
const NEAR_DUPLICATE = 0.8;

export function listingCost(skill: Skill): number {
  if (!isLive(skill) || flagIn(skill.fields, 'disable-model-invocation')) return 0;
  const text = [skill.description, fieldIn(skill.fields, 'when_to_use')].filter(Boolean).join(' - ');
  return `- ${skill.name}: \n`.length + Math.min(LISTING_ENTRY_LIMIT, text.length);
}

/** Warns when the descriptions exceed the listing budget. The warning goes on the first skill that does not fit. */
export function overBudget(skills: readonly Skill[]): [Skill, LintFinding][] {
  const total = skills.reduce((sum, skill) => sum + listingCost(skill), 0);
  let left = LISTING_BUDGET;
  const first = skills.find((skill) => {
    left -= listingCost(skill);
    return left < 0;
  });
  if (!first) return [];
  const problem = `The listed skills take ${plural(total, 'character')}, and the host may drop descriptions past 8,000.`;
  const fix = 'Shorten descriptions, deprecate skills, or set `disable-model-invocation: true` on those that you type.';
  return [[first, finding('warning', 'listing-budget', lineOfKey(first, 'description'), problem, fix)]];
}

/** Splits text into lower-case words, or into pairs of characters in scripts that put no space between words. */
export function wordsOf(text: string): string[] {
  const words = text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return words.flatMap((word) =>
    word.length > 2 && /[\u0e00-\u0eff\u3040-\u9fff]/.test(word)
      ? Array.from(word.slice(1), (_, at) => word.slice(at, at + 2))
      : word,
  );
}

/** Warns of skills with nearly the same description, since an agent picks a skill by its description. */
export function nearDuplicates(all: readonly Skill[]): [Skill, LintFinding][] {
  const skills = all.filter((skill) => skill.status !== 'deprecated' && !patchTargetOf(skill));
  const words = skills.map(({ description }) => new Set(wordsOf(description)));
  const frequency = new Map<string, number>();
  for (const word of words.flatMap((set) => [...set])) frequency.set(word, (frequency.get(word) ?? 0) + 1);
  // Near-duplicates must share one of their rarest words, so indexing by those words avoids comparing every pair.
  const skillsByWord = new Map<string, number[]>();
  return skills.flatMap((skill, at) => {
    const own = [...(words[at] ?? [])].sort(
      (a, b) => (frequency.get(a) ?? 0) - (frequency.get(b) ?? 0) || (a < b ? -1 : 1),
    );
    const rarest = own.slice(0, Math.floor(own.length * (1 - NEAR_DUPLICATE) + 1e-9) + 1);
    const isAlike = (other: number): boolean => {
      const shared = own.filter((word) => words[other]?.has(word)).length;
      return shared >= NEAR_DUPLICATE * (own.length + (words[other]?.size ?? 0) - shared);
    };
    const twin =
      skills[rarest.map((word) => skillsByWord.get(word)?.find(isAlike)).find((other) => other !== undefined) ?? -1];
    for (const word of rarest) skillsByWord.get(word)?.push(at) ?? skillsByWord.set(word, [at]);
    if (!twin) return [];
    const problem = `Its description is nearly that of ${twin.name}.`;
    const fix = 'Merge them, or say how they differ.';
    return [[skill, finding('warning', 'near-duplicate', lineOfKey(skill, 'description'), problem, fix)]];
  });
}
