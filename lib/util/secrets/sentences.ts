// Secrets that a sentence gives away, in English or in SQL.

import { once } from '../once.ts';
import type { Span } from '../spans.ts';
import { anyOf, includesAny, wordSet } from '../text.ts';
import { type Finder, patternFinder, QUOTED, VALUE } from './finder.ts';

const raw = String.raw;

const PASSWORDS = ['passwords', 'password', 'passwd', 'passphrase', 'passcode', 'requirepass', 'masterauth', 'pw'];
const KEYS = ['secret', 'token', 'api key', 'access key', 'access_key', 'credentials', 'creds', 'pwd'];
/** Nouns with everyday meanings too, so a plain word after one is never taken for a secret. */
const VAGUE_NOUNS = ['key', 'pass', 'pin'];
const NOUNS = [...PASSWORDS, ...KEYS, ...VAGUE_NOUNS];

/** Words that describe a secret without giving it, as in "the password is wrong". */
const ORDINARY_WORDS = wordSet(`
  a an the this that these those it its my your our their his her in on at to for from of by with as and or but if not no
  now never always still also just only too very so what where when which how there here same one all any some both
  wrong right correct incorrect invalid valid empty blank null none absent present optional mandatory necessary
  private public unique weak strong short long old new good bad fine ok okay safe unsafe secure insecure sensitive
  set unset sent kept read shown known unknown hidden given taken written lost gone reset left part different stale
  plain plaintext default out up down over under inside within via per like than be is was already something anything
  field input prompt form page manager policy hash auth authentication login protection support`);

const WORD = raw`(?<value>${QUOTED}|\x60[^\x60]{1,200}\x60|[^\s"']{1,200})`;
const OWNERS = [' for ', ' of ', ' on ', ' to ', ' in ', ' at ', ' i ', ' we ', ' you '];
/** The words after one of `OWNERS`, as "the staging db" in "the password for the staging db". */
const OWNER_NAME = raw`[^\s,;]{1,60}(?: [^\s,;]{1,60}){0,6}?`;
const WHOSE = `(?:${anyOf(OWNERS)}${OWNER_NAME})?`;
const NOUN = `(?<![a-z])(?:auth)?(?<noun>${anyOf(NOUNS)})`;
const IS_NOT = [' is not', ' was not', " isn't", " wasn't", ' isn’t', ' wasn’t', ' isnt', ' is no longer'];
const IS_WRONG = [' is wrong', ' was wrong', ' is incorrect', ' changed', ' has changed', ' expired', ' has expired'];
/** Rules out a bare "key", since "wrong key" usually means the key of a map. */
const NOT_A_PLAIN_KEY = '(?<!(?<!api |access )key)';
/** The words between a wrong value and the right one, as in ", it's". */
const INSTEAD = raw`[\s,.;:!–—-]{1,9}(?:(?:please|so) )?(?:it(?:['’]?s| is| was| should be)|use|try|but|the \w{1,9} one is)(?: (?:now|actually|really|just))?:?\s{1,9}`;
/** A lookbehind: the next word is not what a search looks for, as in `grep password src2`. */
const NOT_A_SEARCH_TERM = raw`(?<!\b(?:e?grep|rg|ag) (?:-\S{1,30} ){0,4})`;

interface Wording {
  /** The words that join the noun and the value. The pattern is built around them, and runs only on text that has one. */
  links: readonly string[];
  pattern(link: string): string;
  /** The wording alone proves little, so only a value that looks like a secret counts. */
  isWeak?: true;
}

const WORDINGS: readonly Wording[] = [
  {
    links: [' is', ' was', ' are', ' should be', ' must be', ' will be', "'s", '’s'],
    pattern: (is) => raw`${NOUN}${WHOSE}${is}(?: (?:now|still|just|actually|(?:set|changed) to))?:?\s{1,9}${WORD}`,
  },
  // Corrections: "the password isn't x, it's y" and "wrong password, use y". The wrong value may be an older secret.
  { links: IS_NOT, pattern: (isNot) => `${NOUN}${NOT_A_PLAIN_KEY}${WHOSE}${isNot} ${WORD}(?=${INSTEAD})` },
  {
    links: [...IS_NOT, ...IS_WRONG],
    pattern: (isWrong) => raw`${NOUN}${NOT_A_PLAIN_KEY}${WHOSE}${isWrong}(?: \S{1,60}){0,3}?${INSTEAD}${WORD}`,
  },
  {
    links: ['wrong ', 'incorrect ', 'bad ', 'old ', 'not the ', 'not my '],
    pattern: (wrong) => raw`\b${wrong}(?:\w{1,20} ){0,2}?${NOUN}${NOT_A_PLAIN_KEY}${WHOSE}${INSTEAD}${WORD}`,
  },
  { links: OWNERS, pattern: (of) => raw`${NOUN}${of}${OWNER_NAME}(?::| =)\s{1,9}${WORD}` },
  {
    links: [' to '],
    pattern: (to) => raw`\b(?:(?:re)?set|changed?|updated?) (?:\S{1,30} ){0,3}${NOUN}${WHOSE}${to}${WORD}`,
  },
  {
    links: ['with ', 'and ', 'use ', 'using ', 'login ', 'user '],
    pattern: (link) =>
      raw`\b${link}(?:the |(?<=login |user )\S{1,60} )?${NOUN} ${WORD}(?=[,.]? ?(?:$|[\r\n"'])| (?:for|to|on|and) )`,
  },
  {
    links: [' as ', ' is '],
    pattern: (as) => raw`(?<!\S)${WORD}(?=${as}(?:the|my|our|your) (?:\w{1,20} )?${NOUN}(?:$|[.,]| for| to))`,
  },
  { links: [' '], pattern: (space) => `${NOT_A_SEARCH_TERM}${NOUN}${space}{1,9}(?!-)${WORD}`, isWeak: true },
];

