// One run of the loop: it moves the waiting candidates on, and then starts at most one more.
import { UserError } from '../../base/errors.ts';
import type { Forge } from '../../forge/forge.ts';
import { canaryStanding } from '../../heal/canary/canary.ts';
import type { Library } from '../../library/change.ts';
import type { Lab } from '../../proving/lab.ts';
import { runLoop } from '../loop/loop.ts';
import type { Stop } from '../loop/work-log.ts';
import { Candidate, signOffsOf } from './candidate.ts';
import { DiscoveryJob } from './discovery-job.ts';
import { appendHistory, type IterationRecord, nextIteration, noProposal, recordOf } from './history.ts';
import { type Proposal, writeProposal } from './propose.ts';
import { retire } from './retire.ts';
import { type LoopSettings, mirrorSignOffs } from './settings.ts';

export interface Iteration {
  settings: LoopSettings;
  waiting: readonly Candidate[];
  /** Left out where a person asked for one candidate by name. */
  proposal?: Proposal;
  tier?: string;
}

/** Whether moving it on may run an agent. */
export async function willSpend({ project, config, now }: Library, candidate: Candidate): Promise<boolean> {
  const { step, label, log } = candidate;
  if (step !== 'canary') return ['draft', 'branch', 'adversary', 'regression'].includes(step);
  return log.stopped === undefined || (await canaryStanding(project, config, label, now)).state === 'passed';
}

export async function iterate(lab: Lab, { settings, waiting, proposal, tier }: Iteration): Promise<IterationRecord[]> {
  const { project, clock } = lab;
  const records: IterationRecord[] = [];
  const advance = async (candidate: Candidate): Promise<Stop | undefined> => {
    const [began, before] = [clock(), recordOf(candidate)];
    const job = new DiscoveryJob(lab, candidate, settings, !proposal);
    // What stops one candidate is in its log, and stops no other.
    const stop = await runLoop(lab, job).catch((error: unknown) => {
      if (!(error instanceof UserError)) throw error;
      return candidate.log.stopped;
    });
    const record = recordOf(candidate);
    if (record.outcome !== before.outcome || record.stage_reached !== before.stage_reached)
      appendHistory(project, record, began, clock());
    records.push(record);
    return stop;
  };

  let isHalted = false;
  // Those that are nearest the end go first, since a survivor may be what lets the next one merge.
  for (const candidate of waiting.toSorted((a, b) => b.log.attempts.length - a.log.attempts.length)) {
    const stop = await advance(candidate);
    if (stop?.reason === 'interrupted') return records;
    isHalted ||= stop?.reason === 'budget' || lab.signal.aborted;
  }
  if (proposal) {
    const iteration = nextIteration(project, Candidate.all(project, clock));
    const obstacle = proposal.obstacle ?? (isHalted ? 'no more runs can be made now' : null);
    if (proposal.gap) writeProposal(project, proposal.gap, clock());
    if (proposal.gap && !obstacle)
      await advance(
        Candidate.begin(project, clock, iteration, { gap: proposal.gap, tier: tier ?? settings.naming.tier }),
      );
    else {
      records.push(noProposal(iteration, `Nothing was proposed: ${obstacle}.`));
      appendHistory(project, records.at(-1) as IterationRecord, clock(), clock());
    }
  }
  mirrorSignOffs(signOffsOf(Candidate.all(project, clock)));
  return records;
}

/** At any stage. A skill that is live in this checkout is deprecated there. */
export async function abandon(
  library: Library,
  openForge: () => Forge,
  candidate: Candidate,
): Promise<IterationRecord> {
  const { project, now } = library;
  const { log, label, merged, ending } = candidate;
  if (ending && !merged) throw new UserError(`${label} has ended already: ${ending.outcome}.`);
  const reached = { outcome: merged ? 'rolled-back' : 'abandoned', reason: 'Abandoned by hand.' } as const;
  await retire(library, openForge, candidate, reached);
  if (!ending) {
    log.attempt({ step: candidate.step, approach: 'abandon', action: 'abandon', result: 'done' }, reached);
    log.stop({ reason: 'done', detail: reached.reason });
  }
  const record = { ...recordOf(candidate), outcome: reached.outcome, detail: reached.reason };
  appendHistory(project, record, now, now);
  return record;
}
