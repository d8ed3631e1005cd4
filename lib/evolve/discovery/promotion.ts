// Stage 6: opens a candidate's pull request, merges it once signed off, and waits out its survival period.

import { changeLibrary, type Library } from '../../library/change.ts';
import { readDecisions } from '../../library/decisions.ts';
import { contentId } from '../../library/files/tree.ts';
import { isLive, skillOfTree } from '../../library/skill.ts';
import { postNotice } from '../../remedies/inbox.ts';
import { type Forge, type Pull, SIGN_OFF_PHRASE } from '../../review/forge.ts';
import { branchHead, isOurCommit, treeAt } from '../../review/workbench.ts';
import { plural } from '../../util/text.ts';
import { proposeChange } from '../admission/propose-change.ts';
import type { JobDone, JobStopped, StepPassed } from '../loop/loop.ts';
import { waitFor } from '../loop/loop.ts';
import { Candidate, signOffsOf } from './candidate.ts';
import { retireCandidate } from './retire.ts';
import {
  changeFor,
  ownPull,
  PULL_LABELS,
  promotedTree,
  pullRequestFor,
  signerOf,
  tidyBranch,
  whyNoReviewer,
} from './review.ts';
import type { DiscoverySettings } from './settings.ts';
import type { CandidateEnding, LoggedResults, MergeResult } from './sound-log.ts';
import { STEP_RESULTS } from './sound-log.ts';
import { gateResultsOf } from './trail.ts';

export class CandidatePromotion {
  constructor(
    private readonly library: Library,
    private readonly gitHost: Forge,
    private readonly candidate: Candidate,
    private readonly settings: DiscoverySettings,
  ) {}

  async openPull(): Promise<StepPassed<LoggedResults['pull']>> {
    const { library, gitHost, candidate } = this;
    const isAlone = this.isAutonomous();
    const request = pullRequestFor(candidate, isAlone);
    // A pull request opened just before a kill keeps its commit, since somebody may have approved, merged or closed it.
    const change = (await ownPull(library.project, gitHost, candidate))
      ? undefined
      : await changeFor(library.project, gitHost, candidate, await promotedTree(candidate));
    const pull = await (change ? proposeChange(library, gitHost, change, request) : gitHost.propose(request));
    return { result: 'passed', data: { ...pull, isAlone } };
  }

  async merge(): Promise<StepPassed<MergeResult> | JobDone<CandidateEnding> | JobStopped> {
    const { gitHost, candidate } = this;
    const { project, now } = this.library;
    const { label, branch, log } = candidate;
    const pull = await gitHost.find(branch);
    if (!pull || pull.state === 'closed') return this.fail('closed', 'Its pull request was closed without a merge.');
    const by = (await signerOf(project, gitHost, this.settings, candidate, pull)) ?? null;
    // The loop merges unaided only a pull request that asked for no sign-off, at the commit that passed the gates.
    const opened = log.resultOf('pull', STEP_RESULTS.pull);
    const isAlone =
      !by && opened?.isAlone && this.isAutonomous() && pull.head === opened.head && isOurCommit(project, pull.head);
    if (pull.state === 'open' && !by && !isAlone) {
      if (opened?.isAlone) await this.askAfterAll(pull);
      return this.awaitSignOff(pull);
    }

    const commit = await gitHost.merge(pull);
    await gitHost.tag(`skill/${label}`, commit, `The skill ${label}`);
    tidyBranch(project, branch, pull.head);
    await this.logPromotion(
      by ? `signed off by ${by}` : isAlone ? 'merged by the loop itself' : 'merged by hand, with no sign-off',
    );
    if (isAlone) {
      const undo = `\`atlas skill-discovery-loop --abandon ${label}\` rolls it back`;
      postNotice(
        project,
        `The discovery loop merged the skill ${label} by itself. It ${gateResultsOf(candidate).regression?.score}; ${undo}.`,
        now,
      );
    }
    return { result: 'passed', data: { commit, by } };
  }

  async survive(): Promise<JobDone<CandidateEnding> | JobStopped> {
    const { project, now } = this.library;
    const { label, log } = this.candidate;
    const mergedAt = log.passed('merge')?.at ?? '';
    const isUndone = readDecisions(project).some(
      ({ skill, action, at }) => skill === label && at >= mergedAt && (action === 'rollback' || action === 'deprecate'),
    );
    const onBase = treeAt(project, await this.gitHost.base(), `${project.skillStore()}/${label}`);
    if (isUndone || !isLive(skillOfTree(label, onBase)))
      return this.fail('rolled-back', 'It was taken out after its merge.');
    const { survival_days: days } = this.settings.hitl;
    if (this.candidate.daysSince('merge', now) < days)
      return waitFor('waiting', `It is merged, and has ${plural(days, 'day')} to survive.`);
    return {
      result: 'done',
      data: { outcome: 'survived', reason: `It went ${plural(days, 'day')} without a rollback.` },
    };
  }

  private isAutonomous(): boolean {
    const { project, now } = this.library;
    return signOffsOf(Candidate.all(project, () => now)) >= this.settings.hitl.required_signoffs;
  }

  private fail(outcome: CandidateEnding['outcome'], reason: string): Promise<JobDone<CandidateEnding>> {
    return retireCandidate(this.library, () => this.gitHost, this.candidate, { outcome, reason });
  }

  /** Asks for a sign-off after all, as more are required or a commit was added. The days to go stale start again. */
  private async askAfterAll(pull: Pull): Promise<void> {
    const { gitHost, candidate } = this;
    // Rewriting the description also pushes, so a branch with a reviewer's commit only gets the label.
    if (pull.head === branchHead(this.library.project, pull.branch))
      await gitHost.propose(pullRequestFor(candidate, false));
    else await gitHost.label(pull, PULL_LABELS.required);
    candidate.record('pull', 'ask for a sign-off', pull);
  }

  private async awaitSignOff(pull: Pull): Promise<JobDone<CandidateEnding> | JobStopped> {
    const { label } = this.candidate;
    const { stale_days: days } = this.settings.hitl;
    if (this.candidate.daysSince('pull', this.library.now) >= days)
      return this.fail('stale', `Nobody signed it off in ${plural(days, 'day')}.`);
    const obstacle = await whyNoReviewer(this.gitHost, this.settings);
    const atTerminal = `run \`atlas skill-discovery-loop --approve ${label}\` at a terminal`;
    const approvers = this.settings.hitl.approvers.join(' or ');
    const onGitHost = `at ${pull.url}, ${approvers} has to approve its current commit with the words \`${SIGN_OFF_PHRASE}\``;
    return waitFor(
      'unsafe',
      `It waits for a sign-off: ${pull.url && !obstacle ? onGitHost : atTerminal}${obstacle ? `, since ${obstacle}` : ''}.`,
    );
  }

  private logPromotion(how: string): Promise<unknown> {
    const { library, candidate } = this;
    const { label, iteration } = candidate;
    const reason = `Discovery ${iteration}: ${how}.`;
    return changeLibrary(library, async () => {
      if (readDecisions(library.project).some((made) => made.skill === label && made.reason === reason)) return [];
      const tree = await promotedTree(candidate);
      const outcome = {
        to: skillOfTree(label, tree).status,
        content: contentId(tree),
        score: gateResultsOf(candidate).regression?.score,
      };
      return [{ decision: { skill: label, action: 'promote', reason, ...outcome } }];
    });
  }
}
