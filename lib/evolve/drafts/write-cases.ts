// Has a model, in a run apart from the drafter's, word the tasks for some evidence. It has no say in the checks.

import * as z from 'zod/mini';
import { asData, askModel, contractSection, type ModelAnswer } from '../../evals/ask-model.ts';
import { type EvalCase, SPLIT_PARTS } from '../../evals/cases/case.ts';
import type { RunPool } from '../../evals/run-pool.ts';
import { MIN_CASES } from '../../evals/verdict.ts';
import { shortHash } from '../../util/hash.ts';
import { redact } from '../../util/redact.ts';
import { compareText, oneLine } from '../../util/text.ts';
import { loggedChecksSchema, type Rubric } from './evidence.ts';

export const DEVELOPMENT_CASES = 2;
export const CASES_NEEDED = DEVELOPMENT_CASES + MIN_CASES;
export const UNRELATED_CASES = 2;
const MAX_PROMPT = 2000;

const casesSchema = z.array(
  z.object({
    id: z.string(),
    prompt: z.string(),
    checks: loggedChecksSchema,
    trigger: z.optional(z.boolean()),
    split: z.optional(z.enum(SPLIT_PARTS)),
    files: z.optional(z.record(z.string(), z.string())),
  }),
);

/** The drafter sees the `development` cases, and never the `heldOut` ones. */
export const caseSetsSchema = z.object({ development: casesSchema, heldOut: casesSchema });
export type CaseSets = z.output<typeof caseSetsSchema>;

const shape = z.object({ tasks: z.array(z.string()), unrelated: z.array(z.string()) });

/** Splits cases by a hash of the prompt, so that neither their order nor their names decide. Undefined with too few. */
export function splitCases(cases: readonly EvalCase[]): CaseSets | undefined {
  const scored = cases
    .filter(({ checks }) => checks.length > 0)
    .sort((a, b) => compareText(shortHash(a.prompt), shortHash(b.prompt)));
  const development = scored.slice(0, DEVELOPMENT_CASES);
  return scored.length < CASES_NEEDED
    ? undefined
    : { development, heldOut: cases.filter((one) => !development.includes(one)) };
}

export async function writeCases(
  pool: RunPool,
  key: readonly unknown[],
  evidence: object,
  rubric: Rubric,
  earlierError?: string,
): Promise<ModelAnswer<CaseSets>> {
  const prompt = [
    contractSection('tdd-workflow', 'Writing the tasks'),
    `Write ${CASES_NEEDED + 2} tasks, and ${UNRELATED_CASES} unrelated requests.`,
    asData('evidence', {
      ...evidence,
      eachTaskAsksFor: rubric.demand,
      noTaskMayHold: rubric.spoilers,
      lastAttemptFailedBecause: earlierError,
    }),
  ].join('\n\n');
  const { answer, objection } = await askModel(pool, { key: ['cases', ...key], prompt, shape, mayLook: true });
  if (!answer) return { objection };

  const usable = (prompts: readonly string[]): string[] =>
    [...new Set(prompts.map((text) => redact(oneLine(text))))].filter(
      // A prompt that starts with /, ! or # is dropped, since the host would take it for a command.
      (text) =>
        /^[^/!#]/.test(text) &&
        text.length <= MAX_PROMPT &&
        !rubric.spoilers.some((spoiler) => text.toLowerCase().includes(spoiler.toLowerCase())),
    );
  const tasks = usable(answer.tasks).slice(0, CASES_NEEDED);
  const unrelated = usable(answer.unrelated).slice(0, UNRELATED_CASES);
  const sets = splitCases([
    ...tasks.map((text, at) => ({ id: `task-${at + 1}`, prompt: text, checks: rubric.checks })),
    ...unrelated.map((text, at) => ({ id: `unrelated-${at + 1}`, prompt: text, checks: [], trigger: false })),
  ]);
  if (sets) return { answer: sets };
  const found = `only ${tasks.length} of its tasks differ and keep the answer to themselves`;
  return { objection: `${found}, and ${CASES_NEEDED} are needed` };
}
