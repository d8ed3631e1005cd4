// Parses a SKILL.md's frontmatter, and reports each mistake with its line and a fix. gray-matter gets our own engines,
// because by default it runs `---js` as code, caches failed parses as empty, and turns 1.10 into 1.1.
import matter from 'gray-matter';
import { type Fields, fieldsOf } from '../../util/json.ts';
import { withoutBom } from '../../util/text.ts';
import { finding, type LintFinding } from '../lint-finding.ts';
import { readYaml, YamlMistake } from './read-yaml.ts';

const MAX_FRONTMATTER = 64 * 1024;
const MAX_REPAIRS = 20;
const OPENING = /^---[ \t]*\r?\n/;
const CLOSING = /^---[ \t]*(?:\r?\n|$(?![\s\S]))/m;
/** Matches a `key: value` line whose unquoted value YAML refuses, but Claude Code reads as text. */
const NEEDS_QUOTES = /^([\w-]+:[ \t]+)((?!["'|>]|- )(?:[[{@`*%].*?|.*?:(?: .*?)?))[ \t]*(?=\r?$)/;

const OPTIONS = {
  language: 'yaml',
  engines: {
    yaml: (text: string) => (readYaml(text) ?? {}) as object,
    javascript: (): never => {
      throw new Error('frontmatter is never run');
    },
  },
};

export interface Frontmatter {
  /** Every value is text, as it was typed. Undefined where the frontmatter cannot be read. */
  fields?: Fields;
  /** The text between the two `---` lines, with quotes added to the values that needed them. */
  yaml: string;
  body: string;
  findings: LintFinding[];
  /** True when the file has no frontmatter at all, as opposed to a broken one. */
  isAbsent?: boolean;
}

export function parseFrontmatter(file: string): Frontmatter {
  const text = withoutBom(file);
  const unreadable = (line: number, problem: string, fix: string): Frontmatter => ({
    yaml: '',
    body: text,
    findings: [finding('error', 'frontmatter', line, problem, fix)],
  });
  const start = OPENING.exec(text)?.[0].length;
  if (start === undefined) {
    const defect = whyNoOpening(text);
    if (defect) return unreadable(...defect);
    const fix = 'Start with `---`, `name: …`, `description: …` and `---`.';
    return { ...unreadable(1, 'There is no frontmatter.', fix), isAbsent: true };
  }
  const closing = CLOSING.exec(text.slice(start, start + MAX_FRONTMATTER));
  if (!closing) return unreadable(1, 'The frontmatter has no closing `---` within 64 KB.', 'Add that line.');

  const lines = text.slice(start, start + closing.index).split('\n');
  const body = text.slice(start + closing.index + closing[0].length);
  const findings: LintFinding[] = [];
  for (;;) {
    const yaml = lines.join('\n');
    try {
      const fields = fieldsOf(matter(`---\n${yaml}---\n`, OPTIONS).data);
      if (fields) return { fields, yaml, body, findings };
      return unreadable(2, 'The frontmatter is not a set of keys.', 'Write `name: …` and `description: …` lines.');
    } catch (error) {
      if (!(error instanceof YamlMistake)) throw error;
      // The line break after the opening `---` is part of what gray-matter hands to the engine.
      const at = Math.max(0, Math.min(error.line - 1, lines.length - 2));
      const mayRepair = findings.length < MAX_REPAIRS && error.kind !== 'RESOURCE_EXHAUSTION';
      const [, key, value] = (mayRepair && NEEDS_QUOTES.exec(lines[at] ?? '')) || [];
      if (!key || !value)
        return unreadable(
          at + 2,
          `The frontmatter is not valid YAML: ${error.message}.`,
          fixFor(lines[at] ?? '', error),
        );
      lines[at] = `${key}${JSON.stringify(value)}${lines[at]?.endsWith('\r') ? '\r' : ''}`;
      const problem = `The value of ${key.trimEnd().slice(0, -1)} is not valid YAML, so stricter agents drop the skill.`;
      findings.push(finding('error', 'unquoted-value', at + 2, problem, 'Put it in double quotes.'));
    }
  }
}

function whyNoOpening(text: string): [line: number, problem: string, fix: string] | undefined {
  if (text.includes('\0')) return [1, 'The file is not UTF-8 text.', 'Save it as UTF-8.'];
  if (/^---[ \t]*\r/.test(text)) return [1, 'Its lines end in CR alone.', 'Save it with LF or CRLF.'];
  const language = /^---[ \t]*(\w{1,20})/.exec(text)?.[1];
  if (language)
    return [1, `The frontmatter opens with \`---${language}\`, and is never run.`, 'Use a bare `---` and YAML.'];
  const late = text.slice(0, 2000).search(/^---[ \t]*\r?\n(?:\s*\n)*[\w-]+:/m);
  if (late === -1) return undefined;
  const line = text.slice(0, late).split('\n').length;
  return [line, 'The frontmatter is not first in the file, so agents ignore it.', 'Move what is above it below it.'];
}

function fixFor(line: string, { kind }: YamlMistake): string {
  if (kind === 'OPEN_QUOTE') return 'Close the quote.';
  if (kind === 'DUPLICATE_KEY') return 'Keep one of the two.';
  if (/: +- /.test(line)) return 'Start the list on the next line.';
  return line.includes('\t')
    ? 'Indent with spaces.'
    : 'Give it the indentation of the keys beside it, or quote its value.';
}
