// A candidate on the control loop, from its draft to thirty days after its merge.
import { plural } from '../../base/text.ts';
import { type Forge, ForgeError, type Pull } from '../../forge/forge.ts';
import { openForge } from '../../forge/open-forge.ts';
import { deleteBranch, treeAt } from '../../forge/workbench.ts';
import { canaryStanding, endCanary, startCanary } from '../../heal/canary/canary.ts';
import { postNotice } from '../../heal/inbox.ts';
import { changeLibrary, type Library } from '../../library/change.ts';
import { readDecisions } from '../../library/decisions.ts';
import { contentId, deliveredPart, mainFile } from '../../library/files/tree.ts';
import { isLive, skillOfTree } from '../../library/skill.ts';
import { attackSkill } from '../../proving/adversary/adversary.ts';
import type { Lab } from '../../proving/lab.ts';
import { type Action, escalate, type Job, type StepResult, triedIn, waitFor } from '../loop/loop.ts';
import type { WorkLog } from '../loop/work-log.ts';
import { Candidate, type Drafted, type Ending, type Merged, type StepName, signOffsOf } from './candidate.ts';
import { DRAFT_APPROACHES, draftSkill } from './drafting.ts';
import { runGoldenSuite } from './golden-suite.ts';
import { retire } from './retire.ts';
import { commitCandidate, LABELS, promotedTree, pullText, signerOf, whyNoReviewer } from './review.ts';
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
    const { step } = this.#candidate;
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
      pull: () => this.#openPull(),
      merge: () => this.#merge(),
      survive: () => this.#survive(),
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

  #isAutonomous(): boolean {
    return signOffsOf(Candidate.all(this.#lab.project, this.#lab.clock)) >= this.#settings.hitl.required_signoffs;
  }

  async #fail(outcome: Ending['outcome'], reason: string, result?: object): Promise<StepResult> {
    const ending = { outcome, reason, result };
    await retire(this.#library(), () => this.#openForge(), this.#candidate, ending);
    return { result: 'done', data: ending };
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

  async #openPull(): Promise<StepResult> {
    const [candidate, forge, isAutonomous] = [this.#candidate, this.#openForge(), this.#isAutonomous()];
    const title = `Add the skill ${candidate.label}`;
    await commitCandidate(this.#library(), forge, candidate, await promotedTree(candidate), title);
    const labels = isAutonomous ? [] : [LABELS.required];
    return {
      result: 'passed',
      data: await forge.propose({ branch: candidate.branch, title, body: pullText(candidate, isAutonomous), labels }),
    };
  }

  async #merge(): Promise<StepResult> {
    const [candidate, forge, { project, now }] = [this.#candidate, this.#openForge(), this.#library()];
    const { label, branch } = candidate;
    const pull = await forge.find(branch);
    if (!pull || pull.state === 'closed') return this.#fail('closed', 'Its pull request was closed without a merge.');
    const by = (await signerOf(project, forge, this.#settings, candidate, pull)) ?? null;
    // By itself it merges only a pull request that asked for nobody, at the very commit that passed the gates.
    const opened = this.log.made<Pull>('pull');
    const mayMergeAlone = this.#isAutonomous() && pull.head === opened?.head;
    if (pull.state === 'open' && !by && !mayMergeAlone) return this.#awaitSignOff(pull);

    const commit = await forge.merge(pull);
    await forge.tag(`skill/${label}`, commit, `The skill ${label}`);
    deleteBranch(project, branch);
    await this.#logPromotion(
      by ? `signed off by ${by}` : mayMergeAlone ? 'merged by the loop itself' : 'merged by hand, with no sign-off',
    );
    if (!by && mayMergeAlone) {
      const undo = `\`atlas skill-discovery-loop --abandon ${label}\` rolls it back`;
      postNotice(
        project,
        `The discovery loop merged the skill ${label} by itself. It ${resultsOf(candidate).regression?.score}; ${undo}.`,
        now,
      );
    }
    return { result: 'passed', data: { commit, by } satisfies Merged };
  }

  async #awaitSignOff(pull: Pull): Promise<StepResult> {
    const { label } = this.#candidate;
    const { stale_days: days } = this.#settings.hitl;
    if (this.#candidate.daysSince('pull', this.#lab.clock()) >= days)
      return this.#fail('stale', `Nobody signed it off in ${plural(days, 'day')}.`);
    const obstacle = await whyNoReviewer(this.#openForge(), this.#settings);
    const atTerminal = `run \`atlas skill-discovery-loop --approve ${label}\` at a terminal`;
    return waitFor(
      'unsafe',
      `It waits for a sign-off: ${pull.url && !obstacle ? `review ${pull.url}` : atTerminal}${obstacle ? `, since ${obstacle}` : ''}.`,
    );
  }

  #logPromotion(how: string): Promise<unknown> {
    const { label, iteration } = this.#candidate;
    const reason = `Discovery ${iteration}: ${how}.`;
    return changeLibrary(this.#library(), async () => {
      if (readDecisions(this.#lab.project).some((made) => made.skill === label && made.reason === reason)) return [];
      const tree = await promotedTree(this.#candidate);
      const outcome = {
        to: skillOfTree(label, tree).status,
        content: contentId(tree),
        score: resultsOf(this.#candidate).regression?.score,
      };
      return [{ decision: { skill: label, action: 'promote', reason, ...outcome } }];
    });
  }

  async #survive(): Promise<StepResult> {
    const { project, now } = this.#library();
    const { label } = this.#candidate;
    const mergedAt = this.log.passed('merge')?.at ?? '';
    const isUndone = readDecisions(project).some(
      ({ skill, action, at }) => skill === label && at >= mergedAt && (action === 'rollback' || action === 'deprecate'),
    );
    const onBase = treeAt(project, await this.#openForge().base(), `${project.skillStore()}/${label}`);
    if (isUndone || !isLive(skillOfTree(label, onBase)))
      return this.#fail('rolled-back', 'It was taken out after its merge.');
    const { survival_days: days } = this.#settings.hitl;
    if (this.#candidate.daysSince('merge', now) < days)
      return waitFor('waiting', `It is merged, and has ${plural(days, 'day')} to survive.`);
    return {
      result: 'done',
      data: { outcome: 'survived', reason: `It went ${plural(days, 'day')} without a rollback.` } satisfies Ending,
    };
  }
}
