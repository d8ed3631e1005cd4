/** A pattern that matches any of the words. */
export function anyOf(words: Iterable<string>): string {
  return `(?:${[...words].map((word) => word.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')).join('|')})`;
}

/** Compiles a pattern when it is first used. */
export function lazyPattern(source: () => string, flags: string): () => RegExp {
  let pattern: RegExp | undefined;
  return () => (pattern ??= new RegExp(source(), flags));
}
