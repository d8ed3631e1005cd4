// A ticket's steps: write cases, see them fail, forge a draft, review it, pass both gates, get approval, install.

import { ADVERSARY_RUNS } from '../../evals/adversary/adversary.ts';
import type { AdversaryReport } from '../../evals/adversary/report.ts';
import { readCases } from '../../evals/cases/case.ts';
import { type ArmTotals, scoreText, TRIGGER_REPEATS, totalsOf } from '../../evals/compare-arms.ts';
import { requireDistinct } from '../../evals/regression.ts';
import type { RunPool } from '../../evals/run-pool.ts';
import { alphaForAttempt, MIN_CASES, MIN_PAIRS, whyNoVerdict } from '../../evals/verdict.ts';
import { proposalFolder } from '../../library/proposals.ts';
import { skillDisplayPath } from '../../library/skill.ts';
import { type ApprovalPrompt, isApproved, saveRequest } from '../../project/approvals.ts';
import { UserError } from '../../util/errors.ts';
import { runAttackGate } from '../admission/attack-gate.ts';
import { heldOutRefusal, measureHeldOut } from '../admission/held-out-gate.ts';
import { askForDraft } from '../drafts/draft.ts';
import { type DraftReview, reviewDraft } from '../drafts/review-draft.ts';
import {
  CASES_NEEDED,
  type CaseSets,
  DEVELOPMENT_CASES,
  splitCases,
  UNRELATED_CASES,
  writeCases,
} from '../drafts/write-cases.ts';
import {
  type JobDone,
  type JobStep,
  type JobStopped,
  type LoopJob,
  libraryOf,
  type StepFailed,
  type StepPassed,
  triedIn,
  waitFor,
} from '../loop/loop.ts';
import type { AtomicWrite, LoggedAttempt, WorkLog, WorkStop } from '../loop/work-log.ts';
import { baselineFor, fixFrom, type TicketFix } from './fix.ts';
import { installFix, installRequest, rejectTicket, setTicketStatus } from './install-or-reject.ts';
import type { TicketWork } from './open-ticket.ts';
import {
  type DraftAttempt,
  draftAttemptSchema,
  type TicketEnding,
  type TicketGateResult,
  ticketGateSchema,
} from './step-results.ts';
import { FORGE_STEP, submittedDraft } from './submitted-draft.ts';
import { draftAttemptIn, drafterInputFor, ticketCases, tryCases, tryDraft } from './try-draft.ts';

/** The runs that a ticket takes if its first draft passes and no case has to be repeated. */
export const USUAL_RUNS =
  3 + 2 * DEVELOPMENT_CASES + ADVERSARY_RUNS + 2 * MIN_CASES * MIN_PAIRS + UNRELATED_CASES * TRIGGER_REPEATS;

const CASE_APPROACHES = ['tasks worded as users would', 'tasks that differ more from each other'];
const FORGE_APPROACHES = [
  'the plainest fix that the evidence supports',
  'mending the one thing that made the last draft fail',
  'another form: exact steps with an example, and a description in the words of the tasks',
  'a narrower goal: the commonest case alone, in as few lines as will do',
];

interface TicketOptions {
  /** The agent of this /evolve session drafts. Without a session, a headless run does. */
  session?: string;
  ask?: ApprovalPrompt;
  pairs?: number;
}

/** What a stopped ticket waits for, or the attacks among which one crashed. */
interface TicketStopPayload {
  brief?: object;
  approval?: { id: string; summary: string };
  attacks?: AdversaryReport;
}

type Ended = JobDone<TicketEnding>;
type Stopped = JobStopped<TicketStopPayload>;

export class TicketJob implements LoopJob<TicketStopPayload> {
  readonly log: WorkLog;
  readonly title: string;
  readonly #pairs: number;

