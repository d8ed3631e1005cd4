// Recognises the start of a rule as people type it: in a list, quote or heading, bold or bracketed, numbered or not.

/** Quote and heading marks, bullets, list numbers, check boxes, and whatever opens emphasis, a bracket or a quotation. */
const DECORATION = /^(?:\[[ x]\]|\d{1,6}[.)]|[\s>#*_+•–—"“[(-])*/i;
/** `Rule`, then perhaps a number such as `6`, `#6`, `no. 6`, `(6)` or `6a`, then whatever closes and separates. */
const LABEL =
  /^rule(?![a-z])(?:[\s#([-]*(?:no\.?\s*)?(\d{1,6})(?:\.\d+|[a-z]\b)?)?([\s*_:.,;=>→|"“)\]\u2010-\u2015-]*)/i;
const SENTENCE = /^when[*_]* (?:searching|running)\b/i;
/** A numbered label before "when", wherever on the line it stands. */
const BURIED_LABEL = /\brule ?#?\d+\W{1,10}when\b/i;
/** Only this much of a line is examined. A longer line is no rule, and would make the patterns slow. */
const MAX_EXAMINED_LENGTH = 1000;

interface RuleStart {
  /** The rule's number, or 0 if it has none. */
  number: number;
  isLabelled: boolean;
  /** The line after its decoration and its label. */
  body: string;
  /** The line opens emphasis or a quotation that ends only after the sentence. */
  isEnclosed: boolean;
}

/** Splits the first line of a rule into label and body. Undefined for a line that does not start a rule. */
export function ruleStart(line: string): RuleStart | undefined {
  const text = line.slice(0, MAX_EXAMINED_LENGTH);
  const decoration = DECORATION.exec(text)?.[0] ?? '';
  const [label = '', number, separator = ''] = LABEL.exec(text.slice(decoration.length)) ?? [];
  const lead = decoration + label;
  const body = line.slice(lead.length);
  // Prose may begin with "Rule 6 was retired" or "Rule-based", so without a sentence a label needs its punctuation.
  const isLabel = number ? /[^\s,]/.test(separator) || /^(?:when\b|$)/i.test(body) : separator.includes(':');
  if (!isLabel && !SENTENCE.test(body)) return undefined;
  const marks = lead.replace(/\*\s/, (bullet, at) => (/^[\s>]*$/.test(lead.slice(0, at)) ? '' : bullet));
  const isEnclosed = /[*_"“]/.test(marks.replace(/([*_]{1,3})([^*_]+)\1/g, '$2'));
  return { number: Number(number ?? 0), isLabelled: label !== '', body, isEnclosed };
}

/** Matches prose such as "use your judgement and never guess", which has a rule's keywords but no code. */
const ADVICE_IN_PROSE = /^[^`]*\b(?:and|but) never\b[^`]*$/i;

/** Whether text that could not be read as a rule was probably meant as one. */
export function resemblesRule(text: string): boolean {
  const opening = text.slice(0, MAX_EXAMINED_LENGTH);
  const words = opening.toLowerCase().split(/[^a-z]+/);
  const when = words.indexOf('when');
  const use = words.indexOf('use', when);
  const hasTheWords = when !== -1 && use !== -1 && words.includes('never', use) && !ADVICE_IN_PROSE.test(opening);
  // The starter file explains the form, and a rule that is struck through or commented out was left out on purpose.
  return (hasTheWords || BURIED_LABEL.test(opening)) && !/<domain>|<old method>|~~|^[\s*+-]*<!--/.test(opening);
}

/** Takes emphasis off a sentence. `__tests__` and a glob's stars stay. */
export function withoutEmphasis(sentence: string): string {
  return sentence
    .replace(/(?<![\w/*])\*\*(?=[\w`])([^*]*[^\s/*])\*\*(?![\w/*])/g, '$1')
    .replace(/(?<=^|\s)[*_]*(when|searching|running|use|never)[*_]*(?=\s)/gi, '$1');
}