function looksLikeSecret(value: string): boolean {
  return /^["'`“]|[\d_!@#$%*+^-]|[a-z][A-Z]/.test(value) && !/^\W*(?:~?\/|\.\.?\/|-)|\.[a-z]{2,4}\W*$/.test(value);
}

function isStatedSecret(noun: string, lead: string, value: string, after: string): boolean {
  if (looksLikeSecret(value) || (PASSWORDS.includes(noun) && /:\s+$/.test(lead))) return true;
  // A value with a digit counts even if it looks like a flag, a path or a file name.
  if (!VAGUE_NOUNS.includes(noun) && /\d/.test(value)) return true;
  const word = /^[a-z]+(?=\W*$)/.exec(value.toLowerCase())?.[0];
  if (!word || ORDINARY_WORDS.has(word) || /(?:ed|ing|ly|ble)$/.test(word)) return false;
  const endsClause = word.length < value.length || /^(?:$|[\r\n"']| (?:and|but|so|not|please) )/.test(after);
  return PASSWORDS.includes(noun) || (KEYS.includes(noun) && endsClause);
}

function isSecretAfterNoun(noun: string, value: string): boolean {
  if (VAGUE_NOUNS.includes(noun)) return false;
  const isWholeQuote = /^\\*(["']).*[^\s\\]\\*\1$/.test(value) && !/^\\*["'][\s,;|)]/.test(value);
  if (isWholeQuote) return PASSWORDS.includes(noun) && looksLikeSecret(value);
  return noun === 'requirepass' || noun === 'masterauth' || (value.length >= 6 && /^[^/"']*\d/.test(value));
}

function valuesMatching(text: string, wording: RegExp, isWeak: boolean): Span[] {
  const spans: Span[] = [];
  wording.lastIndex = 0;
  for (let match = wording.exec(text); match; match = wording.exec(text)) {
    const noun = match.groups?.noun?.toLowerCase() ?? '';
    const value = match.groups?.value ?? '';
    const start = wording.lastIndex - value.length;
    const after = text.slice(wording.lastIndex, wording.lastIndex + 100);
    // A passphrase may have several words, so the words after the first are hidden too.
    const rest = noun === 'passphrase' && !isWeak && /\w$/.test(value) ? (/^[\w ]*/.exec(after)?.[0] ?? '') : '';
    if (isWeak ? isSecretAfterNoun(noun, value) : isStatedSecret(noun, text.slice(match.index, start), value, after))
      spans.push({ start, end: wording.lastIndex + rest.length });
    else wording.lastIndex = Math.max(start, match.index + 1);
  }
  return spans;
}

const COMPILED_WORDINGS = WORDINGS.map(({ links, pattern, isWeak = false }) => ({
  links,
  isWeak,
  compiled: once(() => new RegExp(pattern(anyOf(links)), 'gi')),
}));
const NOUN_AS_WORD = new RegExp(raw`${NOUN}(?![\w=:/-])`);

function statedValues(text: string): Span[] {
  const lowered = text.toLowerCase();
  if (!NOUN_AS_WORD.test(lowered)) return [];
  return COMPILED_WORDINGS.flatMap(({ links, compiled, isWeak }) =>
    includesAny(lowered, links) ? valuesMatching(text, compiled(), isWeak) : [],
  );
}

export const SENTENCE_FINDERS: readonly Finder[] = [
  { cues: NOUNS, find: statedValues },
  // A name and its password, as in "the login is admin / x".
  patternFinder(
    ['credentials', 'creds', 'login'].flatMap((noun) => [`${noun}: `, `${noun} is `, `${noun} are `]),
    (opening) => raw`${opening}[\w.@-]{1,60}(?: / |:(?!//))(\S+)`,
  ),
  patternFinder(['password $$'], (opening) => raw`${opening}([^$]+)`),
  patternFinder(
    ['identified'],
    (identified) =>
      raw`\b${identified}\s{1,20}(?:(?:with|via) \S{1,60}\s{1,20})?(?:by|as|using)\s{1,20}(?:password |values )?(?=\\*["']|\S{0,60}[\d;]|(?<=IDENTIFIED BY )(?<=(?:user|role) \S{1,60} identified by ))(${VALUE})`,
  ),
  patternFinder(
    ['password'],
    (password) => raw`\b${password}(?: for \S{1,100} ?= ?| ?= ?N|\(| E)(?=\\*["'])(${VALUE})`,
  ),
];
