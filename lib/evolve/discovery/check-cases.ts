// Checks, before a candidate's main spend, that its cases can run in a copy and that they fail without the skill.

import type { EvalCase } from '../../evals/cases/case.ts';
import { NO_SKILL_ARM } from '../../evals/compare-arms.ts';
import { type CopyProbe, probeCopy } from '../../evals/probe-copy.ts';
import type { Config } from '../../project/config/schema.ts';
import { shortHash } from '../../util/hash.ts';
import { fieldsOf } from '../../util/json.ts';
import { failFirst } from '../admission/fail-first.ts';
import { DEVELOPMENT_CASES } from '../drafts/write-cases.ts';
import type { CandidateRun, DiscoveryCandidate } from './candidate.ts';
import { localGaps } from './gaps/local-gaps.ts';
import type { CandidateEnding } from './step-results.ts';

const CHEAP_WAY = '`atlas playbook` needs no cases.';

/** Tries the gap's commands in a copy, with no model. A gap from a committed file never has its commands run. */
export async function probeGap({ pool, candidate }: CandidateRun): Promise<CopyProbe> {
  const { id } = candidate.origin.gap;
  const own = (await localGaps(pool.project, pool.config, pool.clock())).gaps.find((gap) => gap.id === id);
  return probeCopy(pool, own?.rubric?.checks ?? []);
}

/** The ending of a candidate whose copy lacks something. It notes the set-up command, since another may supply that. */
export function cannotRun({ pool }: CandidateRun, problem: string): CandidateEnding {
  const reason = `Its cases cannot run. ${problem} ${CHEAP_WAY}`;
  return { outcome: 'inconclusive', reason, result: { setup: shortHash(pool.config.agent.setup) } };
}

/** Whether a candidate ended for something that its copy lacked, and the set-up command has changed since. */
export function hasNewSetup({ ending }: DiscoveryCandidate, { agent }: Config): boolean {
  const setup = fieldsOf(ending?.result)?.setup;
  return setup !== undefined && setup !== shortHash(agent.setup);
}

/** Runs the first cases without the skill. Gives the candidate's ending if no skill could be measured on them. */
export async function endingWithoutSkill(
  run: CandidateRun,
  all: readonly EvalCase[],
  { isProven }: CopyProbe,
): Promise<CandidateEnding | undefined> {
  const cases = all.filter(({ checks }) => checks.length > 0).slice(0, DEVELOPMENT_CASES);
  const trial = { scope: `${run.candidate.log.id}-fail-first`, cases, arm: NO_SKILL_ARM };
  const { obstacle, totals } = await failFirst(run.pool, trial, isProven);
  if (!obstacle) return undefined;
  if (obstacle.cause === 'environment') return cannotRun(run, obstacle.reason);
  const reason = `Without the skill, none of ${totals.passed.n} runs made the mistake that it is for, so it has nothing to beat.`;
  return { outcome: 'inconclusive', reason };
}
