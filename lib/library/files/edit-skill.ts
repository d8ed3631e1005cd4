// Writes a SKILL.md, or changes one part of one and keeps every other byte.
import { isMap, isNode, isScalar, parseDocument } from 'yaml';
import { UserError } from '../../util/errors.ts';
import { fieldsOf } from '../../util/json.ts';
import { appendBlock, blocksOf, codeSpan, replaceLines, splitLines } from '../../util/markdown.ts';
import { toStorableText } from '../../util/redact.ts';
import { fieldIn, keyFor, ownField, parseSkillText } from './skill-text.ts';

export interface ChangelogEntry {
  problem: string;
  cause: string;
  change: string;
  validationPrompt: string;
  result: string;
}

const ENTRY_LABELS: Record<keyof ChangelogEntry, string> = {
  problem: 'Problem encountered',
  cause: 'Root cause',
  change: 'Change made',
  validationPrompt: 'Validation prompt',
  result: 'Result',
};
export const MAX_ENTRY_FIELD = 1000;

/**
 * Formats a value for YAML, as a JSON string unless it is a plain word. `---` is escaped, because the Agent Skills
 * reference validator ends the frontmatter at any `---`.
 */
function scalar(value: string): string {
  const isPlain = /^[a-z][a-z\d]*(?:-[a-z\d]+)*$/.test(value) && !/^(?:true|false|null|yes|no|on|off|y|n)$/.test(value);
  return isPlain ? value : JSON.stringify(value).replaceAll('---', '--\\x2d');
}

export function newSkillFile(
  name: string,
  description: string,
  metadata: Record<string, string>,
  body: string,
  settings: readonly string[] = [],
): Buffer {
  const pairs = Object.entries(metadata).map(([key, value]) => `  ${key}: ${scalar(value)}`);
  const naming = [`name: ${scalar(name)}`, `description: ${scalar(description)}`];
  const frontmatter = ['---', ...naming, ...settings, 'metadata:', ...pairs];
  return Buffer.from([...frontmatter, '---', '', ...splitLines(body.trim()), ''].join('\n'));
}

/** Sets a field such as `status` wherever the frontmatter has it, or else adds it under `metadata`. */
export async function withOwnField(file: Buffer, key: string, value: string): Promise<Buffer> {
  const { fields = {} } = parseSkillText(file.toString('utf8'));
  const metadata = keyFor(fields, 'metadata') ?? 'metadata';
  const nested = keyFor(fieldsOf(fields[metadata]) ?? {}, key);
  const top = keyFor(fields, key);
  const paths = [...(nested || !top ? [[metadata, nested ?? key]] : []), ...(top ? [[top]] : [])];
  let edited = file;
  for (const path of paths) edited = withValue(edited, path, value);
  if (ownField(parseSkillText(edited.toString('utf8')), key) !== value)
    throw new UserError(`The ${key} could not be set. Write \`metadata:\` as a block of \`key: value\` lines.`);
  return edited;
}

export async function withDescription(file: Buffer, description: string): Promise<Buffer> {
  const { fields = {} } = parseSkillText(file.toString('utf8'));
  return withValue(file, [keyFor(fields, 'description') ?? 'description'], description);
}

function withValue(file: Buffer, path: readonly string[], value: string): Buffer {
  // Latin-1 gives one character per byte, so offsets in the text are offsets in the file.
  const text = file.toString('latin1');
  const start = text.indexOf('\n') + 1;
  const end = start + text.slice(start).search(/^---[ \t]*\r?$/m);
  const eol = text.slice(0, start).endsWith('\r\n') ? '\r\n' : '\n';
  const splice = (from: number, to: number, insert: string): Buffer =>
    Buffer.concat([file.subarray(0, from), Buffer.from(insert), file.subarray(to)]);
  const lineEnd = (offset: number): number => text.indexOf('\n', start + offset - 1) + 1;

  // Values that lack their quotes are replaced with x's of the same length, so that the YAML parses.
  const unquoted = parseSkillText(file.toString('utf8')).findings.map(({ line }) => line - 2);
  const blank = (line: string): string => line.replace(/(?<=:[ \t]+)\S.*/, (typed) => 'x'.repeat(typed.length));
  const lines = text.slice(start, end).split('\n');
  const yaml = lines.map((line, at) => (unquoted.includes(at) ? blank(line) : line)).join('\n');

  let node: unknown = parseDocument(yaml, { schema: 'failsafe' }).contents;
  let insertAt = end;
  for (const [depth, key] of path.entries()) {
    const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.value === key) : undefined;
    if (pair && isNode(pair.key) && pair.key.range) {
      node = pair.value;
      insertAt = lineEnd(pair.key.range[1]);
      continue;
    }
    const last = `${path.at(-1)}: ${scalar(value)}`;
    if (depth === 0) return splice(end, end, (path.length > 1 ? `${key}:${eol}  ` : '') + last + eol);
    if (!isMap(node) || !node.range) return splice(insertAt, insertAt, `  ${last}${eol}`);
    const first = start + node.range[0];
    if (node.flow) return splice(first + 1, first + 1, last + (node.items.length > 0 ? ', ' : ''));
    const indent = text.slice(text.lastIndexOf('\n', first) + 1, first);
    return splice(lineEnd(node.range[1]), lineEnd(node.range[1]), indent + last + eol);
  }
  const [from, to] = (isNode(node) && node.range) || [0, 0];
  const old = text.slice(start + from, start + to);
  const gap = text[start + from - 1] === ':' ? ' ' : '';
  // An empty value's range starts at the comment that follows it, so a space must go between the two.
  const beforeComment = text[start + from] === '#' ? ' ' : '';
  return splice(start + from, start + from + old.replace(/[\r\n]+$/, '').length, gap + scalar(value) + beforeComment);
}

