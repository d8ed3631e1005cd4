// Whether a stored log tells a candidate's whole story. It may be months old, damaged, or written by a later version.
import * as z from 'zod/mini';
import { isCanaryName } from '../../remedies/canaries/store.ts';
import { draftSchema } from '../drafts/draft.ts';
import type { WorkLog } from '../loop/work-log.ts';

const text = z.string();
const texts = z.array(text);
const number = z.number();
const count = z.object({ hits: number, n: number });
const checks = z.array(z.object({}));
const cases = z.array(z.object({ id: text, prompt: text, checks }));

const origin = z.object({
  tier: text,
  gap: z.object({
    id: text,
    topic: text,
    confidence: number,
    evidence: z.object({ sessions: number, of: number, count: number, examples: texts }),
    pains: texts,
    rubric: z.optional(z.object({ checks, demand: text, spoilers: texts })),
  }),
});

const GATES = {
  adversary: z.object({ verdict: text, reason: text, attacks: z.array(z.object({ name: text, detail: text })) }),
  canary: z.object({
    state: text,
    errors: number,
    invocations: number,
    offered: number,
    recurrence: z.object({ shown: count, withheld: count }),
  }),
  regression: z.object({ verdict: text, reason: text, score: text, uncovered: texts, collisions: texts }),
};

/** What later steps read of what each one made, in the order of the steps. */
const MADE = {
  draft: z.object({
    draft: draftSchema.check(z.refine(({ name }) => isCanaryName(name))),
    development: cases,
    heldOut: cases,
  }),
  branch: z.unknown(),
  ...GATES,
  pull: z.object({ head: text }),
  merge: z.object({ by: z.nullable(text) }),
};

export function isSound(log: WorkLog, verdictStep: string): boolean {
  const steps = Object.entries(MADE);
  const next = steps.find(([step]) => !log.passed(step))?.[0];
  const passed = steps.filter(([step]) => log.passed(step));
  const result = Object.entries(GATES).find(([step]) => step === next)?.[1] ?? z.unknown();
  const ending = z.object({ outcome: text, reason: text, result: z.optional(result) });
  const endings = log.attempts.filter((attempt) => attempt.class === 'done' || attempt.step === verdictStep);
  return (
    origin.safeParse(log.starts[0]?.data).success &&
    // With a step missing, it would be taken again and the gates after it skipped.
    passed.every(([step, made], at) => step === steps[at]?.[0] && made.safeParse(log.made(step)).success) &&
    endings.every(({ data }) => ending.safeParse(data).success) &&
    log.entries.every(({ at }) => !Number.isNaN(Date.parse(at))) &&
    !log.hasLaterVersion()
  );
}
