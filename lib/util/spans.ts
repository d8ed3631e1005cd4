/** A part of a text, from `start` up to but not including `end`. */
export interface Span {
  start: number;
  end: number;
}

/** Replaces each span with the mark. Spans may come in any order, and those that overlap share one mark. */
export function replaceSpans(text: string, spans: readonly Span[], mark: string): string {
  let result = '';
  let done = 0;
  for (const { start, end } of [...spans].sort((a, b) => a.start - b.start)) {
    if (start >= text.length) break;
    if (start >= done) result += text.slice(done, start) + mark;
    done = Math.max(done, end);
  }
  return result + text.slice(done);
}

/** Finds every occurrence of `part`, without overlaps. `part` must not be empty. */
export function spansOf(text: string, part: string): Span[] {
  const spans: Span[] = [];
  for (let start = text.indexOf(part); start !== -1; start = text.indexOf(part, start + part.length))
    spans.push({ start, end: start + part.length });
  return spans;
}
