// Our lines in a list that people and tools also write in, such as an ignore file.

/** Adds those of the lines that are missing, at the end. */
export function withLines(text: string, lines: readonly string[]): string {
  const present = new Set(text.split(/\r?\n/));
  const missing = lines.filter((line) => !present.has(line));
  if (missing.length === 0) return text;
  const eol = text.includes('\r\n') ? '\r\n' : '\n';
  return `${text}${text === '' || text.endsWith('\n') ? '' : eol}${missing.join(eol)}${eol}`;
}

export function withoutLines(text: string, lines: readonly string[]): string {
  return text
    .split(/(?<=\n)/)
    .filter((line) => !lines.includes(line.trimEnd()))
    .join('');
}
