// The attack gate, which tickets, discovery and training all put a skill through.

import { type AdversaryReport, type AttackTarget, attackSkill } from '../../evals/adversary/adversary.ts';
import { HaltError } from '../../evals/halt.ts';
import type { RunPool } from '../../evals/run-pool.ts';
import type { JobStopped, StepPassed } from '../loop/loop.ts';
import { stopForError } from '../loop/stops.ts';
import type { WorkLog, WorkStop } from '../loop/work-log.ts';

export type CrashedAttacks = { attacks: AdversaryReport };
type NotPassed = { result: 'rejected'; data: AdversaryReport } | { result: 'inconclusive'; data: AdversaryReport };

/**
 * Attacks the skill. A crashed attack says nothing about it, so the job stops as inconclusive and does not end. The
 * next run goes on from here, and repeats only the attacks that crashed.
 */
export async function runAttackGate(
  pool: RunPool,
  log: WorkLog,
  target: AttackTarget,
): Promise<StepPassed<AdversaryReport> | NotPassed | JobStopped<CrashedAttacks>> {
  const report = await attackSkill(pool, target);
  if (report.verdict === 'pass') return { result: 'passed', data: report };
  if (report.verdict === 'fail') return { result: 'rejected', data: report };
  const crashed = report.attacks.find((attack) => attack.crashed);
  if (!crashed) return { result: 'inconclusive', data: report };
  const outage = new HaltError('outage', `The attack ${crashed.name} has no result, since ${crashed.detail}`);
  const stop: WorkStop = { ...stopForError(log, outage), code: 'attack-crashed' };
  return { result: 'stop', stop, payload: { attacks: report } };
}
