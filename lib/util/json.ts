// Reads untyped JSON, such as tool inputs and transcript lines. Their shapes vary by version, and schemas are too slow.
import { ignoreErrors } from './errors.ts';

export type Fields = Record<string, unknown>;

/** Returns undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  return ignoreErrors(() => JSON.parse(text));
}

export function fieldsOf(value: unknown): Fields | undefined {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as Fields) : undefined;
}

export function stringOf(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

export function numberOf(value: unknown): number | undefined {
  return typeof value === 'number' ? value : undefined;
}

/** The text parts of message content, which is a string or a list of blocks. */
export function textBlocks(content: unknown): string[] {
  if (typeof content === 'string') return [content];
  return Array.isArray(content)
    ? content.map((block) => stringOf(fieldsOf(block)?.text)).filter((text) => text !== undefined)
    : [];
}

/** Follows the keys down through nested objects. Undefined if one is missing. */
export function valueAt(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((inner, key) => fieldsOf(inner)?.[key], value);
}

export function textAt(value: unknown, ...keys: string[]): string | undefined {
  return stringOf(valueAt(value, ...keys));
}

export function tableAt(value: unknown, ...keys: string[]): Fields {
  return fieldsOf(valueAt(value, ...keys)) ?? {};
}

export function listAt(value: unknown, ...keys: string[]): unknown[] {
  const found = valueAt(value, ...keys);
  return Array.isArray(found) ? found : [];
}
