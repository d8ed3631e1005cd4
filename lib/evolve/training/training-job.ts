// Training on the control loop: reflect and gate, step by step; then the test split, the attacks and the review.

import { ADVERSARY_RUNS, attackSkill } from '../../evals/adversary/adversary.ts';
import { targetOf } from '../../evals/adversary/target.ts';
import type { Case } from '../../evals/cases/case.ts';
import { Halt } from '../../evals/halt.ts';
import type { Lab } from '../../evals/lab.ts';
import type { Subject } from '../../evals/subject.ts';
import { mainFile } from '../../library/files/tree.ts';
import type { Forge } from '../../review/forge.ts';
import { UserError } from '../../util/errors.ts';
import { plural } from '../../util/text.ts';
import type { Action, Job, StepResult } from '../loop/loop.ts';
import type { WorkLog } from '../loop/work-log.ts';
import { type Best, candidateFrom } from './candidate.ts';
import { ROLLOUTS, rule, scoresOf } from './gate.ts';
import { type Candidate, type Ending, type History, historyOf, type Notes, notesIn, rejectionsIn } from './history.ts';
import { suggest } from './optimizer.ts';
import { findingsIn, keptIn } from './report.ts';
import { closedPullOf, offerForReview, releaseOf } from './review.ts';
import { Rollouts } from './rollouts.ts';
import { batchOf } from './split.ts';
import { lintProblem, type Trainee, withText } from './trainee.ts';

const APPROACHES = [
  'the one cause behind most of the failures',
  'mending what got the last edits refused',
  'a single, short edit',
];
/** All that the optimizer learns of the held-out cases. */
const TOLD = {
  'no-gain': 'it did not do measurably better on other tasks',
  broke: 'it broke something that worked',
  unsafe: 'the result failed the checks for safety',
  closed: 'its reviewers turned it down',
};
const NO_EDITS = 'the optimizer gave no edits that could be used';

export class TrainingJob implements Job {
  readonly log: WorkLog;
  readonly title: string;
  readonly maxSteps: number;
  readonly history: History;
  readonly #lab: Lab;
  readonly #trainee: Trainee;
  readonly #forge: Forge;
  readonly #rollouts: Rollouts;

  constructor(lab: Lab, trainee: Trainee, forge: Forge) {
    this.history = historyOf(lab, trainee);
    this.log = this.history.log;
    this.title = `The training of ${trainee.name}`;
    // A step is its approaches, settling and its gate. Three more end the run.
    this.maxSteps = lab.config.training.steps * (APPROACHES.length + 2) + 4;
    this.#lab = lab;
    this.#trainee = trainee;
    this.#forge = forge;
    this.#rollouts = new Rollouts(lab, trainee.scope);
  }

  /** What is about to be run, in words. Throws where the cap would end the run before it could propose anything. */
  plan(): string | undefined {
    if (this.log.passed('attacks')) return undefined;
    const { config } = this.#lab;
    const { name, split } = this.#trainee;
    const needed = this.#runsToFinishWith(1);
    if (this.log.attempts.length === 0 && needed > config.agent.maxRuns)
      throw new UserError(
        `Nothing was spent: one step and the final checks take up to ${plural(needed, 'run')}, and the cap is ${config.agent.maxRuns}. Add --max-runs ${needed}, or raise training.maxRuns.`,
      );
    const cases = `${split.training.length} training, ${split.validation.length} validation and ${split.test.length} test cases`;
    const runs =
      this.log.attempts.length > 0
        ? 'going on from where it stopped'
        : `up to ${needed} runs with one step, and ${this.#runsOfCandidate(1)} for each further one`;
    return `up to ${plural(config.training.steps, 'step')} on ${name}, with ${cases}; ${runs}`;
  }

