// One run of the discovery loop: it moves the waiting candidates on, and then starts at most one more.

import type { RunPool } from '../../evals/run-pool.ts';
import type { LibraryContext } from '../../library/change-library.ts';
import { readCanary } from '../../remedies/canaries/store.ts';
import { canaryVerdictOf } from '../../remedies/canaries/verdict.ts';
import { openGitHost } from '../../review/open-git-host.ts';
import { UserError } from '../../util/errors.ts';
import { runLoop } from '../loop/loop.ts';
import type { WorkStop } from '../loop/work-log.ts';
import { DiscoveryCandidate, signOffsOf } from './candidate.ts';
import { discoveryJob, isHeldByGitHost } from './discovery-job.ts';
import { appendIteration, type IterationRecord, iterationRecordOf, nextIteration, noProposal } from './history.ts';
import { type GapProposal, proposeGap, writeGapProposal } from './propose-gap.ts';
import { canaryTerms, type DiscoverySettings, mirrorSignOffs } from './settings.ts';

export interface Iteration {
  settings: DiscoverySettings;
  waiting: readonly DiscoveryCandidate[];
  /** The gap for a new candidate. It is absent where a person asked to move one candidate on by name. */
  proposal?: GapProposal;
  tier?: string;
}

/** Whether moving this candidate on may run an agent, and so cost money. */
export function willSpend(
  { project, now }: LibraryContext,
  settings: DiscoverySettings,
  candidate: DiscoveryCandidate,
): boolean {
  const { step, label, verdict } = candidate;
  if (verdict) return false;
  if (step !== 'canary') return ['draft', 'branch', 'adversary', 'regression'].includes(step);
  const canary = readCanary(project, label);
  // The canary is judged by today's settings, under which its window may be full already.
  return !!canary && canaryVerdictOf(project, { ...canary, terms: canaryTerms(settings) }, now).state === 'passed';
}

/** Chooses the next gap. `isFault` means that a person must mend something first; waiting candidates still move on. */
export async function proposalToStart(
  { project, config, now }: LibraryContext,
  settings: DiscoverySettings,
  candidates: readonly DiscoveryCandidate[],
): Promise<GapProposal & { isFault?: boolean }> {
  try {
    const proposal = await proposeGap(project, config, settings, candidates, now);
    // Checks for a base branch before a draft is paid for. A remote git host is not asked until it is needed.
    const gitHost = proposal.obstacle ? undefined : openGitHost(project, config);
    if (gitHost?.kind === 'git') await gitHost.base();
    return proposal;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { gap: null, runnersUp: [], obstacle: error.message.replace(/\.$/, ''), isFault: true };
  }
}

export async function iterate(
  pool: RunPool,
  { settings, waiting, proposal, tier }: Iteration,
): Promise<IterationRecord[]> {
  const { project, clock } = pool;
  const records: IterationRecord[] = [];
  const advance = async (candidate: DiscoveryCandidate): Promise<WorkStop | undefined> => {
    const [began, before] = [clock(), iterationRecordOf(candidate)];
    const job = discoveryJob(pool, candidate, settings, !proposal);
    // A `UserError` is in the candidate's own log already, and must not stop the other candidates.
    const stop = await runLoop(pool, job).catch((error: unknown) => {
      if (!(error instanceof UserError)) throw error;
      return undefined;
    });
    const record = iterationRecordOf(candidate);
    if (record.outcome !== before.outcome || record.stage_reached !== before.stage_reached)
      appendIteration(project, record, began, clock());
    records.push(record);
    return stop;
  };

  let isHalted = false;
  // The candidates nearest the end go first, since a survivor's sign-off may be what lets the next one merge.
  for (const candidate of waiting.toSorted((a, b) => b.log.attempts.length - a.log.attempts.length)) {
    const stop = await advance(candidate);
    if (stop?.reason === 'interrupted') return records;
    const isAgentDown = stop?.reason === 'blocked' && !isHeldByGitHost(candidate);
    isHalted ||= stop?.reason === 'budget' || isAgentDown || pool.signal.aborted;
  }
  if (proposal) {
    const iteration = nextIteration(project, [
      ...DiscoveryCandidate.all(project, clock),
      ...DiscoveryCandidate.unreadable(project, clock),
    ]);
    const obstacle = proposal.obstacle ?? (isHalted ? 'no more runs can be made now' : null);
    if (proposal.gap) writeGapProposal(project, proposal.gap, clock());
    if (proposal.gap && !obstacle)
      await advance(
        DiscoveryCandidate.begin(project, clock, iteration, { gap: proposal.gap, tier: tier ?? settings.naming.tier }),
      );
    else {
      const record = noProposal(iteration, `Nothing was proposed: ${obstacle}.`);
      records.push(record);
      appendIteration(project, record, clock(), clock());
    }
  }
  mirrorSignOffs(signOffsOf(DiscoveryCandidate.all(project, clock)));
  return records;
}
