// Hides what looks like a credential. The finders in secrets/ say where one stands.

import { anyOf, lazyPattern } from './patterns.ts';
import { COMMAND_FINDERS } from './secrets/commands.ts';
import { VALUE } from './secrets/finder.ts';
import { FORMAT_FINDERS, randomRuns } from './secrets/formats.ts';
import { NAME_FINDER } from './secrets/names.ts';
import { SENTENCE_FINDERS } from './secrets/sentences.ts';
import { replaceSpans, type Span } from './spans.ts';
import { clip, includesAny, oneLine, withoutEscapes } from './text.ts';

export const REDACTED = '[redacted]';
/** How far past a cut the finders look, since what marks a secret can follow it. */
export const LOOKAHEAD = 1000;
const SHORTEST_LISTED_SECRET = 4;
const MAX_LISTED_SECRETS = 50;

const FINDERS = [...FORMAT_FINDERS, NAME_FINDER, ...COMMAND_FINDERS, ...SENTENCE_FINDERS].map(({ words, find }) => ({
  cues: words.map((word) => word.toLowerCase()),
  find,
}));
const anyCue = lazyPattern(() => anyOf(new Set(FINDERS.flatMap(({ cues }) => cues))), '');
const assignment = lazyPattern(() => String.raw`(?<![\w-])(\w+)=(?!"?\$\()(${VALUE})`, 'g');

/** `$NAME`, `"${NAME}"` or a path below one. In single quotes, a dollar is part of the secret. */
const REFERENCE = /^\\?"?\$(?:\{(\w+)\}|(?:env:)?([A-Za-z_]\w*|\d))(?:\/[\w./-]*)?\\?"?`?[.,]?$/;
const NO_SECRET = /^\\?["'`]?(?:\[redacted|\$\{\{|(?<!')\$\(|(?:true|false|null|…)?\\?["'`]?$)/;

function candidatesIn(text: string): Span[] {
  const lowered = text.toLowerCase();
  if (!anyCue().test(lowered)) return [];
  return FINDERS.flatMap(({ cues, find }) => (includesAny(lowered, cues) ? find(text) : []));
}

/** Where a name or a place marks a secret. A variable that stands in such a place makes its own value one. */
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
  for (const { 0: whole, 1: name = '', 2: value = '', index } of text.matchAll(assignment())) {
    const span = { start: index + whole.length - value.length, end: index + whole.length };
    if (variables.has(name) && isLiteral(span)) spans.push(span);
  }
  return spans;
}

/**
 * The secrets of a command, without their quotes, for hiding them where its parts are stored apart. A plain word that
 * the command also uses openly is left out: `TOKEN=test npm test` must not lose its script.
 */
export function secretsIn(command: string): string[] {
  const spans = markedSecrets(command);
  if (spans.length === 0) return [];
  const open = replaceSpans(command, spans, ' ');
  const values = spans.map(({ start, end }) => command.slice(start, end).replace(/^\$?\\?["']|\\?["']$/g, ''));
  const isDistinct = (value: string): boolean =>
    (value.length >= 6 && /[\d!#%*@]/.test(value)) || value.length >= 12 || !open.includes(value);
  return [...new Set(values)]
    .filter((value) => value.length >= SHORTEST_LISTED_SECRET)
    .slice(0, MAX_LISTED_SECRETS)
    .filter(isDistinct);
}

/** The first `length` characters, redacted. */
function redactStart(text: string, length: number): string {
  const seen = text.slice(0, length + LOOKAHEAD);
  const spans = markedSecrets(seen).concat(randomRuns(seen));
  const kept = text.slice(0, length);
  return spans.length === 0 ? kept : replaceSpans(kept, spans, REDACTED);
}

/** Hides what looks like a credential. It errs on the side of hiding. */
export function redact(text: string): string {
  return redactStart(text, text.length);
}

/** The one way in which outside text becomes storable: redacted, on one line, and short. */
export function capture(text: string, limit: number): string {
  // More than the limit is kept at first, since redaction and joining the lines both shorten the text.
  const length = limit + LOOKAHEAD;
  return clip(oneLine(redactStart(withoutEscapes(text.slice(0, length + LOOKAHEAD)), length)), limit);
}
