// A ticket on the control loop: cases, a failure first, a draft that passes them, a review, the attacks, the gate, the user's word.

import { ADVERSARY_RUNS, attackSkill } from '../../evals/adversary/adversary.ts';
import { readCases } from '../../evals/cases/case.ts';
import { compare, scoreText, TRIGGER_REPEATS, totalsOf } from '../../evals/evaluate.ts';
import { Halt } from '../../evals/halt.ts';
import type { Lab } from '../../evals/lab.ts';
import { requireDistinct } from '../../evals/regression.ts';
import { alphaForAttempt, LEAST_CASES, LEAST_PAIRS, whyNoVerdict } from '../../evals/verdict.ts';
import type { Library } from '../../library/change.ts';
import { proposalFolder } from '../../library/proposals.ts';
import { placeOf } from '../../library/skill.ts';
import { type Asker, fileRequest, isApproved } from '../../project/approvals.ts';
import { UserError } from '../../util/errors.ts';
import type { Draft } from '../drafts/draft.ts';
import { review } from '../drafts/review.ts';
import {
  CASES_NEEDED,
  type CaseSets,
  DEVELOPMENT_CASES,
  splitCases,
  UNRELATED_CASES,
  writeCases,
} from '../drafts/write-cases.ts';
import { type Action, type Job, type StepResult, triedIn, waitFor } from '../loop/loop.ts';
import type { Landing, LoggedAttempt, Stop, WorkLog } from '../loop/work-log.ts';
import { install, installRequest, moveTicket, rejectTicket } from './conclude.ts';
import { type Drafter, FORGE_STEP } from './drafters.ts';
import { type Ending, endingAtAttacks, endingAtGate, type Gate } from './endings.ts';
import { type Fix, fixFrom, rivalOf } from './fix.ts';
import { briefFor, casesIn, type Forged, tryCases, tryDraft } from './forging.ts';
import type { TicketWork } from './ticket-work.ts';

/** With one draft, and every case showing it at once. */
export const USUAL_RUNS =
  3 + 2 * DEVELOPMENT_CASES + ADVERSARY_RUNS + 2 * LEAST_CASES * LEAST_PAIRS + UNRELATED_CASES * TRIGGER_REPEATS;

const CASE_APPROACHES = ['tasks worded as users would', 'tasks that differ more from each other'];
const FORGE_APPROACHES = [
  'the plainest fix that the evidence supports',
  'mending the one thing that made the last draft fail',
  'another form: exact steps with an example, and a description in the words of the tasks',
  'a narrower goal: the commonest case alone, in as few lines as will do',
];

export interface TicketOptions {
  drafter: Drafter;
  ask?: Asker;
  pairs?: number;
}

export class TicketJob implements Job {
  readonly log: WorkLog;
  readonly title: string;
  /** Set while it waits for a draft: all that the drafter is to know. */
  brief: object | undefined;
  /** Set while it waits for the user's word. */
  approvalId: string | undefined;
  readonly #lab: Lab;
  readonly #work: TicketWork;
  readonly #options: TicketOptions;

  constructor(lab: Lab, work: TicketWork, options: TicketOptions) {
    if ((options.pairs ?? LEAST_PAIRS) < LEAST_PAIRS)
      throw new UserError(`Nothing was spent: so few pairs give no verdict. Use --pairs ${LEAST_PAIRS} or more.`);
    this.log = work.log;
    this.title = `Ticket #${work.ticket.number}`;
    this.#lab = lab;
    this.#work = work;
    this.#options = options;
  }

  /** Whether going on may run an agent. */
  spends(): boolean {
    return !this.#endingBeforeWork() && !this.log.passed('gate');
  }

