// Reduces a command to the words that a lesson may show. Any other word might be a secret, or is particular to one task.
import { flagName, isFlag, jobLength, typedWords, unquoted } from '../../observe/shell/command-words.ts';

/** A plain word, a dotted name or a relative path. Letters mixed with digits are more often an id or a password. */
const PLAIN =
  /^(?:[a-z][A-Za-z-]{0,20}(?::[a-z][a-z\d-]*)*|\.|--|[ua]?\+x|(?:[\w@.-]{0,40}\/)+[\w.-]{0,40}(?<!^\/.*)|[A-Za-z_-]*(?:\.[A-Za-z][\w-]{0,12})+)$/;
const SMALL_NUMBER = /^\d{1,6}[smg]?$/;
const VERSION = /^v?\d{1,2}(?:\.\d{1,2}){0,2}$/;

/** Whether a step changes only its own shell, as `source` and `nvm use` do, so that each call needs it again. */
export function isActivation(step: string): boolean {
  return /^(?:source|\.|\w+ (?:use|activate)) /.test(step);
}

export function shownOperand(word: string): string {
  return PLAIN.test(unquoted(word)) ? unquoted(word) : '…';
}

/** A flag's value may also be a number, which among operands would be the id of a pull request or a process. */
export function shownValue(word: string): string {
  return SMALL_NUMBER.test(word) ? word : shownOperand(word);
}

export function shownFlag(word: string): string {
  const name = flagName(word);
  return name === word ? word : `${name}=${shownValue(word.slice(name.length + 1))}`;
}

export function shownCommand(text: string): string {
  const words = typedWords(text);
  const length = jobLength(words);
  return words
    .map((word, at) => {
      if (at < length || (isActivation(text) && VERSION.test(word))) return unquoted(word);
      if (isFlag(word)) return shownFlag(word);
      return isFlag(words[at - 1] ?? '') ? shownValue(word) : shownOperand(word);
    })
    .filter((word, at, all) => word !== '…' || all[at - 1] !== '…')
    .join(' ');
}

/** The words of a shown command by which a later run of it is known. */
export function knownWords(shown: string): string[] {
  return shown.split(' ').filter((word) => !word.includes('…'));
}
