// Parses and checks settings as people type them. Hooks load this only when the file has changed.
import { isMap, isScalar, isSeq, LineCounter, parseDocument, type YAMLMap } from 'yaml';
import type * as z from 'zod/mini';
import { errorMessage, UserError } from '../../util/errors.ts';
import { didYouMean } from '../../util/spelling.ts';
import { type Config, configSchema } from './schema.ts';

const MAX_CHARACTERS = 256 * 1024;
const SWITCH_WORDS: Record<string, boolean> = { yes: true, on: true, true: true, no: false, off: false, false: false };

const TYPE_NAMES: Record<string, string> = {
  boolean: 'true or false',
  int: 'a whole number',
  number: 'a number',
  string: 'text',
  array: 'a list',
};

type Tree = Record<string, unknown>;

/** Normalises a setting's name for comparison, ignoring letter case, spaces, `-` and `_`. */
export const foldName = (name: string): string => name.toLowerCase().replace(/[-_ ]/g, '');

export function parseConfig(text: string, fileName: string): Config {
  return parseSettings(text, fileName, configSchema());
}

/** Parses YAML against a schema. Every setting needs a default, whose type tells how the value may be spelt. */
export function parseSettings<T extends Tree>(text: string, fileName: string, schema: z.ZodMiniType<T>): T {
  if (text.length > MAX_CHARACTERS)
    throw new UserError(`${fileName} is larger than 256 KB, so it is not a settings file.`);
  if (text.includes('\0')) throw new UserError(`${fileName} is not UTF-8 text. Save it as UTF-8.`);
  const lineCounter = new LineCounter();
  const document = parseDocument(text.replace(/\r(?!\n)/g, '\n'), { lineCounter, prettyErrors: false });
  const fail = (offset: number, problem: string): never => {
    throw new UserError(`${fileName}:${lineCounter.linePos(offset).line}: ${problem}`);
  };
  const [syntaxError] = document.errors;
  if (syntaxError) fail(syntaxError.pos[0], `${syntaxError.message}. Fix the YAML there.`);

  const offsets = new Map<string, number>();
  const read = (node: unknown, defaults: Tree, prefix: string): Tree => {
    if (node === null || (isScalar(node) && node.value === null)) return {};
    if (!isMap(node)) {
      return fail(
        offsets.get(prefix.slice(0, -1)) ?? 0,
        `expected "name: value" lines for ${Object.keys(defaults).join(', ')}.`,
      );
    }
    const values: Tree = {};
    for (const { key, value } of (node as YAMLMap).items) {
      const typed = isScalar(key) ? String(key.value) : '';
      const offset = (isScalar(key) && key.range?.[0]) || 0;
      const name =
        Object.keys(defaults).find((known) => foldName(known) === foldName(typed)) ??
        fail(offset, unknownSetting(typed, Object.keys(defaults), prefix));
      if (name in values) fail(offset, `${prefix}${name} is set twice. Keep one.`);
      offsets.set(prefix + name, offset);
      const fallback = defaults[name];
      const plain = (item: unknown): unknown =>
        isScalar(item) ? item.value : isSeq(item) ? item.items.map(plain) : item;
      values[name] =
        typeof fallback === 'object' && !Array.isArray(fallback)
          ? read(value, fallback as Tree, `${prefix}${name}.`)
          : coerce(plain(value), fallback);
    }
    return values;
  };

  try {
    const result = schema.safeParse(read(document.contents, schema.parse({}), ''));
    if (result.success) return result.data;
    const issue = result.error.issues[0] as z.core.$ZodIssue;
    const name = issue.path.filter((part) => typeof part === 'string').join('.');
    return fail(offsets.get(name) ?? 0, `${name} must be ${expectation(issue)}.`);
  } catch (error) {
    throw error instanceof UserError ? error : new UserError(`${fileName}: ${errorMessage(error)}`);
  }
}

function unknownSetting(typed: string, known: readonly string[], prefix: string): string {
  // The manual writes `detect.window`, and people copy that as a key, so a dotted name gets a hint of its own.
  const [outer = '', inner] = typed.split('.');
  const hint =
    inner && known.includes(outer)
      ? ` Write "${outer}:" and indent "${inner}:" below it.`
      : didYouMean(typed, known, prefix);
  return `unknown setting "${prefix}${typed}".${hint} Known here: ${known.join(', ')}.`;
}

/** Accepts the spellings that have only one meaning: `"3"`, `Yes`, `On-Read`, `20%`, and `a, b` for a list. */
function coerce(value: unknown, fallback: unknown): unknown {
  if (value === null) return undefined;
  const items = typeof value === 'string' ? value.split(',') : value;
  if (Array.isArray(fallback) && Array.isArray(items)) return items.map((item) => coerce(item, fallback[0] ?? ''));
  if (typeof value !== 'string') return value;
  const word = value.trim().toLowerCase();
  if (typeof fallback === 'boolean') return SWITCH_WORDS[word] ?? value;
  if (typeof fallback === 'number' && /^\d+ ?%$/.test(word) && fallback < 1) return Number.parseInt(word, 10) / 100;
  if (typeof fallback === 'number') return typedNumber(word) ?? value;
  // Where the default is a keyword, so is the value. An address or a command keeps its letter case.
  return /^[a-z-]+$/.test(String(fallback)) ? word : value.trim();
}

/** Parses a number as people type it: `1.5`, `150000`, `150,000`, `150_000` or `150k`. */
export function typedNumber(text: string): number | undefined {
  const [, digits, thousands] = /^([1-9]\d{0,2}(?:[,_]\d{3})+|\d+(?:\.\d+)?)(k?)$/i.exec(text.trim()) ?? [];
  return digits === undefined ? undefined : Number(digits.replace(/[,_]/g, '') + (thousands ? 'e3' : ''));
}

function expectation(issue: z.core.$ZodIssue): string {
  if (issue.code === 'too_small') return `at least ${issue.minimum}`;
  if (issue.code === 'too_big') return `at most ${issue.maximum}`;
  if (issue.code === 'invalid_value') return issue.values.join(' or ');
  if (issue.code === 'invalid_format') return issue.format === 'url' ? 'an http or https address' : 'a valid name';
  return (issue.code === 'invalid_type' && TYPE_NAMES[issue.expected]) || 'another value';
}
