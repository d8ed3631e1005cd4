// Reads a skill's training runs, one work log each. Together the logs also remember which edits were rejected.

import * as z from 'zod/mini';
import { adversaryReportSchema } from '../../evals/adversary/report.ts';
import type { RunPool } from '../../evals/run-pool.ts';
import { treeHash } from '../../library/files/tree.ts';
import { contentHash } from '../../util/hash.ts';
import { type LoggedAttempt, WorkLog } from '../loop/work-log.ts';
import { rulingSchema, scoresSchema } from './keep-edits.ts';
import { type RejectedEdits, rejectionSchema, suggestionSchema } from './optimizer.ts';
import type { Trainee } from './trainee.ts';

/** `text` is the SKILL.md with the edits made. `id` is a hash of the text before and after, and of the run's basis. */
const candidateSchema = z.extend(suggestionSchema, { id: z.string(), text: z.string() });

const endingSchema = z.object({
  outcome: z.enum(['proposed', 'unchanged', 'rejected', 'inconclusive']),
  reason: z.string(),
  review: z.optional(
    z.object({ branch: z.string(), url: z.nullable(z.string()), report: z.string(), diff: z.string() }),
  ),
});

/** What a training step leaves in the work log. */
const notesSchema = z.partial(
  z.object({
    candidate: candidateSchema,
    ruling: rulingSchema,
    rejected: z.array(rejectionSchema),
    /** The ids of the training cases, which the rejected edits may quote. */
    seen: z.array(z.string()),
    /** Why no further step is taken. `hasNoEdits` is set if that is because no answer could be used. */
    last: z.string(),
    hasNoEdits: z.boolean(),
    test: scoresSchema,
    attacks: adversaryReportSchema,
    ending: endingSchema,
    /** The cost of each agent run by its id, so that a run which several steps use counts once. */
    costs: z.record(z.string(), z.number()),
  }),
);

export type EditedSkill = z.output<typeof candidateSchema>;
export type TrainingEnding = z.output<typeof endingSchema>;
export type TrainingNotes = z.output<typeof notesSchema>;

export interface TrainingHistory {
  /** The unfinished run that still applies, or else a new one. */
  log: WorkLog;
  earlier: WorkLog[];
  /** A hash of all that a run's findings depend on: the agent, the skill, the cases and the settings. */
  basis: string;
}

/** Validates an attempt's notes. Damaged notes count as none, so that an old log cannot block new training. */
export function notesOf({ data }: LoggedAttempt): TrainingNotes {
  const notes = notesSchema.safeParse(data).data ?? {};
  // Earlier releases logged only these words, and no `hasNoEdits`.
  return notes.last === 'the optimizer gave no edits that could be used' ? { ...notes, hasNoEdits: true } : notes;
}

export function notesIn(...logs: WorkLog[]): TrainingNotes[] {
  return logs.flatMap(({ attempts }) => attempts.map(notesOf));
}

/** The rejected edits that the optimizer may see: not those made from a case that may since have become held out. */
export function rejectionsIn({ earlier, log }: TrainingHistory, { split }: Trainee): RejectedEdits[] {
  const training = new Set(split.training.map(({ id }) => id));
  return notesIn(...earlier, log).flatMap(({ rejected = [], seen = [] }) =>
    seen.every((id) => training.has(id)) ? rejected : [],
  );
}

export function trainingHistoryOf(
  { project, config, clock, runner }: RunPool,
  { name, current, split, scope }: Trainee,
): TrainingHistory {
  const prefix = `train-${name}-`;
  const logs = WorkLog.numbered(project, clock, prefix);
  const { maxRuns: _, ...settings } = config.training;
  const texts = current.arm.skills.map(({ tree }) => treeHash(tree));
  const basis = contentHash(JSON.stringify([runner.id, scope, texts, split, settings])).slice(0, 16);
  const last = logs.at(-1);
  if (last && !last.isDone && last.starts[0]?.data === basis) return { log: last, earlier: logs.slice(0, -1), basis };
  return { log: new WorkLog(project, `${prefix}${(last?.number ?? 0) + 1}`, clock), earlier: logs, basis };
}
