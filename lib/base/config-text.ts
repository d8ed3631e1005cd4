// Settings as people type them, to checked values. Hooks load this only when the file has changed.
import { isMap, isScalar, LineCounter, parseDocument, type YAMLMap } from 'yaml';
import type * as z from 'zod/mini';
import { type Config, configSchema, defaultConfig } from './config.ts';
import { errorMessage, UserError } from './errors.ts';

const MAX_CHARACTERS = 256 * 1024;
const SWITCH_WORDS: Record<string, boolean> = { yes: true, on: true, true: true, no: false, off: false, false: false };

type Tree = Record<string, unknown>;

const fold = (name: string): string => name.toLowerCase().replace(/[-_ ]/g, '');

export function parseConfig(text: string, fileName: string): Config {
  if (text.length > MAX_CHARACTERS)
    throw new UserError(`${fileName} is larger than 256 KB, so it is not a settings file.`);
  if (text.includes('\0')) throw new UserError(`${fileName} is not UTF-8 text. Save it as UTF-8.`);
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false });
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
        Object.keys(defaults).find((known) => fold(known) === fold(typed)) ??
        fail(offset, `unknown setting "${prefix}${typed}". Known here: ${Object.keys(defaults).join(', ')}.`);
      if (name in values) fail(offset, `${prefix}${name} is set twice. Keep one.`);
      offsets.set(prefix + name, offset);
      const fallback = defaults[name];
      values[name] =
        typeof fallback === 'object'
          ? read(value, fallback as Tree, `${prefix}${name}.`)
          : asTyped(isScalar(value) ? value.value : value, fallback);
    }
    return values;
  };

  try {
    const result = configSchema().safeParse(read(document.contents, defaultConfig(), ''));
    if (result.success) return result.data;
    const issue = result.error.issues[0] as z.core.$ZodIssue;
    const name = issue.path.join('.');
    return fail(offsets.get(name) ?? 0, `${name} must be ${expectation(issue)}.`);
  } catch (error) {
    throw error instanceof UserError ? error : new UserError(`${fileName}: ${errorMessage(error)}`);
  }
}

/** Accepts the spellings that have only one meaning: `"3"`, `Yes`, `On-Read`, `20%`. */
function asTyped(value: unknown, fallback: unknown): unknown {
  if (value === null) return undefined;
  if (typeof value !== 'string') return value;
  const word = value.trim().toLowerCase();
  if (typeof fallback === 'boolean') return SWITCH_WORDS[word] ?? value;
  if (typeof fallback === 'number' && /^\d+ ?%$/.test(word) && fallback < 1) return Number.parseInt(word, 10) / 100;
  if (typeof fallback === 'number') return /^\d+(\.\d+)?$/.test(word) ? Number(word) : value;
  return word;
}

function expectation(issue: z.core.$ZodIssue): string {
  if (issue.code === 'too_small') return `at least ${issue.minimum}`;
  if (issue.code === 'too_big') return `at most ${issue.maximum}`;
  if (issue.code === 'invalid_value') return issue.values.join(' or ');
  if (issue.code !== 'invalid_type') return 'another value';
  return issue.expected === 'boolean' ? 'true or false' : issue.expected === 'int' ? 'a whole number' : 'a number';
}
