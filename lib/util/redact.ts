// Hides what looks like a credential. The finders in secrets/ locate the secrets in a text.

import { once } from './once.ts';
import { COMMAND_FINDERS } from './secrets/commands.ts';
import { VALUE } from './secrets/finder.ts';
import { FORMAT_FINDERS, randomRuns } from './secrets/formats.ts';
import { NAME_FINDER } from './secrets/names.ts';
import { SENTENCE_FINDERS } from './secrets/sentences.ts';
import { replaceSpans, type Span } from './spans.ts';
import { anyOf, clip, includesAny, oneLine, withoutEscapes } from './text.ts';

export const REDACTED = '[redacted]';
/** How far the finders read past the point where a text is cut, since what marks a secret can follow the secret. */
export const LOOKAHEAD = 1000;
const SHORTEST_LISTED_SECRET = 4;
const SHORTEST_PIECE = 6;
const MAX_LISTED_SECRETS = 50;

export const SECRET_FINDERS = [...FORMAT_FINDERS, NAME_FINDER, ...COMMAND_FINDERS, ...SENTENCE_FINDERS].map(
  ({ cues, find }) => ({ cues: cues.map((cue) => cue.toLowerCase()), find }),
);
const anyCue = once(() => new RegExp(anyOf(SECRET_FINDERS.flatMap(({ cues }) => cues))));
const ASSIGNMENT = new RegExp(String.raw`(?<![\w-])(\w+)=(?!"?\$\()(${VALUE})`, 'g');

/** Matches a variable in a secret's place: `$NAME`, `"${NAME}"` or a path below one. In single quotes, `$` is literal. */
const REFERENCE = /^\\?"?\$(?:\{(\w+)\}|(?:env:)?([A-Za-z_]\w*|\d))(?:\/[\w./-]*)?\\?"?`?[.,]?$/;
const NO_SECRET = /^\\?["'`]?(?:\[redacted|\$\{\{|(?<!')\$\(|(?:true|false|null|…)?\\?["'`]?$)/;

function candidatesIn(text: string): Span[] {
  const lowered = text.toLowerCase();
  if (!anyCue().test(lowered)) return [];
  return SECRET_FINDERS.flatMap(({ cues, find }) => (includesAny(lowered, cues) ? find(text) : []));
}

/** Finds the secrets that a name or a position marks. For a variable there, its assigned value is the secret. */
function markedSecrets(text: string): Span[] {
  const variables = new Set<string>();
  const isLiteral = ({ start, end }: Span): boolean => {
    const value = text.slice(start, end);
    const reference = REFERENCE.exec(value);
    if (reference) variables.add(reference[1] ?? reference[2] ?? '');
    return !reference && !NO_SECRET.test(value);
  };
  const spans = candidatesIn(text).filter(isLiteral);
  if (variables.size === 0) return spans;
  for (const { 0: whole, 1: name = '', 2: value = '', index } of text.matchAll(ASSIGNMENT)) {
    const span = { start: index + whole.length - value.length, end: index + whole.length };
    if (variables.has(name) && isLiteral(span)) spans.push(span);
  }
  return spans;
}

/**
 * Lists a command's secrets, unquoted, so that they can be hidden in parts of it that are stored apart. A plain word
 * that the command also uses openly is left out: `TOKEN=test npm test` must not lose its script.
 */
export function secretsIn(command: string): string[] {
  const spans = markedSecrets(command);
  const open = replaceSpans(command, spans, ' ');
  const values = spans.map(({ start, end }) => command.slice(start, end).replace(/^\$?\\?["']|\\?["']$/g, ''));
  const isDistinct = (value: string): boolean =>
    (value.length >= 6 && /[\d!#%*@]/.test(value)) || value.length >= 12 || !open.includes(value);
  // An error may quote only a piece of a secret, such as one value of a connection string.
  const pieces = values
    .flatMap((value) => [...value.split(/\\[nt]|\W/), ...value.split(/[^A-Za-z]/)])
    .filter((piece) => piece.length >= SHORTEST_PIECE);
  return [...new Set([...values, ...pieces.filter((piece) => !open.includes(piece))])]
    .filter((value) => value.length >= SHORTEST_LISTED_SECRET)
    .slice(0, MAX_LISTED_SECRETS)
    .filter(isDistinct);
}

/** Returns the first `length` characters of the text, redacted. */
function redactStart(text: string, length: number): string {
  const seen = text.slice(0, length + LOOKAHEAD);
  const spans = markedSecrets(seen).concat(randomRuns(seen));
  return replaceSpans(text.slice(0, length), spans, REDACTED);
}

/** Replaces what looks like a credential with `[redacted]`. When in doubt, it hides. */
export function redact(text: string): string {
  return redactStart(text, text.length);
}

/** Makes outside text safe to store: redacted, on one line, and at most `limit` characters long. */
export function toStorableText(text: string, limit: number): string {
  // More than the limit is kept at first, since redaction and joining the lines both shorten the text.
  const length = limit + LOOKAHEAD;
  return clip(oneLine(redactStart(withoutEscapes(text.slice(0, length + LOOKAHEAD)), length)), limit);
}
