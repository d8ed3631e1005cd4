// Runs a skill's training job as far as it can go, and reports where it stopped.

import type { RunPool } from '../../evals/run-pool.ts';
import type { GitHost } from '../../review/git-host.ts';
import { runLoop } from '../loop/loop.ts';
import { notesIn, type TrainingEnding } from './history.ts';
import { baseFor } from './pull-request.ts';
import { type TrainingFindings, trainingFindingsIn } from './report.ts';
import type { Trainee } from './trainee.ts';
import { TrainingJob } from './training-job.ts';

/** The output of `atlas train --json`. Fields may be added, never removed or changed. */
export interface TrainingReport extends TrainingFindings {
  skill: string;
  outcome: TrainingEnding['outcome'] | 'stopped' | 'interrupted';
  reason: string;
  review: NonNullable<TrainingEnding['review']> | null;
}

export async function train(pool: RunPool, trainee: Trainee, gitHost: GitHost): Promise<TrainingReport> {
  // Fails before anything is spent if the result could not be proposed.
  await baseFor(pool.project, gitHost, trainee);
  const job = new TrainingJob(pool, trainee, gitHost);
  const { log, earlier, basis } = job.history;
  for (const overtaken of earlier) if (overtaken.needsPerson) overtaken.dismiss();
  log.start(job.title, undefined, basis);
  const stop = await runLoop(pool, job);
  const [ending, findings] = [notesIn(log).at(-1)?.ending, trainingFindingsIn(log)];
  const stopped = stop.reason === 'interrupted' ? 'interrupted' : 'stopped';
  return {
    skill: trainee.name,
    outcome: ending?.outcome ?? (stop.code === 'attack-crashed' ? 'inconclusive' : stopped),
    reason: ending?.reason ?? stop.detail,
    review: ending?.review ?? null,
    ...findings,
    attacks: stop.payload?.attacks ?? findings.attacks,
  };
}