  constructor(
    readonly pool: RunPool,
    readonly work: TicketWork,
    readonly options: TicketOptions,
  ) {
    this.#pairs = options.pairs ?? MIN_PAIRS;
    if (this.#pairs < MIN_PAIRS)
      throw new UserError(`Nothing was spent: so few pairs give no verdict. Use --pairs ${MIN_PAIRS} or more.`);
    this.log = work.log;
    this.title = `Ticket #${work.ticket.number}`;
  }

  /** Whether going on with the ticket may run an agent, and so cost money. */
  spends(): boolean {
    return !this.#endingBeforeWork() && !this.log.passed('gate');
  }

  next(): JobStep<TicketStopPayload> {
    const early = this.#endingBeforeWork();
    if (early) return { step: 'conclude', act: () => this.#end(early) };
    const actions: JobStep<TicketStopPayload>[] = [
      {
        step: 'cases',
        approaches: CASE_APPROACHES,
        act: (approach, failures) => this.#writeCases(approach, failures),
        exhausted: (failures) =>
          this.#inconclusive('no-cases', `No cases could be written: ${triedIn(failures).join('; ')}.`),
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

  /** Sets the ticket back to PENDING after a stop that says nothing about the fix, such as an outage or a cap. */
  async onStop({ reason }: WorkStop): Promise<void> {
    if (['blocked', 'budget', 'context', 'no-progress'].includes(reason))
      await setTicketStatus(libraryOf(this.pool), this.work, 'PENDING');
  }

  #casesFolder(): { folder: string; place: string } {
    const folder = proposalFolder(this.pool.project, `ticket-${this.work.ticket.number}`);
    return { folder, place: skillDisplayPath(this.pool.project, { folder }) };
  }

  #writtenCases(): CaseSets | undefined {
    const { folder, place } = this.#casesFolder();
    const cases = readCases(folder, place);
    requireDistinct(cases);
    return splitCases(cases);
  }

  #endingBeforeWork(): TicketEnding | undefined {
    const { settled, rubric, attempt } = this.work;
    if (settled) return { outcome: 'closed', reason: settled };
    if (this.log.passed('cases')) return undefined;
    const obstacle = whyNoVerdict(MIN_CASES, this.#pairs, alphaForAttempt(attempt));
    if (obstacle)
      return { outcome: 'inconclusive', cause: 'no-cases', reason: `No verdict could be reached: ${obstacle}.` };
    if (rubric || this.#writtenCases()) return undefined;
    const reason = `No episode shows what getting it right looks like, so there is nothing to check a fix by. Write ${CASES_NEEDED} cases in ${this.#casesFolder().place}/evals/.`;
    return { outcome: 'inconclusive', cause: 'no-checks', reason };
  }

  #end(ending: TicketEnding, fix?: Pick<TicketFix, 'name' | 'section'>): Ended {
    const library = libraryOf(this.pool);
    const land: AtomicWrite = (logging) =>
      ending.outcome === 'rejected'
        ? rejectTicket(library, this.work, fix, ending.reason, logging)
        : setTicketStatus(library, this.work, ending.outcome === 'closed' ? 'DONE' : 'PENDING', { logging });
    return { result: 'done', data: ending, land };
  }

  #inconclusive(cause: TicketEnding['cause'], reason: string): Ended {
    return this.#end({ outcome: 'inconclusive', cause, reason });
  }

  #fix(): Promise<TicketFix> {
    const { draft } = this.log.requireResult(FORGE_STEP, draftAttemptSchema);
    return fixFrom(this.pool.project, this.work, draft, this.pool.clock());
  }

  async #writeCases(approach: string, failures: readonly LoggedAttempt[]): Promise<StepPassed<CaseSets> | StepFailed> {
    const { evidence, rubric } = this.work;
    const written = this.#writtenCases();
    if (written) return { result: 'passed', data: written };
    if (!rubric) return { result: 'failed', error: 'its case files are gone' };
    const key = [this.log.id, approach];
    const { answer, objection } = await writeCases(this.pool, key, evidence, rubric, failures.at(-1)?.error);
    return answer ? { result: 'passed', data: answer } : { result: 'failed', error: objection };
  }

