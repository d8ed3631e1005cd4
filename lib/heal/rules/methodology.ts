// The project's retrieval-methodology skill as text. People edit it, so we only ever add, replace or remove a rule.
import { shortHash } from '../../base/hash.ts';
import { appendBlock, type Block, blocksOf, replaceLines, splitLines } from '../../base/markdown.ts';
import { oneLine } from '../../base/text.ts';
import { MAX_RULE_LENGTH, parseRuleText, RULE_FORM, type Rule, type RuleText, ruleSentence } from './rule.ts';

export interface Methodology {
  rules: Rule[];
  /** One-based lines that start like a rule and do not go on like one. */
  malformed: number[];
}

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

const LABEL = /^\s*(?:[-*+]\s+|\d+[.)]\s+)?[*_]*rule\s*#?(\d{1,6})[*_]*\s*[:.][*_]*\s*/i;
const IDENTITY = /<!--\s*pain:\s*([0-9a-f]+)\s*-->/i;
const SOURCE = /\.? ?\(?source: ?(L[23])?,? ?(\d{4}-\d\d-\d\d)?\)?\.?$/i;

export function parseMethodology(text: string): Methodology {
  // The added heading takes in whatever stands above the first real one.
  const prose = blocksOf(['#', ...splitLines(text)]).flatMap((block) => block.prose);
  const methodology: Methodology = { rules: [], malformed: [] };
  for (const [at, { line, text: first }] of prose.entries()) {
    const label = LABEL.exec(first);
    if (!label) continue;
    const parts = wrappedLines(prose, at);
    const written = parts.join(' ').slice(label[0].length);
    const body = oneLine(written.replace(IDENTITY, ''));
    const [, level, date] = SOURCE.exec(body) ?? [];
    const rule = parseRuleText(body.replace(SOURCE, ''));
    if (!rule) {
      methodology.malformed.push(line);
      continue;
    }
    methodology.rules.push({
      ...rule,
      id: IDENTITY.exec(written)?.[1]?.toLowerCase() ?? shortHash(ruleSentence(rule)),
      number: Number(label[1]),
      level: level?.toUpperCase() as Rule['level'],
      date,
      line: line - 1,
      end: line - 1 + parts.length,
    });
  }
  return methodology;
}

/** The lines of one rule, which a formatter may have wrapped. */
function wrappedLines(prose: Block['prose'], at: number): string[] {
  const { line, text } = prose[at] as Block['prose'][number];
  const parts = [text];
  for (let next = prose[at + 1]; next?.line === line + parts.length; next = prose[at + parts.length]) {
    const sofar = oneLine(parts.join(' '));
    const isWhole = IDENTITY.test(sofar) || (/\d{4}-\d\d-\d\d\W*$/.test(sofar) && !next.text.includes('<!--'));
    const startsAnother = LABEL.test(next.text) || /^\s*(?:$|[-*+] |[<=>]{7})/.test(next.text);
    if (isWhole || startsAnother || sofar.length > 2 * MAX_RULE_LENGTH) break;
    parts.push(next.text);
  }
  return parts;
}

export interface NewRule extends RuleText {
  id: string;
  level: 'L2' | 'L3';
  date: string;
}

/** A rule takes the place and number of an earlier one for the same pain. */
export function withRule(file: Buffer, rule: NewRule): { content: Buffer; number: number } {
  const { rules } = parseMethodology(file.toString('utf8'));
  const earlier = rules.findLast(({ id }) => id === rule.id);
  const number = earlier?.number ?? Math.max(0, ...rules.map((other) => other.number)) + 1;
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
  return parseMethodology(file.toString('utf8'))
    .rules.filter((rule) => rule.id === id)
    .reduceRight((edited, { line, end }) => {
      const standsApart = lines[line - 1]?.trim() === '' && (lines[end] ?? '').trim() === '';
      return replaceLines(edited, standsApart ? line - 1 : line, end, []);
    }, file);
}
