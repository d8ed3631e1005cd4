// Builds the discovery loop's status for `--status --json`. Fields may be added, but never removed or changed.

import { withInvocations } from '../evolve/discovery/audit-trail.ts';
import { DiscoveryCandidate, type DiscoveryStage, signOffsOf } from '../evolve/discovery/candidate.ts';
import { iterationRecordOf } from '../evolve/discovery/history.ts';
import type { Project } from '../project/project.ts';
import { readCanary } from '../remedies/canaries/store.ts';
import { type CanaryVerdict, canaryVerdictOf } from '../remedies/canaries/verdict.ts';
import { DAY_MS } from '../util/time.ts';

const RATE_DAYS = 90;
const TARGET_RATE = 0.1;

export interface DiscoveryStatus {
  candidates: { name: string; stage: DiscoveryStage; created: string; result: string; detail: string; topic: string }[];
  /** The share of the candidates proposed in the last 90 days that were promoted. */
  rate: { proposed: number; promoted: number; rate: number | null; target: number };
  signOffs: number;
}

/** Brings a canary's logged detail up to date, since sessions have gone on since the loop last ran. */
function canaryNews({ state, invocations, reason }: CanaryVerdict, logged: string): string {
  if (state === 'running') return withInvocations(logged, invocations);
  return `Its canary has ended (${state}): ${reason}. The loop's next run acts on that.`;
}

/** The name of the candidate with this work log, if it waits for a sign-off. */
export function awaitingSignOff(project: Project, logId: string, now: Date): string | undefined {
  const candidate = DiscoveryCandidate.all(project, () => now).find(({ log }) => log.id === logId);
  return candidate && iterationRecordOf(candidate).outcome === 'awaiting-signoff' ? candidate.label : undefined;
}

export function discoveryStatus(project: Project, now: Date): DiscoveryStatus {
  const all = DiscoveryCandidate.all(project, () => now);
  const recent = all.filter(({ createdAt }) => now.getTime() - Date.parse(createdAt) < RATE_DAYS * DAY_MS);
  const proposed = recent.length;
  const promoted = recent.filter(({ merged }) => merged).length;
  return {
    candidates: all.map((candidate) => {
      const { stage_reached: stage, outcome: result, detail } = iterationRecordOf(candidate);
      const canary = result === 'in-canary' ? readCanary(project, candidate.label) : undefined;
      return {
        name: candidate.label,
        stage,
        created: candidate.createdAt,
        result,
        detail: canary ? canaryNews(canaryVerdictOf(project, canary, now), detail) : detail,
        topic: candidate.origin.gap.topic,
      };
    }),
    rate: { proposed, promoted, rate: proposed > 0 ? promoted / proposed : null, target: TARGET_RATE },
    signOffs: signOffsOf(all),
  };
}
