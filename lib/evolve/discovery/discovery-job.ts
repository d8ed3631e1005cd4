// A candidate's steps: draft, branch, attacks, canary, golden suite, promotion. It backs off when the git host fails.

import type { Lab } from '../../evals/lab.ts';
import { deliveredPart, mainFile } from '../../library/files/tree.ts';
import { canaryStanding, endCanary, startCanary } from '../../remedies/canaries/canary.ts';
import { postNotice } from '../../remedies/inbox.ts';
import { type Forge, ForgeError } from '../../review/forge.ts';
import { openForge } from '../../review/open-forge.ts';
import { runAttackGate } from '../admission/attack-gate.ts';
import { commitChange } from '../admission/propose-change.ts';
import type { JobDone, JobStopped, StepPassed } from '../loop/loop.ts';
import { escalate, type JobStep, type LoopJob, libraryOf, type StepResult, triedIn, waitFor } from '../loop/loop.ts';
import type { WorkLog } from '../loop/work-log.ts';
import { Candidate, type DiscoveryStep } from './candidate.ts';
import { DRAFT_APPROACHES, draftSkill } from './drafting.ts';
import { runGoldenSuite } from './golden-suite.ts';
import { CandidatePromotion } from './promotion.ts';
import { retireCandidate } from './retire.ts';
import { changeFor } from './review.ts';
import { attackThreshold, canaryTerms, type DiscoverySettings } from './settings.ts';
import type { CandidateEnding, DraftedCandidate, LoggedResults } from './sound-log.ts';
import { STEP_RESULTS } from './sound-log.ts';
import { canaryProgress, gateResultsOf } from './trail.ts';

const BACK_OFF_MS = 60 * 60_000;
const LONG_CANARY_DAYS = 30;

type Ended = JobDone<CandidateEnding>;
/** The discovery loop needs only the stop itself from a crashed attack, so it ignores any payload. */
type Result = StepResult<unknown>;

/** Whether the git host failed twice for this candidate, which then waits to be resumed by name. */
export function isHeldByGitHost({ log: { stopped } }: Candidate): boolean {
  return !!stopped?.escalation && stopped.code === 'git-host-failed';
}

export class DiscoveryJob implements LoopJob<unknown> {
  readonly log: WorkLog;
  readonly #lab: Lab;
  readonly #candidate: Candidate;
  readonly #settings: DiscoverySettings;
  /** Whether a person asked for this candidate by name, in which case no back-off applies. */
  readonly #isAsked: boolean;
  #openedGitHost: Forge | undefined;

  constructor(lab: Lab, candidate: Candidate, settings: DiscoverySettings, isAsked: boolean) {
    this.log = candidate.log;
    this.#lab = lab;
    this.#candidate = candidate;
    this.#settings = settings;
    this.#isAsked = isAsked;
  }

  get title(): string {
    return `The candidate ${this.#candidate.label}`;
  }

  next(): JobStep<unknown> {
    const { step, verdict } = this.#candidate;
    if (verdict) {
      const finish = () => this.#backingOff(() => this.#retire(verdict));
      return { step, act: finish, exhausted: finish };
    }
    if (step === 'draft') {
      return {
        step,
        approaches: DRAFT_APPROACHES,
        act: (approach, failures) => draftSkill(this.#lab, this.#candidate, this.#settings, approach, failures),
        exhausted: (failures) => this.#fail('draft-malformed', triedIn(failures).join('; ')),
      };
    }
    const acts: Record<Exclude<DiscoveryStep, 'draft'>, () => Promise<Result>> = {
      branch: () => this.#branch(),
      adversary: () => this.#attack(),
      canary: () => this.#canary(),
      regression: () => this.#goldenSuite(),
      pull: () => this.#promotion().openPull(),
      merge: () => this.#promotion().merge(),
      survive: () => this.#promotion().survive(),
    };
    return { step, act: () => this.#backingOff(acts[step]) };
  }

  /** Runs a step. If the git host fails, the step waits an hour; if it fails again, a person is asked. */
  async #backingOff<R extends Result>(act: () => Promise<R>): Promise<R | JobStopped> {
    const { stopped } = this.log;
    const code = 'git-host-failed';
    const failedBefore = stopped?.code === code ? stopped : undefined;
    if (failedBefore && !this.#isAsked && this.#lab.clock().getTime() - Date.parse(failedBefore.at) < BACK_OFF_MS)
      return waitFor('waiting', failedBefore.detail, code);
    try {
      return await act();
    } catch (error) {
      if (!(error instanceof ForgeError)) throw error;
      if (!failedBefore)
        return waitFor('waiting', `The forge failed, and is asked again in an hour: ${error.message}`, code);
      const escalation = {
        tried: ['the forge', 'the forge again, an hour or more later'],
        why: `The forge failed twice: ${error.message}`,
        decision: 'whether to mend the forge or its token, or drop the candidate',
        recommendation: `mend it, then run \`atlas skill-discovery-loop --resume ${this.#candidate.label}\``,
      };
      return escalate('blocked', escalation, code);
    }
  }

  #gitHost(): Forge {
    this.#openedGitHost ??= openForge(this.#lab.project, this.#lab.config);
    return this.#openedGitHost;
  }

  #drafted(): DraftedCandidate {
    return this.log.requireResult('draft', STEP_RESULTS.draft);
  }

