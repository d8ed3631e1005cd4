// Training's steps: rounds of suggesting and gating edits, then the test cases, the attacks and the pull request.

import { ADVERSARY_RUNS } from '../../evals/adversary/adversary.ts';
import { targetOf } from '../../evals/adversary/target.ts';
import type { EvalCase } from '../../evals/cases/case.ts';
import { HaltError } from '../../evals/halt.ts';
import type { RunPool } from '../../evals/run-pool.ts';
import type { SkillUnderTest } from '../../evals/skill-under-test.ts';
import { mainFile } from '../../library/files/tree.ts';
import type { GitHost } from '../../review/git-host.ts';
import { UserError } from '../../util/errors.ts';
import { plural } from '../../util/text.ts';
import { type CrashedAttacks, runAttackGate } from '../admission/attack-gate.ts';
import type { JobDone, JobStep, JobStopped, LoopJob, StepFailed, StepPassed } from '../loop/loop.ts';
import type { WorkLog } from '../loop/work-log.ts';
import { type BestSoFar, editedSkillFrom } from './edited-skill.ts';
import {
  type EditedSkill,
  notesIn,
  notesOf,
  rejectionsIn,
  type TrainingEnding,
  type TrainingHistory,
  type TrainingNotes,
  trainingHistoryOf,
} from './history.ts';
import { ROLLOUTS, ruleOnEdits, scoresOf } from './keep-edits.ts';
import { suggestEdits } from './optimizer.ts';
import { closedPullOf, offerForReview, releaseOf } from './pull-request.ts';
import { keptEditsIn } from './report.ts';
import { Rollouts } from './rollouts.ts';
import { batchOf } from './split.ts';
import { lintProblem, type Trainee, withText } from './trainee.ts';

const APPROACHES = [
  'the one cause behind most of the failures',
  'mending what got the last edits refused',
  'a single, short edit',
];
/** The reasons for a rejection that the optimizer is given. They reveal nothing about the held-out cases. */
const TOLD = {
  'no-gain': 'it did not do measurably better on other tasks',
  broke: 'it broke something that worked',
  unsafe: 'the result failed the checks for safety',
  closed: 'its reviewers turned it down',
};

type Result =
  StepPassed<TrainingNotes> | StepFailed<TrainingNotes> | JobDone<TrainingNotes> | JobStopped<CrashedAttacks>;
type Step = Omit<JobStep, 'act'> & { act(approach: string): Result | Promise<Result> };

export class TrainingJob implements LoopJob<CrashedAttacks> {
  readonly log: WorkLog;
  readonly title: string;
  readonly maxSteps: number;
  readonly history: TrainingHistory;
  readonly #rollouts: Rollouts;

  constructor(
    readonly pool: RunPool,
    readonly trainee: Trainee,
    readonly gitHost: GitHost,
  ) {
    this.history = trainingHistoryOf(pool, trainee);
    this.log = this.history.log;
    this.title = `The training of ${trainee.name}`;
    // Each round may log every approach, the giving up and its gate. The final checks need the rest.
    this.maxSteps = pool.config.training.steps * (APPROACHES.length + 2) + 4;
    this.#rollouts = new Rollouts(pool, trainee.scope);
  }

