// Compares two prompts by the hashes of their words, so that neither text has to be stored.
import { shortHash } from '../../util/hash.ts';
import { REDACTED } from '../../util/redact.ts';
import { wordSet } from '../../util/text.ts';

const ALIKE_SHARE = 0.6;
/** The length of a word's hash. It is so short that many words share each one, which hides the word. */
const HASH_DIGITS = 4;

/** Words of grammar, politeness and assent, which say nothing about the task. */
const STOP_WORDS = wordSet(`
  a an the this that these those it its is are was were be been to of in on at for from with by as and or but so if then
  i me my we us our you your can could would should will do does did don doesn didn not no have has had what how why
  please pls thanks thank yes yeah yep ok okay sure good great fine sounds looks go ahead continue proceed let lets ll re
  ve now again just also too all them there here one try keep going`);

/** Hashes the meaningful words of a redacted text. The hashes are sorted, so that the word order is not stored. */
export function wordHashes(text: string): string[] {
  const words =
    text
      .replaceAll(REDACTED, ' ')
      .toLowerCase()
      .match(/\p{L}[\p{L}\p{N}]+/gu) ?? [];
  const meaningful = words.filter((word) => !STOP_WORDS.has(word));
  return [...new Set(meaningful.map((word) => shortHash(word.replace(/(?<=..[^s])s$/, ''), HASH_DIGITS)))].sort();
}

export function areAlike(a: readonly string[], b: readonly string[]): boolean {
  const shared = a.filter((word) => b.includes(word)).length;
  return shared > 0 && shared / (a.length + b.length - shared) >= ALIKE_SHARE;
}