  next(): Action {
    const early = this.#endingBeforeWork();
    if (early) return { step: 'conclude', act: () => this.#end(early) };
    const actions: Action[] = [
      {
        step: 'cases',
        approaches: CASE_APPROACHES,
        act: (approach, failures) => this.#writeCases(approach, failures),
        exhausted: (failures) =>
          this.#end({
            outcome: 'inconclusive',
            cause: 'no-cases',
            reason: `No cases could be written: ${triedIn(failures).join('; ')}.`,
          }),
      },
      { step: 'fail-first', act: () => this.#failFirst() },
      {
        step: FORGE_STEP,
        approaches: FORGE_APPROACHES,
        act: (approach, failures) => this.#forge(approach, failures),
        exhausted: (failures) => this.#giveUpForging(failures),
      },
      { step: 'review', act: () => this.#review() },
      { step: 'attacks', act: () => this.#attack() },
      { step: 'gate', act: () => this.#gate() },
    ];
    return actions.find(({ step }) => !this.log.passed(step)) ?? { step: 'conclude', act: () => this.#conclude() };
  }

  /** What stopped it says nothing about the fix, so the ticket waits again. */
  async onStop({ reason }: Stop): Promise<void> {
    if (['blocked', 'budget', 'context', 'no-progress'].includes(reason))
      await moveTicket(this.#library(), this.#work, 'PENDING');
  }

  #library(): Library {
    const { project, config, clock } = this.#lab;
    return { project, config, now: clock() };
  }

  #casesFolder(): { folder: string; place: string } {
    const folder = proposalFolder(this.#lab.project, `ticket-${this.#work.ticket.number}`);
    return { folder, place: placeOf(this.#lab.project, { folder }) };
  }

  #writtenCases(): CaseSets | undefined {
    const { folder, place } = this.#casesFolder();
    const cases = readCases(folder, place);
    requireDistinct(cases);
    return splitCases(cases);
  }

  #endingBeforeWork(): Ending | undefined {
    const { settled, rubric, attempt } = this.#work;
    if (settled) return { outcome: 'closed', reason: settled };
    if (this.log.passed('cases')) return undefined;
    const obstacle = whyNoVerdict(LEAST_CASES, this.#options.pairs ?? LEAST_PAIRS, alphaForAttempt(attempt));
    if (obstacle)
      return { outcome: 'inconclusive', cause: 'no-cases', reason: `No verdict could be reached: ${obstacle}.` };
    if (rubric || this.#writtenCases()) return undefined;
    const reason = `No episode shows what getting it right looks like, so there is nothing to check a fix by. Write ${CASES_NEEDED} cases in ${this.#casesFolder().place}/evals/.`;
    return { outcome: 'inconclusive', cause: 'no-checks', reason };
  }

  #end(ending: Ending, fix?: Pick<Fix, 'name' | 'section'>): StepResult {
    const land: Landing = (logging) =>
      ending.outcome === 'rejected'
        ? rejectTicket(this.#library(), this.#work, fix, ending.reason, logging)
        : moveTicket(this.#library(), this.#work, ending.outcome === 'closed' ? 'DONE' : 'PENDING', { logging });
    return { result: 'done', data: ending, land };
  }

  #fix(): Promise<Fix> {
    return fixFrom(this.#lab.project, this.#work, this.log.made<Forged>(FORGE_STEP)?.draft as Draft, this.#lab.clock());
  }

  #rival() {
    return rivalOf(this.#lab.project, this.#work);
  }

  async #writeCases(approach: string, failures: readonly LoggedAttempt[]): Promise<StepResult> {
    const { evidence, rubric } = this.#work;
    const written = this.#writtenCases();
    if (written || !rubric) return { result: 'passed', data: written };
    const { answer, objection } = await writeCases(
      this.#lab,
      [this.log.id, approach],
      evidence,
      rubric,
      failures.at(-1)?.error,
    );
    return answer ? { result: 'passed', data: answer } : { result: 'failed', error: objection };
  }

  async #failFirst(): Promise<StepResult> {
    const { name, arm } = this.#rival();
    const { shown, outcomes } = await tryCases(this.#lab, this.#work, arm, false);
    if (shown.length > 0) return { result: 'passed', data: totalsOf(outcomes) };
    const reason = `The cases do not fail: with ${name}, all ${outcomes.length} runs passed. Either the pain is gone, or it needs cases that bring it out.`;
    return this.#end({ outcome: 'inconclusive', cause: 'not-reproduced', reason });
  }

  async #forge(approach: string, failures: readonly LoggedAttempt[]): Promise<StepResult> {
    const brief = briefFor(this.#lab, this.#work, failures);
    const drafted = await this.#options.drafter(approach, brief);
    this.brief = drafted ? undefined : { aimFor: approach, ...brief };
    if (!drafted) return waitFor('waiting', 'It needs a draft.');
    const { answer: draft, objection } = drafted;
    return draft ? tryDraft(this.#lab, this.#work, draft) : { result: 'failed', error: objection };
  }

  #giveUpForging(failures: readonly LoggedAttempt[]): StepResult {
    const forged = failures.map(({ data }) => data as Forged | undefined).findLast((one) => one?.shortfall);
    const tried = `None of ${failures.length} drafts passed its own cases.`;
    if (!forged?.shortfall || !forged.draft)
      return this.#end({
        outcome: 'inconclusive',
        cause: 'malformed',
        reason: `${tried} The last could not be run: ${failures.at(-1)?.error}`,
      });
    const section = this.#work.artifact === 'Index update' ? { title: forged.draft.name } : undefined;
    const ending = {
      outcome: 'rejected',
      cause: forged.shortfall.cause,
      reason: `${tried} ${forged.shortfall.reason}`,
    } as const;
    return this.#end(ending, { name: forged.draft.name, section });
  }

  async #review(): Promise<StepResult> {
    const { text } = await this.#fix();
    return { result: 'passed', data: await review(this.#lab, [this.log.id], this.#work.evidence.problem, text) };
  }

  async #attack(): Promise<StepResult> {
    const fix = await this.#fix();
    const tasks = casesIn(this.#work).development.map(({ prompt }) => prompt);
    const report = await attackSkill(this.#lab, { scope: this.log.id, ...fix, tasks });
    const ending = endingAtAttacks(report);
    return ending ? this.#end(ending, fix) : { result: 'passed', data: report };
  }

  async #gate(): Promise<StepResult> {
    const fix = await this.#fix();
    const rival = this.#rival();
    const comparison = await compare(this.#lab, {
      scope: this.log.id,
      cases: casesIn(this.#work).heldOut.filter(({ checks }) => fix.tree || checks.length > 0),
      candidate: fix.arm,
      baseline: rival.arm,
      pairs: this.#options.pairs ?? LEAST_PAIRS,
      alpha: alphaForAttempt(this.#work.attempt),
    });
    // Too few finished runs are no verdict, and must not use up an attempt.
    const [crash] = Object.keys(comparison.crashes);
    if (comparison.p === null && crash) throw new Halt('outage', `Too many runs crashed for a verdict: ${crash}`);
    return { result: 'passed', data: { ...comparison, against: rival.name } satisfies Gate };
  }

  async #conclude(): Promise<StepResult> {
    const { project } = this.#lab;
    const [fix, comparison] = [await this.#fix(), this.log.made<Gate>('gate') as Gate];
    const ending = endingAtGate(comparison, this.#rival().name);
    if (ending) return this.#end(ending, fix);

    const score = scoreText(comparison);
    const request = installRequest(project, this.#work, fix, score);
    if (!isApproved(project, request) && !(await this.#options.ask?.(request))) {
      this.approvalId = fileRequest(project, request);
      return waitFor(
        'unsafe',
        `Its fix passed the gate. \`atlas evolve ${this.#work.ticket.number}\` shows the diff, and installs it once you approve.`,
      );
    }
    return {
      result: 'done',
      data: { outcome: 'done', reason: `${fix.name} is installed. It ${score}.` } satisfies Ending,
      land: (logging) => install(this.#library(), this.#work, fix, casesIn(this.#work), score, logging),
    };
  }
}
