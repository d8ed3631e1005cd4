// Derives a drafter's evidence and a case's checks from a pain's episodes. They show what worked, so no model is asked.
import * as z from 'zod/mini';
import type { CaseCheck } from '../../evals/cases/case.ts';
import { type Episode, problemOf } from '../../pain/episode.ts';
import { PAIN_KINDS } from '../../pain/kinds/table.ts';
import { type Pain, remedyOf } from '../../pain/ledger/tally.ts';

const EPISODES_SHOWN = 8;
const RELATED_CHECKED = 8;

/** What a drafter is told of a pain. It is passed to the model as data. */
export interface PainEvidence {
  problem: string;
  worked?: string;
  related?: string[];
  episodes: { calls: string[]; thenWorked?: string }[];
}

const flatMapSchema = z.record(z.string(), z.optional(z.union([z.string(), z.number(), z.boolean()])));
/** Logged checks are kept as they were written, since their key order is part of a run's id and of a case file. */
export const loggedChecksSchema = z.array(z.custom<CaseCheck>((check) => flatMapSchema.safeParse(check).success));

/** Reads a logged `TaskRubric`, with the checks that `rubricOf` added. */
export const rubricSchema = z.object({ checks: loggedChecksSchema, demand: z.string(), spoilers: z.array(z.string()) });
export type Rubric = z.output<typeof rubricSchema>;

/** Describes the first pain, and names the others as related to it. */
export function painEvidenceOf(
  [lead, ...related]: readonly [Pain, ...Pain[]],
  episodes: readonly Episode[],
): PainEvidence {
  return {
    problem: problemOf(lead),
    worked: remedyOf(lead),
    related: related.length > 0 ? related.slice(0, RELATED_CHECKED).map(problemOf) : undefined,
    episodes: episodes.slice(-EPISODES_SHOWN).map(({ evidence, fix }) => ({ calls: evidence, thenWorked: fix?.text })),
  };
}

/** Builds the checks for the pains' cases. Undefined where no episode shows what getting it right looks like. */
export function rubricOf(pains: readonly [Pain, ...Pain[]], episodes: readonly Episode[]): Rubric | undefined {
  const [lead] = pains;
  const evidence = episodes.flatMap((episode) => (episode.pain === lead.id ? episode.evidence : []));
  const rubric = PAIN_KINDS[lead.kind].rubric?.(lead, evidence);
  const avoided = pains.slice(0, RELATED_CHECKED).map(({ id }): CaseCheck => ({ 'avoids-pain': id }));
  return rubric && { ...rubric, checks: [...rubric.checks, ...avoided] };
}
