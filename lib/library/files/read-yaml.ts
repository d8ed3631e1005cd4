// Reads YAML with every value as the text that was typed, so that 1.10 stays 1.10. An empty value is null.
import type { Document, ErrorCode, YAMLError } from 'yaml';
import { isAlias, isCollection, isNode, isScalar, Lexer, Parser, parseDocument, visit } from 'yaml';
import { type Fields, fieldsOf } from '../../util/json.ts';

const MAX_DEPTH = 200;
const MAX_RETRIES = 50;
// biome-ignore lint/suspicious/noControlCharactersInRegex: YAML forbids these, and the parser lets them through
const CONTROL_CHARACTER = /[\0-\x08\v\f\x0e-\x1f]/;
/** `key:`, `key: words` or `key: "words"`, with no character that YAML could read as syntax. */
const SIMPLE_PAIR = /^( {2})?([a-zA-Z][\w-]{0,99}):(?: "([^"\\\p{C}]*)"| ([\p{L}\d][^:#\p{C}]*)(?<!\s))?$/u;

const OPTIONS = {
  schema: 'failsafe',
  customTags: [
    {
      tag: '!empty',
      default: true,
      test: /^$/,
      resolve: (): null => null,
      identify: (value: unknown) => value === null,
    },
  ],
  resolveKnownTags: false,
  prettyErrors: false,
  logLevel: 'error' as const,
};

/** `kind` is the parser's code, or else names a mistake that the parser has no code of its own for. */
export class YamlMistake extends Error {
  constructor(
    readonly kind: ErrorCode | 'OPEN_QUOTE' | 'OPEN_BRACKET' | 'CONTROL_CHARACTER',
    /** Zero-based. For an open quote or bracket, the line that opens it. */
    readonly line: number,
    reason: string,
    /** The line at which the parser stopped. */
    readonly noticedAt = line,
  ) {
    super(reason);
  }
}

/** Throws the first `YamlMistake` in the text. */
export function readYaml(text: string): unknown {
  const lines = text.split(/\r\n?|\n/);
  const simple = readSimplePairs(lines);
  if (simple) return simple;
  for (let retries = 0; ; retries++) {
    const source = lines.join('\n') + (lines.at(-1) ? '\n' : '');
    requireShallow(source);
    const document = parseDocument(source, OPTIONS);
    const mistake = firstMistake(document, source);
    if (!mistake) return valuesIn(document);
    const line = lines[mistake.noticedAt] ?? '';
    const reindented = reindent(line, mistake);
    if (reindented === line || retries === MAX_RETRIES) throw mistake;
    lines[mistake.noticedAt] = reindented;
  }
}

/**
 * Reads one or two levels of simple pairs, and returns undefined for anything else. Most frontmatter is this simple,
 * and the parser would make listing 1,000 skills take half as long again.
 */
function readSimplePairs(lines: readonly string[]): Fields | undefined {
  const top: Fields = {};
  let parent: string | undefined;
  for (const line of lines.filter(Boolean)) {
    const [, indent, key, quoted, plain] = SIMPLE_PAIR.exec(line) ?? [];
    if (indent && parent) top[parent] ??= {};
    const map = indent ? parent && fieldsOf(top[parent]) : top;
    if (!key || !map || key in map) return undefined;
    map[key] = quoted ?? plain ?? null;
    if (!indent) parent = key;
  }
  return top;
}

/** Throws on deep nesting. `yaml` would recurse until the stack ran out, which can abort the whole process. */
export function requireShallow(text: string): void {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    if (parser.stack.length > MAX_DEPTH) throw new YamlMistake('RESOURCE_EXHAUSTION', 0, 'it is nested too deeply');
  }
}

function valuesIn(document: Document): unknown {
  try {
    // An alias shares its anchor's value and is not expanded, so their number needs no limit.
    return document.toJS({ maxAliasCount: -1 });
  } catch {
    throw new YamlMistake('NON_STRING_KEY', 0, 'a key is not text');
  }
}

/** Forgives two slips: a tab before a key, and no indent on a later line of a quoted or bracketed value. */
function reindent(line: string, { kind, line: opened, noticedAt }: YamlMistake): string {
  if (kind === 'TAB_AS_INDENT') return line.replace(/(?<=^ *)\t[ \t]*/, '');
  return noticedAt > opened && /^(?!\s*[\w-]+:(?:\s|$))\s*\S/.test(line) ? ` ${line}` : line;
}

/** Finds the mistake on the earliest line. The parser reports an open quote or bracket only where it gives up. */
function firstMistake(document: Document, text: string): YamlMistake | undefined {
  const errors = [...document.errors, ...document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED')];
  const errorAt = (code: ErrorCode, offset?: number): YAMLError | undefined =>
    errors.find((error) => error.code === code && error.pos[0] === offset);
  const lineAt = (offset: number): number => text.slice(0, offset).split('\n').length - 1;
  const mistakes: YamlMistake[] = [];
  const add = (kind: YamlMistake['kind'], offset: number, reason: string, noticedAt?: number): void => {
    mistakes.push(new YamlMistake(kind, lineAt(offset), reason, noticedAt));
  };

  const anchors = new Set<string | undefined>();
  visit(document, (role, node) => {
    if (mistakes.length > 0) return visit.BREAK;
    if (!isNode(node)) return undefined;
    const [start = 0, end = 0] = node.range ?? [];
    anchors.add(node.anchor);
    if (isAlias(node) && !anchors.has(node.source)) add('BAD_ALIAS', start, `unidentified alias "${node.source}"`);
    // The parser takes `a: [b]: c` for two pairs, the second with no key.
    else if (role === 'key' && start === end) add('MISSING_CHAR', start, 'a key is missing');
    else if (isCollection(node) && node.flow && errorAt('BAD_INDENT', end))
      add('OPEN_BRACKET', start, 'missed comma between flow collection entries', lineAt(end));
    else if (isScalar(node) && node.type?.startsWith('QUOTE') && errorAt('MISSING_CHAR', end)) {
      const style = node.type === 'QUOTE_DOUBLE' ? 'double' : 'single';
      add('OPEN_QUOTE', start, `unexpected end of the stream within a ${style} quoted scalar`, lineAt(end) + 1);
    }
    return undefined;
  });

  // A line that is indented too far is read as the end of a multiline key, so that key's last line is reported.
  const [first] = errors.sort((a, b) => a.pos[0] - b.pos[0]);
  const longKey = errorAt('MULTILINE_IMPLICIT_KEY', first?.pos[0]);
  if (longKey) add(longKey.code, longKey.pos[1], 'bad indentation of a mapping entry');
  else if (first)
    add(first.code, first.pos[0], first.code === 'DUPLICATE_KEY' ? 'duplicated mapping key' : first.message);
  const control = text.search(CONTROL_CHARACTER);
  if (control !== -1) add('CONTROL_CHARACTER', control, 'the stream contains non-printable characters');
  return mistakes.sort((a, b) => a.line - b.line)[0];
}
