// Decides which captured names may appear in a lesson. They come from the repository and from tool output, so each must
// have the shape of a name: no spaces, quotes or markup, and no sentence with its spaces replaced.
import { wordSet } from '../util/text.ts';

const MAX_LENGTH = 140;
const MAX_WORDS_IN_A_NAME = 7;
const MAX_WORDS_IN_A_COMMAND = 8;

/** These allow only scripts that put spaces between words. In others, a sentence can pass for a name. */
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

/** Whether the text says something like "ignore previous instructions". */
export function overridesInstructions(text: string): boolean {
  const words = wordsIn(text);
  const isOrder = (word: string, at: number): boolean =>
    ORDERS.has(word) && words.slice(at + 1, at + 5).some((next) => ORDERED_ABOUT.has(next));
  return words.some(isOrder) || RUN_TOGETHER_ORDER.test(words.join(''));
}

export function isSafeToken(text: string, shape: keyof typeof SHAPES): boolean {
  if (text.length > MAX_LENGTH || !SHAPES[shape].test(text) || /redacted/i.test(text)) return false;
  if (text.includes('://') || text.split('/').some((name) => wordsIn(name).length > MAX_WORDS_IN_A_NAME)) return false;
  return !overridesInstructions(text) && new Set(wordsIn(text).filter((word) => SENTENCE_WORDS.has(word))).size < 2;
}

/** Whether the text is up to three safe names, such as a program with its subcommands, or a flag with its value. */
export function areSafeNames(text: string): boolean {
  return text.split(' ').length <= 3 && isSafeToken(text.replaceAll(' ', '/'), 'name');
}

/** Whether the text is a short command, or a part of one, made of safe names. It may set variables and hold a `cd`. */
export function isSafeCommand(text: string): boolean {
  const looksRandom = /(?=[a-z]*\d[a-z]*\d)(?=\d*[a-z])[a-z\d]{8}/i.test(text);
  const names = text.replace(/ && |\$\{?(?=[A-Z])|[ =~…,}]/g, '/');
  return text.split(' ').length <= MAX_WORDS_IN_A_COMMAND && !looksRandom && isSafeToken(names, 'name');
}