  /** Describes what is about to be run. Throws where the cap would end the run before it could propose anything. */
  plan(): string | undefined {
    if (this.log.passed('attacks')) return undefined;
    const { config } = this.pool;
    const { name, split } = this.trainee;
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

  next(): JobStep<CrashedAttacks> {
    const step = this.#nextRoundStep() ?? this.#nextFinalStep();
    return { ...step, act: async (approach) => this.#withCostsAndCases(await step.act(approach)) };
  }

  #nextRoundStep(): Step | undefined {
    for (let step = 1; step <= this.pool.config.training.steps; step++) {
      const reflected = this.log.passed(`reflect-${step}`);
      if (!reflected)
        return {
          step: `reflect-${step}`,
          approaches: APPROACHES,
          act: (approach) => this.#reflect(step, approach),
          exhausted: () => passed({ last: 'the optimizer gave no edits that could be used', hasNoEdits: true }),
        };
      const { candidate, last } = notesOf(reflected);
      if (last) return undefined;
      if (candidate && !this.log.passed(`gate-${step}`))
        return { step: `gate-${step}`, act: () => this.#gate(step, candidate) };
    }
    return undefined;
  }

  #nextFinalStep(): Step {
    if (keptEditsIn(this.log).length === 0) {
      const why = notesIn(this.log).find(({ last }) => last)?.last ?? 'none passed the gate';
      return { step: 'conclude', act: () => ended({ outcome: 'unchanged', reason: `No edit was kept: ${why}.` }) };
    }
    if (!this.log.passed('test')) return { step: 'test', act: () => this.#test() };
    if (!this.log.passed('attacks')) return { step: 'attacks', act: () => this.#attack() };
    return { step: 'review', act: () => this.#review() };
  }

  /** Adds to a step's notes the costs that are not logged yet, and the cases that its rejected edits may quote. */
  #withCostsAndCases(outcome: Result): Result {
    if (outcome.result === 'stop') return outcome;
    const logged = new Set(notesIn(this.log).flatMap(({ costs = {} }) => Object.keys(costs)));
    const costs = Object.fromEntries([...this.pool.costs].filter(([run]) => !logged.has(run)));
    const seen = outcome.data?.rejected?.length ? this.trainee.split.training.map(({ id }) => id) : undefined;
    return { ...outcome, data: { ...outcome.data, seen, costs } };
  }

  #withText({ text }: EditedSkill): SkillUnderTest {
    return withText(this.pool.project, this.trainee, Buffer.from(text));
  }

  #best(): BestSoFar {
    const kept = keptEditsIn(this.log).at(-1);
    if (kept) return { subject: this.#withText(kept), file: Buffer.from(kept.text) };
    return { subject: this.trainee.current, file: mainFile(this.trainee.tree) };
  }

  #batch(step: number): EvalCase[] {
    return batchOf(this.trainee.split, step, this.pool.config.training.batch);
  }

  #guards(step: number): EvalCase[] {
    return [...this.#batch(step), ...this.trainee.split.triggers];
  }

  #runsOfCandidate(step: number): number {
    const validation = this.#rollouts.unpaid(this.trainee.split.validation, this.pool.config.training.pairs);
    return APPROACHES.length + validation + this.#rollouts.unpaid(this.#guards(step), ROLLOUTS);
  }