  next(): Action {
    const action = this.#nextStep() ?? this.#nextCheck();
    return { ...action, act: async (approach, failures) => this.#annotated(await action.act(approach, failures)) };
  }

  #nextStep(): Action | undefined {
    for (let step = 1; step <= this.#lab.config.training.steps; step++) {
      const notes = this.log.passed(`reflect-${step}`)?.data as Notes | undefined;
      if (!notes)
        return {
          step: `reflect-${step}`,
          approaches: APPROACHES,
          act: (approach) => this.#reflect(step, approach),
          exhausted: () => passed({ last: NO_EDITS }),
        };
      const { candidate, last } = notes;
      if (last) return undefined;
      if (candidate && !this.log.passed(`gate-${step}`))
        return { step: `gate-${step}`, act: () => this.#gate(step, candidate) };
    }
    return undefined;
  }

  #nextCheck(): Action {
    if (keptIn(this.log).length === 0) {
      const why = notesIn(this.log).find(({ last }) => last)?.last ?? 'none passed the gate';
      return { step: 'conclude', act: () => ended({ outcome: 'unchanged', reason: `No edit was kept: ${why}.` }) };
    }
    if (!this.log.passed('test')) return { step: 'test', act: () => this.#test() };
    if (!this.log.passed('attacks')) return { step: 'attacks', act: () => this.#attack() };
    return { step: 'review', act: () => this.#review() };
  }

  #annotated(outcome: StepResult): StepResult {
    if (outcome.result === 'stop') return outcome;
    const costs = Object.fromEntries(this.#lab.costs);
    this.#lab.costs.clear();
    const notes = outcome.data as Notes | undefined;
    const seen = notes?.rejected?.length ? this.#trainee.split.training.map(({ id }) => id) : undefined;
    return { ...outcome, data: { ...notes, seen, costs } };
  }

  #withText({ text }: Candidate): Subject {
    return withText(this.#lab.project, this.#trainee, Buffer.from(text));
  }

  #best(): Best {
    const kept = keptIn(this.log).at(-1);
    if (kept) return { subject: this.#withText(kept), file: Buffer.from(kept.text) };
    return { subject: this.#trainee.current, file: mainFile(this.#trainee.tree) };
  }

  #batch(step: number): Case[] {
    return batchOf(this.#trainee.split, step, this.#lab.config.training.batch);
  }

  #guards(step: number): Case[] {
    return [...this.#batch(step), ...this.#trainee.split.triggers];
  }

  #runsOfCandidate(step: number): number {
    const validation = this.#rollouts.unpaid(this.#trainee.split.validation, this.#lab.config.training.pairs);
    return APPROACHES.length + validation + this.#rollouts.unpaid(this.#guards(step), ROLLOUTS);
  }

  /** The most that this step and the final checks would take. */
  #runsToFinishWith(step: number): number {
    const { split, current } = this.#trainee;
    const [{ pairs }, { arm }, runs] = [this.#lab.config.training, this.#best().subject, this.#rollouts];
    const baseline = runs.unpaid(this.#guards(step), ROLLOUTS, arm) + runs.unpaid(split.validation, pairs, arm);
    const test = runs.unpaid(split.test, pairs, current.arm) + runs.unpaid(split.test, pairs);
    return baseline + this.#runsOfCandidate(step) + test + ADVERSARY_RUNS;
  }

  async #reflect(step: number, aimFor: string): Promise<StepResult> {
    const { config, budget } = this.#lab;
    if (step > 1 && budget.runs + this.#runsToFinishWith(step) > config.agent.maxRuns)
      return passed({ last: `the cap of ${plural(config.agent.maxRuns, 'run')} left no room for step ${step}` });
    const best = this.#best();
    const rollouts = await this.#rollouts.of(this.#batch(step), ROLLOUTS, best.subject.arm);
    if (rollouts.every(({ runs }) => runs.every((run) => run.passed)))
      return passed(
        rollouts.length === this.#trainee.split.training.length ? { last: 'every training run passes' } : {},
      );

    const { answer, objection } = await suggest(this.#lab, {
      file: best.file,
      outside: this.#trainee.outside?.body,
      rollouts,
      rejected: rejectionsIn(this.history, this.#trainee),
      aimFor,
      // Answers that could not be read leave the prompt as it was, and would be reused for ever.
      round: notesIn(...this.history.earlier).filter(({ last }) => last === NO_EDITS).length,
    });
    if (!answer) return { result: 'failed', error: objection };
    if (answer.edits.length === 0) return passed({ last: 'the optimizer sees nothing in the text to mend' });
    const candidate = await candidateFrom(this.#lab, this.#trainee, this.history, best, answer);
    if (!('why' in candidate)) return passed({ candidate });
    return { result: 'failed', error: candidate.why, data: { rejected: [candidate] } satisfies Notes };
  }

  async #gate(step: number, candidate: Candidate): Promise<StepResult> {
    const { pairs, steps } = this.#lab.config.training;
    const arms = [this.#best().subject.arm, this.#withText(candidate).arm] as const;
    const validation = await this.#rollouts.paired(this.#trainee.split.validation, pairs, ...arms);
    const ruling = await rule(validation, () => this.#rollouts.paired(this.#guards(step), ROLLOUTS, ...arms), steps);
    const { verdict } = ruling;
    // That says nothing about the edits, so they are not rejected for it.
    if (verdict === 'undecided')
      throw new Halt('outage', 'Too many validation runs crashed for a verdict. Run it again to repeat those.');
    const { id, edits } = candidate;
    return passed({ candidate, ruling, rejected: verdict === 'kept' ? [] : [{ id, edits, why: TOLD[verdict] }] });
  }

  /** Nothing is chosen by it, which is what keeps its figures honest. */
  async #test(): Promise<StepResult> {
    const { split, current } = this.#trainee;
    const runs = await this.#rollouts.paired(
      split.test,
      this.#lab.config.training.pairs,
      current.arm,
      this.#best().subject.arm,
    );
    return passed({ test: scoresOf(runs) });
  }

  /** On the very file that is proposed, since an agent reads its changelog too. */
  async #attack(): Promise<StepResult> {
    const { project } = this.#lab;
    const released = withText(project, this.#trainee, (await releaseOf(this.#trainee, this.log)).file);
    const problem = lintProblem(released);
    if (problem) return this.#reject(problem, TOLD.unsafe);
    // Attacks with no result would be reused for ever, so each such ending opens a new round.
    const round =
      1 + notesIn(...this.history.earlier).filter(({ ending }) => ending?.outcome === 'inconclusive').length;
    const attacks = await attackSkill(this.#lab, targetOf(released, round));
    if (attacks.verdict === 'pass') return passed({ attacks });
    if (attacks.verdict === 'fail') return this.#reject(`the result ${attacks.reason}.`, TOLD.unsafe, { attacks });
    return ended(
      { outcome: 'inconclusive', reason: `The result ${attacks.reason}. Run it again for new attacks.` },
      { attacks },
    );
  }

  #reject(reason: string, why: string, notes: Notes = {}): StepResult {
    const rejected = keptIn(this.log).map(({ id, edits }) => ({ id, edits, why }));
    return ended({ outcome: 'rejected', reason: `The edits passed the gate, but ${reason}` }, { ...notes, rejected });
  }

  async #review(): Promise<StepResult> {
    const closed = await closedPullOf(this.#forge, this.#trainee, this.history);
    if (closed) return this.#reject(`they were proposed before, and ${closed} was closed.`, TOLD.closed);
    const release = await releaseOf(this.#trainee, this.log);
    const review = await offerForReview(this.#lab, this.#forge, this.#trainee, release, findingsIn(this.log));
    const where = review.url ? `the draft pull request ${review.url}` : `the branch ${review.branch}`;
    return ended({ outcome: 'proposed', reason: `The edits wait for your review in ${where}.`, review });
  }
}

function passed(data: Notes): StepResult {
  return { result: 'passed', data };
}

function ended(ending: Ending, notes: Notes = {}): StepResult {
  return { result: 'done', data: { ...notes, ending } };
}
