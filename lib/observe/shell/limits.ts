// How much of a shell command is read. Past any of these limits, the rest is not looked at. docs/reference/limits.md states them.
const MAX_COMMAND_CHARACTERS = 200_000;
/** The length limit past `MAX_DEPTH` substitutions, since a quoted `)` or a `case` can hide how they nest. */
const MAX_CHARACTERS_WITH_MANY_SUBSTITUTIONS = 30_000;
/** The greatest depth of the syntax tree, and of nested substitutions. */
export const MAX_DEPTH = 60;
export const MAX_PIPELINES = 200;
export const MAX_WORDS = 10_000;
/** Every `<<` counts, since only the parser can tell which ones open a here-document. */
const MAX_HERE_DOCUMENTS = 2000;
/** The limit on substitutions, inline scripts and variables together. Their text is read again at each level. */
export const MAX_REREAD_CHARACTERS = 200_000;

const MARKS = /<<|[$<>]\(|\$[{[]|[(){}[\]]/g;
const CLOSERS: Record<string, string> = { '(': ')', '{': '}', '[': ']' };

/**
 * The command up to its limit of length, of here-documents, or of substitutions that are open at once. The parser's
 * time grows faster than the length with the last two, so they are counted before it runs.
 */
export function readablePart(command: string): string {
  const text = command.slice(0, MAX_COMMAND_CHARACTERS);
  const open: { closer: string; depth: number }[] = [];
  let hereDocuments = 0;
  let substitutions = 0;
  let end = text.length;
  for (const { 0: mark, index } of text.matchAll(MARKS)) {
    if (index >= end) break;
    if (mark === '<<' && ++hereDocuments > MAX_HERE_DOCUMENTS) return text.slice(0, index);
    if (mark[1] === '(' && ++substitutions === MAX_DEPTH + 1)
      end = Math.max(index, MAX_CHARACTERS_WITH_MANY_SUBSTITUTIONS);
    const closer = CLOSERS[mark.at(-1) as string];
    const innermost = open.at(-1);
    if (closer) {
      const depth = (innermost?.depth ?? 0) + (mark.length > 1 ? 1 : 0);
      if (depth > MAX_DEPTH) return text.slice(0, index);
      open.push({ closer, depth });
    } else if (mark === innermost?.closer) {
      open.pop();
    }
  }
  return text.slice(0, end);
}
