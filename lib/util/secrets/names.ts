// Secrets that follow their name: in a variable, a flag, a query string, a connection string, JSON, YAML, XML or code.

import type { Span } from '../spans.ts';
import { endsWithAny, includesAny, wordSet } from '../text.ts';
import { BLANK, type Finder, NOT_A_FLAG, VALUE } from './finder.ts';

const raw = String.raw;

/** Stems that mark a secret anywhere in a name. */
const STEMS = [
  ...wordSet(`passw passphrase passcode pwd secret token credential authorization cookie signature dsn mnemonic
    sessid sessionid apikey accesskey privatekey authkey masterkey`),
];
/** Words that mark a secret only when they stand whole, since they are part of many other words. */
const WORDS = wordSet('passin passout pswd creds psk otp totp jwt pin');
/** Word endings that mark a secret, as in `dbpass`. */
const SUFFIXES = ['pass', 'pw', 'psw', 'auth'];
/** Words that mark a secret after another word, as in `AccountKey`, or alone in a query string or a flag. */
const ENDINGS = wordSet('key sig pat salt');
const HARMLESS_BEFORE_ENDING = wordSet(
  'primary foreign sort cache partition public pub hot row query map object group unique meta ctrl shift alt on by',
);
/** A name that ends in one of these, such as `password_file`, describes a secret and does not hold one. */
const ABOUT_A_SECRET = wordSet('file path dir name count type stdin fd length');
const SWITCH = /^-+(?:no|ask|show|skip)-/;

const NAME = raw`[\w-]{2,100}`;
const QUOTE = raw`\\{0,7}["']`;
/** A value may stand alone in the next line, which must be indented after an equals sign. */
const NEXT_LINE = raw`\r?\n(?:[ \t]{1,40}|(?<=:\s{1,9}))(?=(?:\S{0,200}[^\s:](?<!\n[\w-]{1,100}=\S{0,200})|"[^"\n]{1,200}"|'[^'\n]{1,200}'),?(?:[\r\n]|$))`;
/** The ways to write a name and the "lead", the text between the name and its value. Each captures only the name. */
const FORMS = [
  // <password>x
  raw`<(${NAME})>(?=[^<>]{1,500}</)`,
  // define('PASSWORD', 'x')
  raw`\(["'](${NAME})["'], ?(?=["'])`,
  // name: PASSWORD, value: x
  raw`(?<![\w-])(${NAME})(?:${QUOTE})?,?\s{1,40}(?:${QUOTE}|--)?[vV]alue(?:${QUOTE})?[:= ] ?`,
  raw`"(${NAME})","[vV]alue":`,
  // password: string = 'x'
  raw`(?<![\w-])(${NAME}): ?[\w&]{3,9} = (?=["'[])`,
  // auth=('name', 'x')
  raw`(?<![\w-])(${NAME})=?\(["'][^"']{1,100}["'], ?(?=["'[])(?<=(?:[aA]uth|Credentials?)=?\(.{1,110})`,
  // password=x, "password": x and ['password'] => x
  raw`(?<![\w-])(${NAME})(?:${QUOTE}\]?)?(?:[ \t]{0,40}(?::=|=>|[?+]?=(?!=))[ \t]{0,40}|(?:(?<=["']) )?:(?!:)(?:(?<=":)\s{1,40}(?=")|[ \t]{0,40}))(?:${NEXT_LINE})?`,
  // --password x
  raw`(?<![\w-])(-${NAME})(?:${BLANK}${NOT_A_FLAG}|["'], ?(?=["'](?!-)))`,
  // config set db.password x, and ENV PASSWORD x
  raw`\b(?:set|setx|setenv|config|ENV)(?: -[\w-]{1,20}){0,3} ["']?(?:[\w./:-]{0,100}[.:])?(?!set )(${NAME})["']? (?![-=])`,
  // setPassword('x')
  raw`\b((?:set|with)${NAME})\((?=["'])`,
];
const NAME_AND_LEAD = new RegExp(FORMS.join('|'), 'g');
const PLAIN_VALUE = new RegExp(raw`(?!"?\$\(|(?<![=:]>?\s{0,9})[<>]|=)(?:(?<==)\{[^{}\n]{1,200}\}|${VALUE})`, 'y');