/** Finds the zero-based line range of the section with this title, up to the next heading at its level or above. */
export function sectionOf(lines: readonly string[], title: RegExp): { line: number; end: number } | undefined {
  const blocks = blocksOf(lines);
  const section = blocks.find((block) => title.test(block.title));
  const next = section && blocks.find(({ line, depth }) => line > section.line && depth <= section.depth);
  return section && { line: section.line, end: next?.line ?? lines.length };
}

export const CHANGELOG = /^change ?log$/i;

/**
 * Adds a dated entry to the skill's changelog. Text with special characters goes in a code span, so that the host does
 * not expand an `@file` or a `!command` in it.
 */
export function withChangelogEntry(file: Buffer, entry: ChangelogEntry, now: Date): Buffer {
  const bullets = Object.entries(ENTRY_LABELS).map(([key, label]) => {
    const text = toStorableText(entry[key as keyof ChangelogEntry], MAX_ENTRY_FIELD);
    return `- **${label}**: ${/^[\p{L}\p{N} .,;:'"()/?_-]+$/u.test(text) ? text : codeSpan(text.replace(/(?<=^|\s)([!@])(?=\S)/g, '\\$1'))}`;
  });
  const block = [`### ${now.toISOString().slice(0, 10)}`, '', ...bullets];
  const lines = splitLines(file.toString('utf8'));
  const section = sectionOf(lines, CHANGELOG);
  const at = section && lines.slice(0, section.end).findLastIndex((line) => line.trim() !== '') + 1;
  const edited = at ? replaceLines(file, at, at, ['', ...block]) : appendBlock(file, ['## Changelog', '', ...block]);
  if (!sectionOf(splitLines(edited.toString('utf8')), CHANGELOG))
    throw new UserError('The SKILL.md ends inside a code fence. Close it and try again.');
  return edited;
}

export function splitChangelog(body: string): { instructions: string; changelog: string } {
  const lines = ['', ...splitLines(body)];
  const { line, end } = sectionOf(lines, CHANGELOG) ?? { line: 0, end: 0 };
  return {
    instructions: lines
      .toSpliced(line, end - line)
      .join('\n')
      .trim(),
    changelog: lines.slice(line, end).join('\n').trim(),
  };
}

export function instructionsIn(file: Buffer): string {
  return splitChangelog(parseSkillText(file.toString('utf8')).body).instructions;
}

/** Returns the body without its changelog entries. Other lines in the changelog stay, since agents read them too. */
export function withoutEntries(body: string): string {
  const { instructions, changelog } = splitChangelog(body);
  const entry = new RegExp(`^(?:### [\\d-]+|- \\*\\*(?:${Object.values(ENTRY_LABELS).join('|')})\\*\\*: .*|\\s*)$`);
  return [
    instructions,
    ...changelog
      .split('\n')
      .slice(1)
      .filter((line) => !entry.test(line)),
  ].join('\n');
}

/** Replaces the skill's instructions, and keeps its frontmatter and changelog. */
export function withInstructions(file: Buffer, instructions: string): Buffer {
  const text = file.toString('utf8');
  const { body } = parseSkillText(text);
  const kept = splitChangelog(body).changelog;
  const frontmatterLines = splitLines(text.slice(0, text.length - body.length).trimEnd()).length;
  const lines = splitLines([splitChangelog(instructions).instructions, kept].filter(Boolean).join('\n\n'));
  return replaceLines(file, frontmatterLines, Number.POSITIVE_INFINITY, ['', ...lines]);
}

/** Finds the skill's validation prompt: the latest in its changelog, or else its own section or frontmatter field. */
export function validationPromptIn(text: string): string | undefined {
  const skill = parseSkillText(text);
  const lines = splitLines(text);
  const section = sectionOf(lines, /^validation(?: prompts?)?$/i);
  const logged = [...skill.body.matchAll(/^[ \t]*(?:[-*+] +)?[*_]*validation prompt[*_]*:[*_]*[ \t]*(.*)/gim)]
    .map(([, prompt = '']) => prompt.trim().replace(/^(`+) ?(.*?) ?\1$/, '$2'))
    .findLast((prompt) => !/^(?:none|n\/a|todo|tbd|-|…|\.\.\.)?\.?$/i.test(prompt));
  const field = fieldIn(skill.fields, 'validation_prompt') ?? ownField(skill, 'validation-prompt');
  const written =
    section &&
    lines
      .slice(section.line + 1, section.end)
      .join(' ')
      .trim();
  return logged || written || (typeof field === 'string' ? field : undefined);
}
