// The discovery loop as `--status --json` shows it. Fields may be added, never removed or changed.
import type { Project } from '../base/project.ts';
import { DAY_MS } from '../base/time.ts';
import { Candidate, type Stage, signOffsOf } from '../evolve/discovery/candidate.ts';
import { recordOf } from '../evolve/discovery/history.ts';

const RATE_DAYS = 90;
const TARGET_RATE = 0.1;

export interface DiscoveryStatus {
  candidates: { name: string; stage: Stage; created: string; result: string; detail: string; topic: string }[];
  /** Of the candidates proposed in the last 90 days. */
  rate: { proposed: number; promoted: number; rate: number | null; target: number };
  signOffs: number;
}

export function discoveryStatus(project: Project, now: Date): DiscoveryStatus {
  const all = Candidate.all(project, () => now);
  const recent = all.filter(({ createdAt }) => now.getTime() - Date.parse(createdAt) < RATE_DAYS * DAY_MS);
  const promoted = recent.filter(({ merged }) => merged).length;
  return {
    candidates: all.map((candidate) => {
      const { stage_reached: stage, outcome: result, detail } = recordOf(candidate);
      return {
        name: candidate.label,
        stage,
        created: candidate.createdAt,
        result,
        detail,
        topic: candidate.origin.gap.topic,
      };
    }),
    rate: {
      proposed: recent.length,
      promoted,
      rate: recent.length > 0 ? promoted / recent.length : null,
      target: TARGET_RATE,
    },
    signOffs: signOffsOf(all),
  };
}
