// Parses and edits the rules file, retrieval-methodology/SKILL.md. People edit it too, so we change one rule at a time.
import { UserError } from '../../util/errors.ts';
import { shortHash } from '../../util/hash.ts';
import { appendBlock, blocksOf, openFence, replaceLines, splitLines } from '../../util/markdown.ts';
import { oneLine, withoutEscapes } from '../../util/text.ts';
import { MAX_RULE_LENGTH, parseRuleText, RULE_FORM, type Rule, type RuleText, ruleSentence } from './rule.ts';
import { resemblesRule, ruleStart, withoutEmphasis } from './rule-line.ts';

export interface Methodology {
  rules: Rule[];
  /** One-based lines that look like a rule and cannot be read as one. */
  malformed: number[];
  /** One-based lines at which an unresolved merge conflict begins. Nothing inside one is read. */
  conflicts: number[];
}

/** The message about a conflict, which is printed after its file and line. */
export const CONFLICT_ADVICE = 'has an unresolved merge conflict. The rules in it are left out until you resolve it.';

export const STARTER_METHODOLOGY = `---
name: retrieval-methodology
description: This project's rules on where to search and which commands to run. Use before a wide search, or after one misses.
metadata:
  status: experimental
  version: "1"
---

# Retrieval methodology

Follow the rule that fits before you search or run something from memory. If it leads nowhere, trust what you see, and
heal it with the spiral-bootstrap skill.

A rule reads \`${RULE_FORM}\`, or \`When running …\` for commands.
Its number is only a label. The comment that ends it ties it to its evidence.

## Rules
`;

const IDENTITY = /<!--\s*pain:\s*([0-9a-f]+)\s*-->/i;
/** A comment that starts a line and is closed, other than a rule's identity. */
const COMMENT = /^[ \t]{0,8}<!--(?!\s*pain:)(?:(?!<!--).){0,20000}?-->/gims;
const SOURCE = /\.? ?\(?source: ?(L[23])?,? ?(?:(\d{4}-\d\d-\d\d).*)?\)?\.?$/i;

interface Line {
  /** The line's number, counted from 1. */
  line: number;
  text: string;
  isHeading?: boolean;
}