/** Unquoted values that may hold spaces. Each form is recognised by the text before the name and by the lead. */
const LONG_VALUES: readonly { before: RegExp; lead: RegExp; value: RegExp }[] = [
  { before: /$/, lead: /^>$/, value: /[^<>]{1,500}(?=<)/y },
  // A YAML block, and the rest of a line in YAML or an INI file.
  { before: /$/, lead: /: +$/, value: /[|>][+-]?\r?\n([ \t]+).*(?:\r?\n\1.*){0,200}/y },
  { before: /\n[ \t-]*$/, lead: /[:=] +$/, value: /\w[^\r\n"'(){};|]{0,200}(?=[\r\n]|$)/y },
  // A connection string, and a pair that is quoted as a whole.
  { before: /;$/, lead: /=$/, value: /[^\s"'{$;][^\n"';|]{0,200}(?=[;"'])/y },
  { before: /(?:^|[\s=])"$/, lead: /^=$/, value: /[^\s"'$\\][^\n"=\\]{0,200}(?=")/y },
  { before: /(?:^|[\s=])'$/, lead: /^=$/, value: /[^\s"'\\][^\n'=\\]{0,200}(?=')/y },
];

function wordsOf(name: string): string[] {
  return (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []).map((word) => word.toLowerCase());
}

function isSecretWord(word: string): boolean {
  if (/^(?:by|com|sur|encom)pass$/.test(word)) return false;
  return WORDS.has(word) || endsWithAny(word, SUFFIXES) || includesAny(word, STEMS);
}

/** Rates how surely a name marks a secret. `sure` hides any value, and `maybe` only a value that looks like a key. */
function rateName(name: string, lead: string, before: string): 'sure' | 'maybe' | undefined {
  const words = wordsOf(name);
  const last = words.at(-1) ?? '';
  if (ABOUT_A_SECRET.has(last) || (SWITCH.test(name) && !lead.includes('='))) return undefined;
  // With only a space before the value, the name has to end in the secret: `--auth-mode login` holds none.
  const relevant = /[:=>]/.test(lead) ? words : [last];
  if (relevant.some(isSecretWord)) return 'sure';
  if (/(?:api|access|private)[_-]?key/i.test(name) && relevant === words) return 'sure';
  const ending = relevant.findLastIndex((word) => ENDINGS.has(word));
  // `STRIPE_KEY_PROD` is a key, and `StrictHostKeyChecking` is not.
  if (ending === -1 || (ending < relevant.length - 1 && !/[_-]/.test(name))) return undefined;
  const qualifier = words[words.length - relevant.length + ending - 1];
  if (qualifier === undefined) return name.startsWith('-') || /[?&]$/.test(before) ? 'sure' : 'maybe';
  return HARMLESS_BEFORE_ENDING.has(qualifier) ? 'maybe' : 'sure';
}

/** Whether the value after a rated name is a secret. `opening` is the first 100 characters from the value's start. */
function isSecret(name: string, lead: string, opening: string, rating: 'sure' | 'maybe'): boolean {
  if (rating === 'maybe') return /^\\?["']?(?=[\w+-]*\d)(?=[\w+-]*[A-Za-z])[\w+-]{8,}(?![\w+./-])/.test(opening);
  // A header's scheme is kept, and another finder hides what follows it.
  const isHeader = /authorization$/i.test(name) && /^\\?["']?: *$/.test(lead);
  if (isHeader && /^["']?(?:bearer|basic|token) /i.test(opening)) return false;
  // A column number is no secret, as in `sort --key=2,3n`.
  if (name === '--key') return !/^\d\d?(?:[.,]\d\d?|[bdfghnrV]){0,6}(?!\w)/.test(opening);
  // A count is no secret, as in `--max-tokens 4k`.
  if (/tokens$/i.test(name) && /^\d{1,7}[kKM]?\b/.test(opening)) return false;
  // A short number after a colon is taken for a line number, as in `token:12`, unless the name says password.
  const isNumber = lead.includes(':') && /^\d+(?:[\s,:;)}]|$)/.test(opening);
  return !isNumber || /passw|pwd/i.test(name) || (/^\d{4}/.test(opening) && !name.endsWith('s'));
}

function matchAt(pattern: RegExp, text: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0];
}

/** Whether the quote at this place ends a string, as in `grep "password:" src`. */
function closesQuote(text: string, at: number): boolean {
  const quote = /^["'](?![^\s;|)])/.exec(text.slice(at, at + 2))?.[0];
  return quote !== undefined && text.slice(Math.max(0, at - 300), at).split(quote).length % 2 === 0;
}

function valueAt(text: string, start: number, lead: string, before: string): string | undefined {
  for (const form of LONG_VALUES) {
    const value = form.lead.test(lead) && form.before.test(before) && matchAt(form.value, text, start);
    if (value) return value;
  }
  return matchAt(PLAIN_VALUE, text, start);
}

function namedValues(text: string): Span[] {
  const spans: Span[] = [];
  NAME_AND_LEAD.lastIndex = 0;
  for (let match = NAME_AND_LEAD.exec(text); match; match = NAME_AND_LEAD.exec(text)) {
    const name = match.slice(1).find(Boolean) as string;
    const start = NAME_AND_LEAD.lastIndex;
    const lead = match[0].slice(match[0].lastIndexOf(name) + name.length);
    const before = text.slice(Math.max(0, match.index - 40), match.index);
    const rating = rateName(name, lead, before);
    const isHidden =
      rating && !closesQuote(text, start) && isSecret(name, lead, text.slice(start, start + 100), rating);
    const value = isHidden && valueAt(text, start, lead, before);
    if (value) spans.push({ start, end: start + value.length });
    // Without a value, the next name may begin within this match, as in `config set PASSWORD=x`.
    NAME_AND_LEAD.lastIndex = value ? start + value.length : match.index + 1;
  }
  return spans;
}

export const NAME_FINDER: Finder = { cues: [...STEMS, ...WORDS, ...SUFFIXES, ...ENDINGS], find: namedValues };