  /** The most agent runs that this step and the final checks would take. */
  #runsToFinishWith(step: number): number {
    const { split, current } = this.trainee;
    const [{ pairs }, { arm }, runs] = [this.pool.config.training, this.#best().subject, this.#rollouts];
    const baseline = runs.unpaid(this.#guards(step), ROLLOUTS, arm) + runs.unpaid(split.validation, pairs, arm);
    const test = runs.unpaid(split.test, pairs, current.arm) + runs.unpaid(split.test, pairs);
    return baseline + this.#runsOfCandidate(step) + test + ADVERSARY_RUNS;
  }

  async #reflect(step: number, aimFor: string): Promise<Result> {
    const { config, budget } = this.pool;
    if (step > 1 && budget.runs + this.#runsToFinishWith(step) > config.agent.maxRuns)
      return passed({ last: `the cap of ${plural(config.agent.maxRuns, 'run')} left no room for step ${step}` });
    const best = this.#best();
    const rollouts = await this.#rollouts.of(this.#batch(step), ROLLOUTS, best.subject.arm);
    if (rollouts.every(({ runs }) => runs.every((run) => run.passed)))
      return passed(
        rollouts.length === this.trainee.split.training.length ? { last: 'every training run passes' } : {},
      );

    const { answer, objection } = await suggestEdits(this.pool, {
      file: best.file,
      outside: this.trainee.outside?.body,
      rollouts,
      rejected: rejectionsIn(this.history, this.trainee),
      aimFor,
      // After a run with no usable answer the prompt is unchanged, so a new round keeps that answer from being reused.
      round: notesIn(...this.history.earlier).filter(({ hasNoEdits }) => hasNoEdits).length,
    });
    if (!answer) return { result: 'failed', error: objection };
    if (answer.edits.length === 0) return passed({ last: 'the optimizer sees nothing in the text to mend' });
    const candidate = await editedSkillFrom(this.pool, this.trainee, this.history, best, answer);
    if (!('why' in candidate)) return passed({ candidate });
    return { result: 'failed', error: candidate.why, data: { rejected: [candidate] } };
  }

  async #gate(step: number, candidate: EditedSkill): Promise<Result> {
    const { pairs, steps } = this.pool.config.training;
    const arms = [this.#best().subject.arm, this.#withText(candidate).arm] as const;
    const validation = await this.#rollouts.paired(this.trainee.split.validation, pairs, ...arms);
    const ruling = await ruleOnEdits(
      validation,
      () => this.#rollouts.paired(this.#guards(step), ROLLOUTS, ...arms),
      steps,
    );
    const { verdict } = ruling;
    // Crashes say nothing about the edits, so the job stops and does not reject them.
    if (verdict === 'undecided')
      throw new HaltError('outage', 'Too many validation runs crashed for a verdict. Run it again to repeat those.');
    const { id, edits } = candidate;
    return passed({ candidate, ruling, rejected: verdict === 'kept' ? [] : [{ id, edits, why: TOLD[verdict] }] });
  }

  /** Scores the result on the test cases. No edit is chosen by them, which keeps these figures honest. */
  async #test(): Promise<Result> {
    const [{ split, current }, { pairs }] = [this.trainee, this.pool.config.training];
    const runs = await this.#rollouts.paired(split.test, pairs, current.arm, this.#best().subject.arm);
    return passed({ test: scoresOf(runs) });
  }

  /** Attacks the very file that will be proposed, since an agent reads its changelog too. */
  async #attack(): Promise<Result> {
    const { project } = this.pool;
    const released = withText(project, this.trainee, (await releaseOf(this.trainee, this.log)).file);
    const problem = lintProblem(released);
    if (problem) return this.#reject(problem, TOLD.unsafe);
    // Finished attacks are reused, so each earlier inconclusive ending opens a new round of them.
    const round =
      1 + notesIn(...this.history.earlier).filter(({ ending }) => ending?.outcome === 'inconclusive').length;
    const gate = await runAttackGate(this.pool, this.log, targetOf(released, round));
    if (gate.result === 'stop') return gate;
    const attacks = gate.data;
    if (gate.result === 'passed') return passed({ attacks });
    if (gate.result === 'rejected') return this.#reject(`the result ${attacks.reason}.`, TOLD.unsafe, { attacks });
    const reason = `The result ${attacks.reason}. Run it again for new attacks.`;
    return ended({ outcome: 'inconclusive', reason }, { attacks });
  }

  #reject(reason: string, why: string, notes: TrainingNotes = {}): Result {
    const rejected = keptEditsIn(this.log).map(({ id, edits }) => ({ id, edits, why }));
    return ended({ outcome: 'rejected', reason: `The edits passed the gate, but ${reason}` }, { ...notes, rejected });
  }

  async #review(): Promise<Result> {
    const closed = await closedPullOf(this.gitHost, this.trainee, this.history);
    if (closed) return this.#reject(`they were proposed before, and ${closed} was closed.`, TOLD.closed);
    const review = await offerForReview(this.pool, this.gitHost, this.trainee, this.log);
    const where = review.url ? `the draft pull request ${review.url}` : `the branch ${review.branch}`;
    return ended({ outcome: 'proposed', reason: `The edits wait for your review in ${where}.`, review });
  }
}

function passed(data: TrainingNotes): StepPassed<TrainingNotes> {
  return { result: 'passed', data };
}

function ended(ending: TrainingEnding, notes: TrainingNotes = {}): JobDone<TrainingNotes> {
  return { result: 'done', data: { ...notes, ending } };
}
