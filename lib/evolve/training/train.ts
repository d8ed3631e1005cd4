// Takes a skill's training as far as it can go, and says where that is.

import type { Lab } from '../../evals/lab.ts';
import type { Forge } from '../../review/forge.ts';
import { runLoop } from '../loop/loop.ts';
import { type Ending, notesIn } from './history.ts';
import { type Findings, findingsIn } from './report.ts';
import { baseFor } from './review.ts';
import type { Trainee } from './trainee.ts';
import { TrainingJob } from './training-job.ts';

/** As `--json` shows it. Fields may be added, never removed or changed. */
export interface TrainingReport extends Findings {
  skill: string;
  outcome: Ending['outcome'] | 'stopped' | 'interrupted';
  reason: string;
  review: NonNullable<Ending['review']> | null;
}

export async function train(lab: Lab, trainee: Trainee, forge: Forge): Promise<TrainingReport> {
  // What would keep the result from being proposed is found before anything is spent.
  await baseFor(lab.project, forge, trainee);
  const job = new TrainingJob(lab, trainee, forge);
  const { log, earlier, basis } = job.history;
  for (const overtaken of earlier) if (overtaken.needsPerson) overtaken.dismiss();
  log.start(job.title, undefined, basis);
  const stop = await runLoop(lab, job);
  const ending = notesIn(log).at(-1)?.ending;
  return {
    skill: trainee.name,
    outcome: ending?.outcome ?? (stop.reason === 'interrupted' ? 'interrupted' : 'stopped'),
    reason: ending?.reason ?? stop.detail,
    review: ending?.review ?? null,
    ...findingsIn(log),
  };
}
