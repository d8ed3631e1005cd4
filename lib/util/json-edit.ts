// Edits to a JSON file that people own. Only the bytes of the added or removed value change, so a removal undoes an insertion.
import {
  findNodeAtLocation,
  type JSONPath,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import { UserError } from './errors.ts';

/** Parses strict JSON. A byte order mark is replaced by a space, so that offsets still match the text. */
function treeOf(text: string, errors: ParseError[] = []): Node | undefined {
  return parseTree(text.replace(/^\ufeff/, ' '), errors, { disallowComments: true, allowTrailingComma: false });
}

/** Parses a settings file. A blank one is an empty object, and any other must be strict JSON, as the host demands. */
export function parseJsonObject(text: string, fileName: string): Record<string, unknown> {
  if (text.trim() === '') return {};
  const errors: ParseError[] = [];
  const tree = treeOf(text, errors);
  const [first] = errors;
  if (first) {
    const line = text.slice(0, first.offset).split('\n').length;
    const problem = printParseErrorCode(first.error)
      .replace(/(?<!^)[A-Z]/g, ' $&')
      .toLowerCase();
    throw new UserError(
      `${fileName}:${line} is not valid JSON (${problem}). Comments and trailing commas are not allowed. Fix it and try again.`,
    );
  }
  if (tree?.type !== 'object') throw new UserError(`${fileName} must hold a JSON object. Fix it and try again.`);
  return JSON.parse(text.trim());
}

/** Appends to the list at `path`, making the list and the objects above it where they are missing. */
export function withAppended(text: string, path: readonly string[], item: unknown, fileName: string): string {
  return withInserted(text, path, item, [item], fileName);
}

/** Adds a value at `path`, making the objects above it where they are missing. A value that is there already stays. */
export function withDefault(text: string, path: readonly string[], value: unknown, fileName: string): string {
  const tree = treeOf(text);
  return tree && findNodeAtLocation(tree, [...path]) ? text : withInserted(text, path, value, value, fileName);
}

/** Appends `item` to the list at `path`, or puts `whole` there if nothing is. */
function withInserted(text: string, path: readonly string[], item: unknown, whole: unknown, fileName: string): string {
  const source = text.trim() === '' ? '{}\n' : text;
  const tree = treeOf(source) as Node;
  const depth = path.findLastIndex((_, at) => findNodeAtLocation(tree, path.slice(0, at + 1))) + 1;
  const parent = findNodeAtLocation(tree, path.slice(0, depth)) as Node;
  const expected = depth === path.length ? 'array' : 'object';
  if (parent.type !== expected)
    throw new UserError(
      `In ${fileName}, "${path.slice(0, depth).join('.')}" must be an ${expected}. Fix it and try again.`,
    );

  const eol = source.includes('\r\n') ? '\r\n' : '\n';
  const unit = /^[ \t]+(?=")/m.exec(source)?.[0] ?? '  ';
  const value =
    depth === path.length
      ? item
      : path.slice(depth + 1).reduceRight<unknown>((inner, key) => ({ [key]: inner }), whole);
  const label = depth === path.length ? '' : `${JSON.stringify(path[depth])}: `;
  const entry = `\n${label}${JSON.stringify(value, null, unit)}`.replaceAll('\n', eol + unit.repeat(depth + 1));
  const last = parent.children?.at(-1);
  if (last) return splice(source, endOf(last), endOf(last), `,${entry}`);
  return splice(source, parent.offset + 1, endOf(parent) - 1, entry + eol + unit.repeat(depth));
}

/** Replaces the value at `path`, indented as its line is. Changes nothing if there is no such value. */
export function withReplaced(text: string, path: JSONPath, value: unknown): string {
  const node = findNodeAtLocation(treeOf(text) as Node, path);
  if (!node) return text;
  const indent = /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', node.offset) + 1))?.[0];
  const json = JSON.stringify(value, null, /^[ \t]+(?=")/m.exec(text)?.[0]);
  return splice(
    text,
    node.offset,
    endOf(node),
    json.replaceAll('\n', (text.includes('\r\n') ? '\r\n' : '\n') + indent),
  );
}

/** Removes a value, and the lists and objects that this leaves empty. */
export function withRemoved(text: string, path: JSONPath): string {
  const value = findNodeAtLocation(treeOf(text) as Node, path);
  const entry = value?.parent?.type === 'property' ? value.parent : value;
  const parent = entry?.parent;
  const siblings = parent?.children;
  if (!entry || !parent || !siblings) return text;
  const at = siblings.indexOf(entry);
  const [previous, next] = [siblings[at - 1], siblings[at + 1]];
  if (previous) return splice(text, endOf(previous), endOf(entry), '');
  if (next) return splice(text, entry.offset, next.offset, '');
  return path.length > 1
    ? withRemoved(text, path.slice(0, -1))
    : splice(text, parent.offset + 1, endOf(parent) - 1, '');
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

function splice(text: string, from: number, to: number, insert: string): string {
  return text.slice(0, from) + insert + text.slice(to);
}