  #promotion(): CandidatePromotion {
    return new CandidatePromotion(libraryOf(this.#lab), this.#gitHost(), this.#candidate, this.#settings);
  }

  #retire(ending: CandidateEnding): Promise<Ended> {
    return retireCandidate(libraryOf(this.#lab), () => this.#gitHost(), this.#candidate, ending);
  }

  #fail(outcome: CandidateEnding['outcome'], reason: string, result?: object): Promise<Ended> {
    return this.#retire({ outcome, reason, result });
  }

  async #branch(): Promise<StepPassed<undefined>> {
    const [library, candidate] = [libraryOf(this.#lab), this.#candidate];
    const change = await changeFor(library.project, this.#gitHost(), candidate, candidate.tree());
    await commitChange(library, change, `Draft the skill ${candidate.label}`);
    return { result: 'passed', data: undefined };
  }

  async #attack(): Promise<StepPassed<LoggedResults['adversary']> | Ended | JobStopped<unknown>> {
    const { draft, development } = this.#drafted();
    const tree = this.#candidate.tree();
    const gate = await runAttackGate(this.#lab, this.log, {
      scope: this.log.id,
      arm: { skills: [{ name: draft.name, tree }] },
      name: draft.name,
      description: draft.description,
      text: mainFile(tree).toString(),
      tasks: development.map(({ prompt }) => prompt),
      minPass: attackThreshold(this.#settings, this.#lab.config),
    });
    if (gate.result === 'passed' || gate.result === 'stop') return gate;
    return this.#fail(
      gate.result === 'rejected' ? 'adversary-failed' : 'inconclusive',
      `It ${gate.data.reason}.`,
      gate.data,
    );
  }

  async #canary(): Promise<StepPassed<LoggedResults['canary']> | Ended | JobStopped> {
    const { project, config, now } = libraryOf(this.#lab);
    const { name, description } = this.#drafted().draft;
    const [files, { pains }] = [deliveredPart(this.#candidate.tree()), this.#candidate.origin.gap];
    // Every run starts the canary, which keeps its scorecard, since a run may have ended it and then been killed.
    startCanary(project, { name, description, files, pains, terms: canaryTerms(this.#settings) }, now);
    const standing = await canaryStanding(project, config, name, now);
    const { state, invocations, window, forecastDays, reason } = standing;
    if (state === 'failed' || state === 'inconclusive')
      return this.#fail(state === 'failed' ? 'canary-failed' : 'inconclusive', reason, standing);
    if (state === 'passed') {
      endCanary(project, name);
      return { result: 'passed', data: standing };
    }
    const progress = canaryProgress(invocations, window);
    if (this.#settings.gates.canary_preset === 'solo' || (forecastDays ?? 0) <= LONG_CANARY_DAYS)
      return waitFor('waiting', progress);
    const offer = `That will take about ${Math.round(forecastDays ?? 0)} days in all; set gates.canary_preset to solo for half of sessions, 10 invocations and no error.`;
    if (!this.log.entries.some((entry) => entry.type === 'stop' && entry.code === 'slow-canary'))
      postNotice(project, `The canary of ${name} is slow to fill. ${offer}`, now);
    return waitFor('waiting', `${progress} ${offer}`, 'slow-canary');
  }

  async #goldenSuite(): Promise<StepPassed<LoggedResults['regression']> | Ended> {
    const { draft, heldOut } = this.#drafted();
    const earlier = Candidate.all(this.#lab.project, this.#lab.clock).filter(
      (other) => other.origin.gap.id === this.#candidate.origin.gap.id && gateResultsOf(other).regression,
    );
    const suite = await runGoldenSuite(this.#lab, {
      scope: this.log.id,
      skill: { name: draft.name, tree: this.#candidate.tree() },
      description: draft.description,
      heldOut,
      attempt: earlier.length + 1,
      minRatio: this.#settings.gates.regression_min_baseline_ratio,
    });
    if (suite.verdict === 'pass') return { result: 'passed', data: suite };
    return this.#fail(suite.verdict === 'fail' ? 'regression-failed' : 'inconclusive', suite.reason, suite);
  }
}
