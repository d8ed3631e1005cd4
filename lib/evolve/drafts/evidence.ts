// Derives a drafter's evidence and a case's checks from a pain's episodes. They show what worked, so no model is asked.
import * as z from 'zod/mini';
import type { CaseCheck } from '../../evals/cases/case.ts';
import { isTrivial } from '../../evals/cases/weak-checks.ts';
import { type Episode, painId, problemOf } from '../../pain/episode.ts';
import { PAIN_KIND_NAMES, PAIN_KINDS } from '../../pain/kinds/table.ts';
import { type Pain, remedyOf } from '../../pain/ledger/tally.ts';

const EPISODES_SHOWN = 8;
const RELATED_CHECKED = 8;

/** What a drafter is told of a pain. It is passed to the model as data. */
export interface PainEvidence {
  problem: string;
  worked?: string;
  related?: string[];
  episodes: { calls: string[]; linterSaid?: string; thenWorked?: string }[];
}

const flatMapSchema = z.record(z.string(), z.optional(z.union([z.string(), z.number(), z.boolean()])));
/** Logged checks are kept as they were written, since their key order is part of a run's id and of a case file. */
export const loggedChecksSchema = z.array(z.custom<CaseCheck>((check) => flatMapSchema.safeParse(check).success));

/** Reads a logged `TaskRubric`, with the checks that `rubricOf` added. */
export const rubricSchema = z.object({ checks: loggedChecksSchema, demand: z.string(), spoilers: z.array(z.string()) });
export type Rubric = z.output<typeof rubricSchema>;

function withRemedy(pain: Pain): string {
  const remedy = remedyOf(pain);
  return problemOf(pain) + (remedy ? `. Worked: ${remedy}` : '');
}

/** A search that goes badly is one of several kinds, by how it ends, so a pain about a query has an id in each. */
function idsOf({ id, kind, key }: Pain): string[] {
  const isQuery = (name: Pain['kind']): boolean => PAIN_KINDS[name].keyType === 'query';
  return [id, ...(isQuery(kind) ? PAIN_KIND_NAMES.filter(isQuery).map((name) => painId(name, key)) : [])];
}

/** The checks that these pains did not strike. Empty where no run could show them. */
export function painChecksOf(pains: readonly Pain[]): CaseCheck[] {
  const seen = pains.filter(({ kind }) => !PAIN_KINDS[kind].isUnseenInRuns).slice(0, RELATED_CHECKED);
  return [...new Set(seen.flatMap(idsOf))].map((id) => ({ 'avoids-pain': id }));
}

/** Gives checks as a drafter can read them, with each pain in words and not as its id. */
export function readableChecks(checks: readonly CaseCheck[], pains: readonly Pain[]): object[] {
  return checks.flatMap((check): object | [] => {
    if ('does' in check) return { doesTheJobOf: check.does };
    if (!('avoids-pain' in check)) return check;
    const pain = pains.find(({ id }) => id === check['avoids-pain']);
    return pain ? { avoids: problemOf(pain) } : [];
  });
}

/** Describes the first pain, and names the others as related to it. */
export function painEvidenceOf(
  [lead, ...related]: readonly [Pain, ...Pain[]],
  episodes: readonly Episode[],
): PainEvidence {
  return {
    problem: problemOf(lead),
    worked: remedyOf(lead),
    related: related.length > 0 ? related.slice(0, RELATED_CHECKED).map(withRemedy) : undefined,
    episodes: episodes.slice(-EPISODES_SHOWN).map(({ kind, evidence, error, fix }) => ({
      calls: evidence,
      linterSaid: kind === 'failed-check' ? error : undefined,
      thenWorked: fix?.text,
    })),
  };
}

/** Builds the checks for the pains' cases. Undefined where no episode shows what getting it right looks like. */
export function rubricOf(pains: readonly [Pain, ...Pain[]], episodes: readonly Episode[]): Rubric | undefined {
  const [lead] = pains;
  const evidence = episodes.flatMap((episode) => (episode.pain === lead.id ? episode.evidence : []));
  const rubric = PAIN_KINDS[lead.kind].rubric?.(lead, evidence);
  if (!rubric || rubric.checks.some(isTrivial)) return undefined;
  return { ...rubric, checks: [...rubric.checks, ...painChecksOf(pains)] };
}
