export function clip(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: terminal escapes are what this removes
const TERMINAL_ESCAPE = /\x1b(?:\[[0-9;?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: control and direction marks are what this removes
const SPACE_OR_HIDDEN = /[\s\x00-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069]+/g;

export function withoutEscapes(text: string): string {
  return text.replace(TERMINAL_ESCAPE, '');
}

/** Makes text safe to show on one line: drops terminal escapes, and turns whitespace and control marks into one space. */
export function oneLine(text: string): string {
  return withoutEscapes(text).replace(SPACE_OR_HIDDEN, ' ').trim();
}

export function includesAny(text: string, parts: readonly string[]): boolean {
  return parts.some((part) => text.includes(part));
}

export function endsWithAny(text: string, endings: readonly string[]): boolean {
  return endings.some((ending) => text.endsWith(ending));
}

export function withoutBom(text: string): string {
  return text.charCodeAt(0) === 0xfeff ? text.slice(1) : text;
}

/** A count with its noun, as in `1,200 calls`. `toLocaleString` would cost a hook 17 ms to load its data. */
export function plural(count: number, noun: string, many = `${noun}s`): string {
  const digits = count < 1000 ? count : String(count).replace(/\B(?=(\d{3})+$)/g, ',');
  return `${digits} ${count === 1 ? noun : many}`;
}

/** Makes a set of the words in a string, which is easier to read than a long list. */
export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.match(/\S+/g));
}

/** The source of a regular expression that matches any of the words literally. */
export function anyOf(words: Iterable<string>): string {
  return `(?:${[...words].map((word) => word.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')).join('|')})`;
}

/** Compares by code unit, so that the order is the same on every machine. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Quotes any text as one word of a POSIX shell. */
export function shellQuote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}
