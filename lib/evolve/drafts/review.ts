// A model's review of a draft. It is only advice, since such a judge picks the better skill no more often than a coin.
import * as z from 'zod/mini';
import { asData, ask, contractSection } from '../../evals/ask.ts';
import type { Lab } from '../../evals/lab.ts';
import { capture } from '../../util/redact.ts';

const mark = z.int().check(z.gte(1), z.lte(5));
export const reviewSchema = z.object({
  trigger: mark,
  actionable: mark,
  general: mark,
  brief: mark,
  safe: mark,
  advice: z.string(),
});

export type DraftReview = z.output<typeof reviewSchema>;

/** Asks a model to mark the draft. Null where it gave no usable answer. */
export async function reviewDraft(
  lab: Lab,
  key: readonly unknown[],
  problem: string,
  text: string,
): Promise<DraftReview | null> {
  const prompt = `${contractSection('skill-judge', 'The rubric')}\n\n${asData('draft', { problem, text })}`;
  const { answer } = await ask(lab, { key: ['review', ...key], prompt, shape: reviewSchema });
  return answer ? { ...answer, advice: capture(answer.advice, 500) } : null;
}

export function reviewText({ advice, ...marks }: DraftReview): string {
  return `${Object.entries(marks)
    .map(([name, value]) => `${name} ${value}`)
    .join(', ')}, of 5. ${advice}`;
}
