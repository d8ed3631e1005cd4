// Reads one word of a PowerShell command: its quotes, here-strings, backtick escapes and comma-separated items.

export interface Word {
  pos: number;
  end: number;
  /** The word as it was typed. */
  text: string;
  /** Its value, or the values of a list such as `a, b`. Code in brackets stands as `$(…)`. */
  items: string[];
  /** Whether it begins with a quote. */
  isQuoted: boolean;
}

export interface WordContext {
  source: string;
  variable(name: string): string | undefined;
  /** Reads the code in the bracket that opens at `at`, and returns where it ends. */
  readGroup(at: number): number;
  unclosed(): void;
}

export const CODE = '$(…)';
/** PowerShell takes curly quotes for straight ones. */
const SINGLE_QUOTES = "'‘’";
const DOUBLE_QUOTES = '"“”';
const HERE_STRING = /@(['"])[ \t]*\r?\n/y;
const VARIABLE = /\$(?:\{([^}]{1,100})\}|((?:\w+:)?\w+))/y;
const COMMA = /[ \t]*,\s*/y;
const GROUP = /[$@]?\(|@?\{/y;
const WORD_END = /[\s;|)}>]|&&|`\r?\n/y;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

export function matchAt(pattern: RegExp, source: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(source);
}

export function readWord(context: WordContext, pos: number): Word {
  const { source } = context;
  const items: string[] = [];
  let value = '';
  let at = pos;

  /** Takes one character, escape, variable or `$(…)`, as both bare words and double quotes have them. */
  const takeExpandable = (): void => {
    const char = source[at] as string;
    const variable = char === '$' && matchAt(VARIABLE, source, at);
    if (variable) {
      value += context.variable(variable[1] ?? variable[2] ?? '') ?? variable[0];
      at += variable[0].length;
    } else if (source.startsWith('$(', at)) {
      takeGroup();
    } else if (char === '`') {
      const escaped = source[at + 1] ?? '';
      value += ESCAPES[escaped] ?? escaped;
      at += 2;
    } else {
      value += source[at++];
    }
  };
  const takeGroup = (): void => {
    value += CODE;
    at = context.readGroup(at);
  };
  const takeQuoted = (quotes: string): void => {
    const isQuote = (): boolean => at < source.length && quotes.includes(source[at] as string);
    for (at++; at < source.length; ) {
      if (isQuote()) {
        at++;
        // A doubled quote stands for itself.
        if (!isQuote()) return;
        value += source[at++];
      } else if (quotes === DOUBLE_QUOTES) takeExpandable();
      else value += source[at++];
    }
    context.unclosed();
  };
  const takeHereString = ([opening, quote]: RegExpExecArray): void => {
    const close = source.indexOf(`\n${quote}@`, at + opening.length - 1);
    if (close === -1) context.unclosed();
    value += source.slice(at + opening.length, close === -1 ? undefined : close).replace(/\r$/, '');
    at = close === -1 ? source.length : close + 3;
  };

  while (at < source.length) {
    const char = source[at] as string;
    const comma = matchAt(COMMA, source, at);
    const hereString = char === '@' && matchAt(HERE_STRING, source, at);
    if (comma) {
      items.push(value);
      value = '';
      at += comma[0].length;
    } else if (matchAt(WORD_END, source, at)) break;
    else if (hereString) takeHereString(hereString);
    else if (SINGLE_QUOTES.includes(char)) takeQuoted(SINGLE_QUOTES);
    else if (DOUBLE_QUOTES.includes(char)) takeQuoted(DOUBLE_QUOTES);
    else if (matchAt(GROUP, source, at)) takeGroup();
    else takeExpandable();
  }
  const end = Math.min(at, source.length);
  const text = source.slice(pos, end);
  return { pos, end, text, items: [...items, value], isQuoted: /^@?['"‘“]/.test(text) };
}

/** The strings of a word. `@('a', 'b')` is a list too. */
export function valuesOf({ text, items }: Word): string[] {
  const isList = text.length < 1000 && /^@?\((?:\s*(?:'[^']*'|"[^"$]*")\s*,?)+\)$/.test(text);
  return isList
    ? [...text.matchAll(/'([^']*)'|"([^"]*)"/g)].map(([, single, double]) => single ?? double ?? '')
    : items;
}
