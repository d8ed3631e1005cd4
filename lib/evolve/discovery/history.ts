// The history of all of a user's projects: a line for each iteration, and another whenever its candidate moves on.

import { join } from 'node:path';
import * as z from 'zod/mini';
import { atlasHome } from '../../project/paths.ts';
import type { Project } from '../../project/project.ts';
import { defineLog } from '../../storage/define-log.ts';
import { isSamePath } from '../../util/portable-path.ts';
import { gateResultsOf } from './audit-trail.ts';
import { type DiscoveryCandidate, type DiscoveryStage, STAGE_OF_STEP } from './candidate.ts';

const WAITING: Record<string, string> = { canary: 'in-canary', merge: 'awaiting-signoff', survive: 'promoted' };
const CANARY_RESULTS = { passed: 'pass', failed: 'fail', inconclusive: 'inconclusive', running: 'running' };

export interface IterationRecord {
  iteration: number;
  auto_name: string | null;
  stage_reached: DiscoveryStage;
  /** `pass`, `fail` or `inconclusive`, and null for a stage that has no result. */
  stage_results: Record<'propose' | 'draft' | 'adversary' | 'canary' | 'regression', string | null>;
  outcome: string;
  detail: string;
}

const historyLog = defineLog({
  file: () => join(atlasHome(), 'skill-discovery-loop.jsonl'),
  schema: () => z.looseObject({ project: z.string(), iteration: z.number() }),
  rotateBytes: 2 << 20,
});

export function iterationRecordOf(candidate: DiscoveryCandidate): IterationRecord {
  const { iteration, name, step, ending, drafted, log } = candidate;
  const { adversary, canary, regression } = gateResultsOf(candidate);
  const crashedAttacks = log.stopped?.code === 'attack-crashed' ? 'inconclusive' : null;
  const isWaiting = log.stopped?.reason === 'waiting' || log.stopped?.reason === 'unsafe';
  return {
    iteration,
    auto_name: name ?? null,
    stage_reached: STAGE_OF_STEP[step],
    stage_results: {
      propose: 'pass',
      draft: drafted ? 'pass' : ending?.outcome === 'draft-malformed' ? 'fail' : null,
      adversary: adversary?.verdict ?? crashedAttacks,
      canary: canary ? CANARY_RESULTS[canary.state] : null,
      regression: regression?.verdict ?? null,
    },
    outcome:
      ending?.outcome ??
      (isWaiting || step === 'survive' ? WAITING[step] : undefined) ??
      (log.stopped ? 'blocked' : 'unfinished'),
    detail: ending?.reason ?? log.stopped?.detail ?? '',
  };
}

export function noProposal(iteration: number, detail: string): IterationRecord {
  const none = { propose: 'fail', draft: null, adversary: null, canary: null, regression: null };
  return { iteration, auto_name: null, stage_reached: 'propose', stage_results: none, outcome: 'no-proposal', detail };
}

export function appendIteration(project: Project, record: IterationRecord, began: Date, now: Date): void {
  const duration = Math.round((now.getTime() - began.getTime()) / 100) / 10;
  historyLog().append([{ ...record, duration_s: duration, ts: now.toISOString(), project: project.checkout.mainRoot }]);
}

export function nextIteration(project: Project, candidates: readonly Pick<DiscoveryCandidate, 'iteration'>[]): number {
  const logged = historyLog()
    .read()
    .filter((record) => isSamePath(record.project, project.checkout.mainRoot));
  return Math.max(0, ...[...candidates, ...logged].map(({ iteration }) => iteration)) + 1;
}
