// Counts how many of the discovery loop's candidates reached each stage.
import { type DiscoveryCandidate, type DiscoveryStep, STAGE_OF_STEP } from '../evolve/discovery/candidate.ts';

export interface FunnelStage {
  stage: string;
  /** The number of candidates that reached this stage, whatever became of them later. */
  count: number;
}

const STEPS = Object.keys(STAGE_OF_STEP);
const MILESTONES: [string, DiscoveryStep][] = [
  ['Drafted', 'draft'],
  ['Passed attacks', 'adversary'],
  ['Passed canary', 'canary'],
  ['Passed regression', 'regression'],
  ['Merged', 'merge'],
];

export function funnelOf(candidates: readonly DiscoveryCandidate[]): FunnelStage[] {
  const reached = candidates.map(({ step }) => STEPS.indexOf(step));
  return [
    { stage: 'Proposed', count: candidates.length },
    ...MILESTONES.map(([stage, step]) => ({ stage, count: reached.filter((at) => at > STEPS.indexOf(step)).length })),
    { stage: 'Survived', count: candidates.filter(({ ending }) => ending?.outcome === 'survived').length },
  ];
}
