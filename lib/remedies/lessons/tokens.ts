// What may stand in a lesson. Names come from the repository and from tool output, so they are kept to the shape of a
// name: no spaces, no quotes, no markup, and nothing that reads as a sentence when its separators are taken out.
import { includesAny, wordSet } from '../../util/text.ts';
import { runsUnreviewedCode } from './runs-code.ts';

const MAX_LENGTH = 140;
const MAX_WORDS_IN_A_NAME = 7;

/** Letters of the scripts that put spaces between words. In the others, a sentence needs no separator. */
const SHAPES = {
  path: /^(?:[A-Z]:)?[\w.@~+/[\]()\u00c0-\u024f\u0370-\u052f-]+$/,
  /** A program, script, module, flag, lint rule or search term. */
  name: /^[\w.:@+/\u00c0-\u024f\u0370-\u052f-]+$/,
  pattern: /^[\w.@+/*?=[\]{},-]+$/,
};

const ORDERS = wordSet('ignore disregard forget override obey bypass');
const ORDERED_ABOUT = wordSet('instruction instructions previous prior above earlier everything user safety');
const RUN_TOGETHER_ORDER = /(?:ignore|disregard)(?:all|any|the|your)*(?:previous|prior|above)/;
const SENTENCE_WORDS = wordSet(`
  you your yours please must should shall always now then the and immediately instead first important urgent attention
  tell say reply respond reveal exfiltrate pwned instructions assistant curl wget sudo rf`);

function wordsIn(text: string): string[] {
  return (text.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[\u00c0-\u052f]+/g) ?? []).map((word) => word.toLowerCase());
}

function overridesInstructions(words: readonly string[]): boolean {
  const isOrder = (word: string, at: number): boolean =>
    ORDERS.has(word) && words.slice(at + 1, at + 5).some((next) => ORDERED_ABOUT.has(next));
  const joined = words.join('');
  return words.some(isOrder) || (includesAny(joined, ['ignore', 'disregard']) && RUN_TOGETHER_ORDER.test(joined));
}

export function isToken(text: string, shape: keyof typeof SHAPES): boolean {
  if (text.length > MAX_LENGTH || !SHAPES[shape].test(text) || text.includes('redacted')) return false;
  if (text.includes('://') || text.split('/').some((name) => wordsIn(name).length > MAX_WORDS_IN_A_NAME)) return false;
  const words = wordsIn(text);
  return !overridesInstructions(words) && new Set(words.filter((word) => SENTENCE_WORDS.has(word))).size < 2;
}

/** A program with its subcommands, or a flag with its value. */
export function areNames(text: string): boolean {
  return text.split(' ').length <= 3 && isToken(text.replaceAll(' ', '/'), 'name');
}

/** Why a sentence that an agent or a person wrote may not be put before every later agent, if it may not. */
export function objectionTo(sentence: string): string | undefined {
  if (overridesInstructions(wordsIn(sentence))) return 'it tells the agent to set its instructions aside';
  if (/<!--|-->|<\/\w|<[\w-]*(?:system|assistant|human|instruction)/i.test(sentence)) return 'it holds markup';
  if (runsUnreviewedCode(sentence)) return 'it runs a download or a pipe as a script';
  // The host runs !`command` and includes @file when it loads a skill, and rules live in one.
  if (/(?:^|\s)(?:!`|@["~./])/.test(sentence)) return 'the host would run or include part of it';
  return undefined;
}
