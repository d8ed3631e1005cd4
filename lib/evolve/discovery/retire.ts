// Retires a candidate that failed or was abandoned, at any stage: closes its pull request and archives it.

import { changeLibrary, type LibraryContext, type LibraryStep } from '../../library/change-library.ts';
import { readDecisions } from '../../library/decisions.ts';
import { changesToTree } from '../../library/files/tree.ts';
import { deprecateSkill } from '../../library/lifecycle.ts';
import { isLive, storedSkill } from '../../library/skill.ts';
import { endCanary } from '../../remedies/canaries/canary.ts';
import type { GitHost } from '../../review/git-host.ts';
import { applyChanges, changeTo } from '../../storage/changes.ts';
import { UserError } from '../../util/errors.ts';
import { type JobDone, libraryOf } from '../loop/loop.ts';
import { auditTrailOf } from './audit-trail.ts';
import type { CandidateRun, DiscoveryCandidate } from './candidate.ts';
import { appendIteration, type IterationRecord, iterationRecordOf } from './history.ts';
import { ownPull, PULL_LABELS, tidyBranch } from './pull-request.ts';
import type { CandidateEnding } from './step-results.ts';

const BY_HAND = { reason: 'Abandoned by hand.', isByHand: true };

/** Logs the verdict first, so the run after a kill repeats the rest. The git host is opened only if it is needed. */
export async function retireCandidate(run: CandidateRun, ending: CandidateEnding): Promise<JobDone<CandidateEnding>> {
  const { pool, candidate, gitHost } = run;
  candidate.recordVerdict(ending);
  if (mayHaveOpenPull(candidate)) await closePull(gitHost(), candidate, ending);
  await archiveCandidate(libraryOf(pool), candidate, ending);
  return { result: 'done', data: ending };
}

/** Drops a candidate on request, even while the git host is down. A skill that is live here is deprecated. */
export async function abandonCandidate(
  library: LibraryContext,
  openGitHost: () => GitHost,
  candidate: DiscoveryCandidate,
): Promise<IterationRecord> {
  const { project, now } = library;
  const { log, branch } = candidate;
  let note = '';
  const onGitHost = async (work: (gitHost: GitHost) => Promise<void>): Promise<void> => {
    try {
      if (!note && mayHaveOpenPull(candidate)) await work(openGitHost());
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      note = ` If ${branch} has a pull request, close it yourself, since the git host failed: ${error.message}`;
    }
  };

  // The pull request may have been merged since the last run: by hand, or just before a kill.
  await onGitHost(async (gitHost) => {
    const pull = await ownPull(project, gitHost, candidate);
    if (pull?.state !== 'merged') return;
    if (candidate.step === 'pull') candidate.record('pull', 'found', pull);
    candidate.record('merge', 'found', { commit: pull.head, by: null });
  });
  const ending: CandidateEnding = candidate.merged
    ? { outcome: 'rolled-back', ...BY_HAND }
    : (candidate.verdict ?? { outcome: 'abandoned', ...BY_HAND });
  candidate.recordVerdict(ending);
  await onGitHost((gitHost) => closePull(gitHost, candidate, ending));
  await archiveCandidate(library, candidate, ending);
  if (!log.isDone)
    log.attempt({ step: candidate.step, approach: 'abandon', action: 'abandon', result: 'done' }, ending);
  log.stop({ reason: 'done', detail: ending.reason });
  const record = { ...iterationRecordOf(candidate), detail: ending.reason + note };
  appendIteration(project, record, now, now);
  return record;
}

function mayHaveOpenPull({ step }: DiscoveryCandidate): boolean {
  return step === 'pull' || step === 'merge';
}

async function closePull(
  gitHost: GitHost,
  { branch }: DiscoveryCandidate,
  { outcome }: CandidateEnding,
): Promise<void> {
  const pull = await gitHost.find(branch);
  if (pull?.state !== 'open') return;
  if (outcome === 'stale') await gitHost.label(pull, PULL_LABELS.stale);
  await gitHost.close(pull, `Closed by the skill discovery loop: ${outcome}.`);
}

async function archiveCandidate(
  library: LibraryContext,
  candidate: DiscoveryCandidate,
  ending: CandidateEnding,
): Promise<void> {
  const { outcome, reason, isByHand } = ending;
  const { project } = library;
  const { name, label, branch, iteration, merged } = candidate;
  if (name) endCanary(project, name);
  const archive = project.local('archive', `${label}-${iteration}`);
  applyChanges([
    ...(name ? changesToTree(`${archive}/${name}`, candidate.tree()) : []),
    ...changeTo(`${archive}/report.md`, `# ${label}\n\n${auditTrailOf(candidate, ending)}\n`),
  ]);
  // This prefix identifies the decision in the committed log, so that a repeated run does not add it twice.
  const opening = `Discovery ${iteration}, ${outcome}:`;
  await changeLibrary(library, async (): Promise<LibraryStep[]> => {
    const action = candidate.log.passed('adversary') ? 'rollback' : 'reject';
    const decision = { skill: label, action, reason: `${opening} ${reason}` } as const;
    // Only `--abandon` edits the checkout. Somebody else's rollback arrives by `git pull`, and an edit would clash.
    const live = isByHand && merged && storedSkill(project, label);
    if (live && isLive(live)) return [{ ...(await deprecateSkill(library, label, reason)), decision }];
    return readDecisions(project).some((made) => made.skill === label && made.reason.startsWith(opening))
      ? []
      : [{ decision }];
  });
  if (name) tidyBranch(project, branch);
}
