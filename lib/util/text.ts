export function clip(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: terminal escapes are what this removes
const TERMINAL_ESCAPE = /\x1b(?:\[[0-9;?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: control and direction marks are what this removes
const SPACE_OR_HIDDEN = /[\s\x00-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069]+/g;

export function withoutEscapes(text: string): string {
  return text.includes('\x1b') ? text.replace(TERMINAL_ESCAPE, '') : text;
}

/** Text that is safe to show on one line of a terminal or a Markdown file. */
export function oneLine(text: string): string {
  if (!/[^ -~]| {2}/.test(text)) return text.trim();
  return withoutEscapes(text).replace(SPACE_OR_HIDDEN, ' ').trim();
}

/** Spares a hook a pattern, whose compiling would cost more than these few searches. */
export function includesAny(text: string, parts: readonly string[]): boolean {
  for (const part of parts) if (text.includes(part)) return true;
  return false;
}

export function endsWithAny(text: string, endings: readonly string[]): boolean {
  return endings.some((ending) => text.endsWith(ending));
}

export function withoutBom(text: string): string {
  return text.charCodeAt(0) === 0xfeff ? text.slice(1) : text;
}

export function plural(count: number, noun: string, many = `${noun}s`): string {
  const digits = count < 1000 ? count : String(count).replace(/\B(?=(\d{3})+$)/g, ',');
  return `${digits} ${count === 1 ? noun : many}`;
}

/** A set from a list of words that is easier to read as one string. Hooks build dozens, so it uses no pattern. */
export function wordSet(words: string): ReadonlySet<string> {
  const set = new Set(words.replaceAll('\n', ' ').split(' '));
  set.delete('');
  return set;
}

/** Orders by code unit, which is the same on every machine. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** One word of a POSIX shell, whatever it holds. */
export function shellWord(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}