  async #failFirst(): Promise<StepPassed<ArmTotals> | Ended> {
    const { name, arm } = baselineFor(this.pool.project, this.work);
    const { shown, outcomes } = await tryCases(this.pool, this.work, arm, false);
    if (shown.length > 0) return { result: 'passed', data: totalsOf(outcomes) };
    const reason = `The cases do not fail: with ${name}, all ${outcomes.length} runs passed. Either the pain is gone, or it needs cases that bring it out.`;
    return this.#inconclusive('not-reproduced', reason);
  }

  async #forge(
    approach: string,
    failures: readonly LoggedAttempt[],
  ): Promise<StepPassed<DraftAttempt> | StepFailed<DraftAttempt> | Stopped> {
    const brief = drafterInputFor(this.pool, this.work, failures);
    const { answer, objection } = this.options.session
      ? { answer: submittedDraft(this.pool.project, this.log) }
      : await askForDraft(this.pool, [this.log.id], approach, brief);
    if (answer) return tryDraft(this.pool, this.work, answer);
    if (objection !== undefined) return { result: 'failed', error: objection };
    return { ...waitFor('waiting', 'It needs a draft.'), payload: { brief: { aimFor: approach, ...brief } } };
  }

  #giveUpForging(failures: readonly LoggedAttempt[]): Ended {
    const last = failures.map((failure) => draftAttemptIn(this.work, failure)).findLast((one) => one?.shortfall);
    const tried = `None of ${failures.length} drafts passed its own cases.`;
    if (!last?.shortfall)
      return this.#inconclusive('malformed', `${tried} The last could not be run: ${failures.at(-1)?.error}`);
    const [{ name }, { cause, reason }] = [last.draft, last.shortfall];
    const section = this.work.artifact === 'Index update' ? { title: name } : undefined;
    return this.#end({ outcome: 'rejected', cause, reason: `${tried} ${reason}` }, { name, section });
  }

  async #review(): Promise<StepPassed<DraftReview | null>> {
    const { text } = await this.#fix();
    return { result: 'passed', data: await reviewDraft(this.pool, [this.log.id], this.work.evidence.problem, text) };
  }

  async #attack(): Promise<StepPassed<AdversaryReport> | Ended | Stopped> {
    const fix = await this.#fix();
    const tasks = ticketCases(this.work).development.map(({ prompt }) => prompt);
    const gate = await runAttackGate(this.pool, this.log, { scope: this.log.id, ...fix, tasks });
    if (gate.result === 'passed' || gate.result === 'stop') return gate;
    const cause = gate.result === 'rejected' ? 'attacked' : 'undecided';
    return this.#end({ outcome: gate.result, cause, reason: `It ${gate.data.reason}.`, attacks: gate.data }, fix);
  }

  async #gate(): Promise<StepPassed<TicketGateResult>> {
    const fix = await this.#fix();
    const baseline = baselineFor(this.pool.project, this.work);
    const cases = ticketCases(this.work).heldOut.filter(({ checks }) => fix.tree || checks.length > 0);
    const evaluation = { scope: this.log.id, cases, candidate: fix.arm, baseline: baseline.arm, pairs: this.#pairs };
    const crashed = 'Too many runs crashed for a verdict';
    const comparison = await measureHeldOut(this.pool, evaluation, this.work.attempt, crashed);
    return { result: 'passed', data: { ...comparison, against: baseline.name } };
  }

  async #conclude(): Promise<Ended | Stopped> {
    const [{ project }, work] = [this.pool, this.work];
    const [fix, gate] = [await this.#fix(), this.log.requireResult('gate', ticketGateSchema)];
    const baseline = baselineFor(project, work).name;
    // The approval may come days after the gate, and a `git pull` may have installed another fix for this pain.
    if (gate.against !== undefined && gate.against !== baseline) {
      const reason = `It was measured against ${gate.against}, and has to beat ${baseline} now. Name the ticket to try it again.`;
      return this.#inconclusive('undecided', reason);
    }
    const refusal = heldOutRefusal(gate, baseline);
    if (refusal) return this.#end(refusal, fix);

    const score = scoreText(gate);
    const request = installRequest(project, work, fix, score);
    if (!isApproved(project, request) && !(await this.options.ask?.(request))) {
      const approval = { id: saveRequest(project, request), summary: request.summary };
      const detail = `Its fix passed the gate. \`atlas evolve ${work.ticket.number}\` shows the diff, and installs it once you approve.`;
      return { ...waitFor('unsafe', detail), payload: { approval } };
    }
    return {
      result: 'done',
      data: { outcome: 'done', reason: `${fix.name} is installed. It ${score}.` },
      land: (logging) => installFix(libraryOf(this.pool), work, fix, ticketCases(work), score, logging),
    };
  }
}
