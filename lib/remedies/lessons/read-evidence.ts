// Gathers what a command needs to judge a project's lessons. Hooks use stored summaries instead.
import { readMachineTally } from '../../pain/ledger/machine-log.ts';
import type { PainTally } from '../../pain/ledger/tally.ts';
import type { Config } from '../../project/config/schema.ts';
import type { Project } from '../../project/project.ts';
import { cureFinder } from '../fixes/in-force.ts';
import { Instructions } from '../instructions/instruction-files.ts';
import { readMethodology } from '../rules/rule-index.ts';
import { summariseTrials } from '../trials/summary.ts';
import { trialLog } from '../trials/trial-log.ts';
import type { LessonEvidence } from './lesson-status.ts';
import { verifierFor } from './verify.ts';

export interface ProjectEvidence extends LessonEvidence {
  /** Left out where the pain is not this checkout's. */
  instructions?: Instructions;
}

export function readLessonEvidence(project: Project, config: Config, tally: PainTally): ProjectEvidence {
  const instructions = new Instructions(project);
  return {
    tally,
    machine: readMachineTally(),
    config,
    trials: summariseTrials(trialLog(project).read(), tally),
    rules: readMethodology(project).rules,
    verify: verifierFor(project.checkout.root),
    curedBy: cureFinder(project, instructions),
    instructions,
  };
}
