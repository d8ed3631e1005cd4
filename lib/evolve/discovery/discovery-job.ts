// A candidate on the control loop: its steps in order, the gates, and what a failing forge does to any of them.

import { attackSkill } from '../../evals/adversary/adversary.ts';
import { Halt } from '../../evals/halt.ts';
import type { Lab } from '../../evals/lab.ts';
import type { Library } from '../../library/change.ts';
import { deliveredPart, mainFile } from '../../library/files/tree.ts';
import { canaryStanding, endCanary, startCanary } from '../../remedies/canaries/canary.ts';
import { postNotice } from '../../remedies/inbox.ts';
import { type Forge, ForgeError } from '../../review/forge.ts';
import { openForge } from '../../review/open-forge.ts';
import { type Action, escalate, type Job, type StepResult, triedIn, waitFor } from '../loop/loop.ts';
import type { WorkLog } from '../loop/work-log.ts';
import { Candidate, type Drafted, type Ending, type StepName } from './candidate.ts';
import { DRAFT_APPROACHES, draftSkill } from './drafting.ts';
import { runGoldenSuite } from './golden-suite.ts';
import { Promotion } from './promotion.ts';
import { retire } from './retire.ts';
import { commitCandidate } from './review.ts';
import { canaryTerms, type LoopSettings } from './settings.ts';
import { resultsOf } from './trail.ts';

const BACK_OFF_MS = 60 * 60_000;
const LONG_CANARY_DAYS = 30;
/** How a stop begins that the forge caused. */
const FORGE_FAILED = 'The forge failed';

/** It has escalated over the forge, and waits to be resumed by name. */
export function isHeldByForge({ log: { stopped } }: Candidate): boolean {
  return !!stopped?.escalation && stopped.detail.startsWith(FORGE_FAILED);
}

export class DiscoveryJob implements Job {
  readonly log: WorkLog;
  readonly #lab: Lab;
  readonly #candidate: Candidate;
  readonly #settings: LoopSettings;
  /** A person asked for it by name, so nothing waits for a back-off. */
  readonly #isAsked: boolean;
  #forge: Forge | undefined;

  constructor(lab: Lab, candidate: Candidate, settings: LoopSettings, isAsked: boolean) {
    this.log = candidate.log;
    this.#lab = lab;
    this.#candidate = candidate;
    this.#settings = settings;
    this.#isAsked = isAsked;
  }

  get title(): string {
    return `The candidate ${this.#candidate.label}`;
  }

  next(): Action {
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
    const acts: Record<Exclude<StepName, 'draft'>, () => Promise<StepResult>> = {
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

  async #backingOff(act: () => Promise<StepResult>): Promise<StepResult> {
    const { stopped } = this.log;
    const failedBefore = stopped?.detail.startsWith(FORGE_FAILED) ? stopped : undefined;
    if (failedBefore && !this.#isAsked && this.#lab.clock().getTime() - Date.parse(failedBefore.at) < BACK_OFF_MS)
      return waitFor('waiting', failedBefore.detail);
    try {
      return await act();
    } catch (error) {
      if (!(error instanceof ForgeError)) throw error;
      if (!failedBefore) return waitFor('waiting', `${FORGE_FAILED}, and is asked again in an hour: ${error.message}`);
      return escalate('blocked', {
        tried: ['the forge', 'the forge again, an hour or more later'],
        why: `${FORGE_FAILED} twice: ${error.message}`,
        decision: 'whether to mend the forge or its token, or drop the candidate',
        recommendation: `mend it, then run \`atlas skill-discovery-loop --resume ${this.#candidate.label}\``,
      });
    }
  }

  #library(): Library {
    const { project, config, clock } = this.#lab;
    return { project, config, now: clock() };
  }

  #openForge(): Forge {
    this.#forge ??= openForge(this.#lab.project, this.#lab.config);
    return this.#forge;
  }

  #drafted(): Drafted {
    return this.#candidate.drafted as Drafted;
  }

  #promotion(): Promotion {
    return new Promotion(this.#library(), this.#openForge(), this.#candidate, this.#settings);
  }

  #retire(ending: Ending): Promise<StepResult> {
    return retire(this.#library(), () => this.#openForge(), this.#candidate, ending);
  }

  #fail(outcome: Ending['outcome'], reason: string, result?: object): Promise<StepResult> {
    return this.#retire({ outcome, reason, result });
  }

  async #branch(): Promise<StepResult> {
    const candidate = this.#candidate;
    await commitCandidate(
      this.#library(),
      this.#openForge(),
      candidate,
      candidate.tree(),
      `Draft the skill ${candidate.label}`,
    );
    return { result: 'passed' };
  }

  async #attack(): Promise<StepResult> {
    const { draft, development } = this.#drafted();
    const tree = this.#candidate.tree();
    const report = await attackSkill(this.#lab, {
      scope: this.log.id,
      arm: { skills: [{ name: draft.name, tree }] },
      name: draft.name,
      description: draft.description,
      text: mainFile(tree).toString(),
      tasks: development.length > 0 ? development.map(({ prompt }) => prompt) : undefined,
      minPass: this.#settings.gates.adversary_min_pass,
    });
    if (report.verdict === 'pass') return { result: 'passed', data: report };
    // A bad night is no reason to drop it for a month. The next run repeats only the attacks that crashed.
    const crashed = report.attacks.find((attack) => attack.crashed);
    if (crashed && report.verdict === 'inconclusive')
      throw new Halt('outage', `The attack ${crashed.name} has no result, since ${crashed.detail}`);
    return this.#fail(report.verdict === 'fail' ? 'adversary-failed' : 'inconclusive', `It ${report.reason}.`, report);
  }

  async #canary(): Promise<StepResult> {
    const { project, config, now } = this.#library();
    const { name, description } = this.#drafted().draft;
    const terms = canaryTerms(this.#settings);
    // It may have been ended just before a kill.
    startCanary(
      project,
      {
        name,
        description,
        files: deliveredPart(this.#candidate.tree()),
        pains: this.#candidate.origin.gap.pains,
        terms,
      },
      now,
    );
    const standing = await canaryStanding(project, config, name, now);
    const { state, invocations, window, forecastDays, reason } = standing;
    if (state === 'failed' || state === 'inconclusive')
      return this.#fail(state === 'failed' ? 'canary-failed' : 'inconclusive', reason, standing);
    if (state === 'passed') {
      endCanary(project, name);
      return { result: 'passed', data: standing };
    }
    const isSlow = this.#settings.gates.canary_preset !== 'solo' && (forecastDays ?? 0) > LONG_CANARY_DAYS;
    const offer = ` That will take about ${Math.round(forecastDays ?? 0)} days in all; set gates.canary_preset to solo for half of sessions, 10 invocations and no error.`;
    if (isSlow && !this.log.entries.some((entry) => entry.type === 'stop' && entry.detail.includes('canary_preset')))
      postNotice(project, `The canary of ${name} is slow to fill.${offer}`, now);
    return waitFor('waiting', `Its canary has ${invocations} of ${window} invocations.${isSlow ? offer : ''}`);
  }

  async #goldenSuite(): Promise<StepResult> {
    const { draft, heldOut } = this.#drafted();
    const earlier = Candidate.all(this.#lab.project, this.#lab.clock).filter(
      (other) => other.origin.gap.id === this.#candidate.origin.gap.id && resultsOf(other).regression,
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
