import { codeSpan } from './markdown.ts';
import { clip } from './text.ts';

/** Puts captured text in a code span, where it is safe in a terminal, in Markdown and in a notice to the model. */
export function quoted(text: string, limit = 120): string {
  return codeSpan(clip(text, limit));
}
