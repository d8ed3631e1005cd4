// A model's review of a draft. It is only advice, since such a judge picks the better skill no more often than a coin.
import * as z from 'zod/mini';
import { asData, askModel, contractSection } from '../../evals/ask-model.ts';
import type { RunPool } from '../../evals/run-pool.ts';
import { toStorableText } from '../../util/redact.ts';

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
  pool: RunPool,
  key: readonly unknown[],
  problem: string,
  text: string,
): Promise<DraftReview | null> {
  const prompt = `${contractSection('skill-judge', 'The rubric')}\n\n${asData('draft', { problem, text })}`;
  const { answer } = await askModel(pool, { key: ['review', ...key], prompt, shape: reviewSchema });
  return answer ? { ...answer, advice: toStorableText(answer.advice, 500) } : null;
}

export function reviewText({ advice, ...marks }: DraftReview): string {
  const named = Object.entries(marks).map(([name, value]) => `${name} ${value}`);
  return `${named.join(', ')}, of 5. ${advice}`;
}
