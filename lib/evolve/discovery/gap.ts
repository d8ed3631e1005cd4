// A gap: something that the skill library lacks, as gap-proposal.json and a candidate's log hold it.

import * as z from 'zod/mini';
import { rubricSchema } from '../drafts/evidence.ts';

const lines = z.array(z.string());

/** What the agent did on one occasion, redacted. */
const walkthroughSchema = z.object({
  calls: z.number(),
  worked: lines,
  edited: lines,
  wrongTurns: lines,
  corrections: lines,
});

export type Walkthrough = z.output<typeof walkthroughSchema>;

export const gapSchema = z.object({
  /** A short hash that stays the same for as long as it is the same gap. */
  id: z.string(),
  kind: z.enum(['pain', 'sequence', 'request', 'correction', 'need']),
  /** One line that describes the gap, with captured text in code spans. */
  topic: z.string(),
  /** How sure it is that the gap recurs, between 0 and 1, from the counts alone. */
  confidence: z.number(),
  /** A rough count of the calls that a skill could have saved so far. It only ranks gaps. */
  saving: z.optional(z.number()),
  /** The counts behind `saving`, in words. */
  why: z.optional(z.string()),
  /** The gap was seen `count` times, in `sessions` of `of` sessions. `worked` is what succeeded in the end. */
  evidence: z.object({
    sessions: z.number(),
    of: z.number(),
    count: z.number(),
    examples: z.array(z.string()),
    worked: z.optional(z.string()),
    /** How often it has come up of late. */
    perDay: z.optional(z.number()),
    walkthroughs: z.optional(z.array(walkthroughSchema)),
  }),
  /** The ids of the pains that a skill for this gap should stop. */
  pains: z.array(z.string()),
  /** Present where the evidence shows what getting it right looks like. */
  rubric: z.optional(rubricSchema),
});

export type Gap = z.output<typeof gapSchema>;