export function parseMethodology(text: string): Methodology {
  const { lines, conflicts } = withoutConflicts(splitLines(text).map(withoutEscapes));
  const prose = proseOf(lines);
  const methodology: Methodology = { rules: [], malformed: [], conflicts };
  for (let at = 0; at < prose.length; at++) {
    const { line, text: first } = prose[at] as Line;
    const start = ruleStart(first);
    if (!start) {
      if (resemblesRule(first)) methodology.malformed.push(line);
      continue;
    }
    const from = sentenceAfterLabel(prose, at) ?? at;
    const opening = ruleStart((prose[from] as Line).text) ?? start;
    const parts = wrappedLines(prose, from, opening.body);
    const written = parts.join(' ');
    const unenclosed = (part: string): string => (opening.isEnclosed ? part.replace(/[*_"”]{1,3}(\.?)$/, '$1') : part);
    const body = unenclosed(withoutEmphasis(oneLine(written.replace(IDENTITY, ''))));
    const [, level, date] = SOURCE.exec(body) ?? [];
    const rule = parseRuleText(unenclosed(body.replace(SOURCE, '')));
    at = from + parts.length - 1;
    if (!rule || rule.domain === '<domain>') {
      // Without a label, "When running tests, be patient" is only prose.
      if (start.isLabelled || resemblesRule(written)) methodology.malformed.push(line);
      continue;
    }
    methodology.rules.push({
      ...rule,
      id: IDENTITY.exec(written)?.[1]?.toLowerCase() ?? shortHash(ruleSentence(rule)),
      number: start.number,
      level: level?.toUpperCase() as Rule['level'],
      date,
      line: line - 1,
      end: (prose[at] as Line).line,
    });
  }
  methodology.malformed.push(...swallowedRules(lines, prose.at(-1)?.line ?? 0));
  return methodology;
}

/** Blanks each conflict from marker to marker, since nobody has yet chosen between its sides. */
function withoutConflicts(typed: readonly string[]): { lines: string[]; conflicts: number[] } {
  const conflicts: number[] = [];
  let isInside = false;
  const lines = typed.map((text, at) => {
    const marker = /^(<|>)\1{6,}(?:\s|$)/.exec(text)?.[1];
    if (marker && !isInside) conflicts.push(at + 1);
    if (marker) isInside = marker === '<';
    return marker || isInside ? '' : text;
  });
  return { lines, conflicts };
}

/** The headings and prose, without fenced code and without the lines that are commented out. */
function proseOf(lines: readonly string[]): Line[] {
  const uncommented = lines.join('\n').replace(COMMENT, (comment) => comment.replace(/[^\n]/g, ''));
  // An empty heading is put first, so that the text above the first real heading belongs to a block too.
  const shown = ['#', ...uncommented.split('\n')];
  return blocksOf(shown).flatMap(({ line, prose }) => [{ line, text: shown[line] ?? '', isHeading: true }, ...prose]);
}

/** The numbers of the lines that look like rules, but lie in a code fence that is never closed. */
function swallowedRules(lines: readonly string[], lastProseLine: number): number[] {
  if (!openFence(lines)) return [];
  return lines.flatMap((text, at) => (at >= lastProseLine && resemblesRule(text) ? at + 1 : []));
}

/** For a label such as "Rule 3:" that stands alone, finds the index of the line below that holds its sentence. */
function sentenceAfterLabel(prose: readonly Line[], at: number): number | undefined {
  const { text, isHeading } = prose[at] as Line;
  const label = ruleStart(text);
  // A heading may carry a title after its label.
  if (!label?.isLabelled || (isHeading ? /^when\b/i : /\w/).test(label.body)) return undefined;
  const next = prose[at + 1]?.text.trim() === '' ? at + 2 : at + 1;
  return ruleStart(prose[next]?.text ?? '')?.isLabelled === false ? next : undefined;
}

/** The lines of one rule, which a formatter may have wrapped. */
function wrappedLines(prose: readonly Line[], at: number, body: string): string[] {
  const { line, isHeading } = prose[at] as Line;
  const parts = [body];
  for (let next = prose[at + 1]; next?.line === line + parts.length; next = prose[at + parts.length]) {
    const sofar = oneLine(parts.join(' '));
    const text = next.text.replace(/^(?:\s*>)+/, '');
    const isWhole = IDENTITY.test(sofar) || (/\d{4}-\d\d-\d\d\W*$/.test(sofar) && !text.includes('<!--'));
    const startsAnother = next.isHeading || ruleStart(text) || /^\s*(?:$|[-*+] |\d+[.)] |\||={7})/.test(text);
    if (isHeading || isWhole || startsAnother || sofar.length > 2 * MAX_RULE_LENGTH) break;
    parts.push(text);
  }
  return parts;
}

/** Parses the rules of a file that is about to be edited. Throws if the file has a merge conflict. */
function rulesToEdit(file: Buffer): Rule[] {
  const { rules, conflicts } = parseMethodology(file.toString('utf8'));
  if (conflicts.length > 0)
    throw new UserError(`retrieval-methodology/SKILL.md:${conflicts[0]} has a merge conflict. Resolve it first.`);
  return rules;
}

export interface NewRule extends RuleText {
  id: string;
  level: 'L2' | 'L3';
  date: string;
}

/** Adds a rule to the file. An earlier rule for the same pain is replaced, and its number is kept. */
export function withRule(file: Buffer, rule: NewRule): { content: Buffer; number: number } {
  const rules = rulesToEdit(file);
  const earlier = rules.findLast(({ id }) => id === rule.id);
  const number = earlier?.number || Math.max(0, ...rules.map((other) => other.number)) + 1;
  const line = `Rule ${number}: ${ruleSentence(rule)}. Source: ${rule.level} ${rule.date} <!-- pain: ${rule.id} -->`;
  const end = earlier?.end ?? rules.at(-1)?.end ?? endOfRulesSection(file);
  if (end === undefined) return { content: appendBlock(file, [line]), number };
  // A `---` right below the rule would turn it into a heading.
  const isUnderlined = blocksOf([line, splitLines(file.toString('utf8'))[end] ?? ''])[0]?.line === 0;
  const lines = [...(earlier ? [] : ['']), line, ...(isUnderlined ? [''] : [])];
  return { content: replaceLines(file, earlier?.line ?? end, end, lines), number };
}

function endOfRulesSection(file: Buffer): number | undefined {
  const block = blocksOf(splitLines(file.toString('utf8'))).find(({ title }) => /^rules$/i.test(title));
  return block && (block.prose.findLast(({ text }) => text.trim() !== '')?.line ?? block.line) + 1;
}

export function withoutRule(file: Buffer, id: string): Buffer {
  const lines = splitLines(file.toString('utf8'));
  return rulesToEdit(file)
    .filter((rule) => rule.id === id)
    .reduceRight((edited, { line, end }) => {
      const standsApart = lines[line - 1]?.trim() === '' && (lines[end] ?? '').trim() === '';
      return replaceLines(edited, standsApart ? line - 1 : line, end, []);
    }, file);
}
