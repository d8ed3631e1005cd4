// A ticket's steps: probe the copy, write cases, see them fail, forge a draft, review it, pass both gates, install.

import { ADVERSARY_RUNS } from '../../evals/adversary/adversary.ts';
import type { AdversaryReport } from '../../evals/adversary/report.ts';
import { type CaseCheck, readCases } from '../../evals/cases/case.ts';
import { scoreText, TRIGGER_REPEATS } from '../../evals/compare-arms.ts';
import { probeCopy, probedCommands, withPrints } from '../../evals/probe-copy.ts';
import { requireDistinct } from '../../evals/regression.ts';
import type { RunPool } from '../../evals/run-pool.ts';
import { alphaForAttempt, MIN_CASES, MIN_PAIRS, whyNoVerdict } from '../../evals/verdict.ts';
import { proposalFolder } from '../../library/proposals.ts';
import { skillDisplayPath } from '../../library/skill.ts';
import { type ApprovalPrompt, isApproved, saveRequest } from '../../project/approvals.ts';
import { UserError } from '../../util/errors.ts';
import { quoted } from '../../util/quoted.ts';
import { runAttackGate } from '../admission/attack-gate.ts';
import { failFirst } from '../admission/fail-first.ts';
import { heldOutRefusal, measureHeldOut } from '../admission/held-out-gate.ts';
import { askForDraft } from '../drafts/draft.ts';
import { painChecksOf } from '../drafts/evidence.ts';
import { type DraftReview, reviewDraft } from '../drafts/review-draft.ts';
import {
  CASES_NEEDED,
  type CaseSets,
  DEVELOPMENT_CASES,
  splitCases,
  UNRELATED_CASES,
  writeCases,
} from '../drafts/write-cases.ts';
import { withPainChecks, writeCheckedCases } from '../drafts/write-checked-cases.ts';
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
  type FailFirstTotals,
  type ProbeResult,
  type TicketEnding,
  type TicketGateResult,
  ticketGateSchema,
} from './step-results.ts';
import { FORGE_STEP, submittedDraft } from './submitted-draft.ts';
import { ticketTerms } from './ticket-terms.ts';
import {
  developmentTrial,
  draftAttemptIn,
  drafterInputFor,
  probeResultOf,
  ticketCases,
  tryDraft,
} from './try-draft.ts';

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

  /** Says why going on with the ticket runs no agent. Undefined if it may, and so cost money. */
  whyFree(): string | undefined {
    const early = this.#endingBeforeWork();
    if (early)
      return `${this.title} would ${early.outcome === 'closed' ? 'be closed' : 'end inconclusive'}. ${early.reason}`;
    return this.log.passed('gate') && `${this.title} has been measured, and only its approval or its verdict is left.`;
  }

  /** What the user is told beside the model and the caps. */
  terms(): string[] {
    const probed = this.#isProbed() ? [] : probedCommands(this.#knownChecks()).map((command) => quoted(command));
    return [
      ...ticketTerms(this.pool.project, this.work, USUAL_RUNS),
      ...(probed.length > 0 ? [`First tried in a copy, in the sandbox and with no model: ${probed.join(', ')}.`] : []),
    ];
  }

  next(): JobStep<TicketStopPayload> {
    const early = this.#endingBeforeWork();
    if (early) return { step: 'conclude', act: () => this.#end(early) };
    if (!this.#isProbed()) return { step: 'probe', act: () => this.#probe() };
    const actions: JobStep<TicketStopPayload>[] = [
      {
        step: 'cases',
        approaches: CASE_APPROACHES,
        act: (approach, failures) => this.#writeCases(approach, failures),
        exhausted: (failures) => this.#giveUpOnCases(failures),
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
    return splitCases(withPainChecks(cases, painChecksOf(this.work.pains)));
  }

  /** A round that an earlier version began has cases and no probe. */
  #isProbed(): boolean {
    return !!(this.log.passed('probe') ?? this.log.passed('cases'));
  }

  /** The checks that are known before any model has been asked. */
  #knownChecks(): CaseCheck[] {
    const written = this.#writtenCases();
    if (written) return [...written.development, ...written.heldOut].flatMap(({ checks }) => checks);
    return this.work.rubric?.checks ?? [];
  }

  #endingBeforeWork(): TicketEnding | undefined {
    const { settled, attempt } = this.work;
    if (settled) return { outcome: 'closed', reason: settled };
    if (this.log.passed('cases')) return undefined;
    const obstacle = whyNoVerdict(MIN_CASES, this.#pairs, alphaForAttempt(attempt));
    return obstacle
      ? { outcome: 'inconclusive', cause: 'no-cases', reason: `No verdict could be reached: ${obstacle}.` }
      : undefined;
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

  #cannotBeDone(reason: string): Ended {
    return this.#inconclusive(
      'environment',
      `Its job cannot be done in a throwaway copy, so no fix can be measured. ${reason}`,
    );
  }

  async #probe(): Promise<StepPassed<ProbeResult> | Ended> {
    const { problem, ...data } = await probeCopy(this.pool, this.#knownChecks());
    return problem ? this.#cannotBeDone(problem) : { result: 'passed', data };
  }

  async #writeCases(approach: string, failures: readonly LoggedAttempt[]): Promise<StepPassed<CaseSets> | StepFailed> {
    const { evidence, rubric, pains } = this.work;
    const written = this.#writtenCases();
    if (written) return { result: 'passed', data: written };
    const [key, earlierError] = [[this.log.id, approach], failures.at(-1)?.error];
    const probed = rubric && { ...rubric, checks: withPrints(rubric.checks, probeResultOf(this.work)) };
    const { answer, objection } = probed
      ? await writeCases(this.pool, key, evidence, probed, earlierError)
      : await writeCheckedCases(
          this.pool,
          key,
          { ...evidence, lastAttemptFailedBecause: earlierError },
          painChecksOf(pains),
        );
    return answer ? { result: 'passed', data: answer } : { result: 'failed', error: objection };
  }

  #giveUpOnCases(failures: readonly LoggedAttempt[]): Ended {
    const offer = `You can write ${CASES_NEEDED} in ${this.#casesFolder().place}/evals/.`;
    const reason = `No cases could be written: ${triedIn(failures).join('; ')}. ${offer}`;
    return this.#inconclusive(this.work.rubric ? 'no-cases' : 'no-checks', reason);
  }

  async #failFirst(): Promise<StepPassed<FailFirstTotals> | Ended> {
    const { development, heldOut } = ticketCases(this.work);
    // Checks that a model wrote were not known when the copy was probed.
    const unprobed = this.#knownChecks().length > 0 ? [] : [...development, ...heldOut].flatMap(({ checks }) => checks);
    const late = unprobed.length > 0 ? await probeCopy(this.pool, unprobed) : undefined;
    if (late?.problem) return this.#cannotBeDone(late.problem);
    const trial = developmentTrial(this.work, baselineFor(this.pool.project, this.work).arm);
    const { totals, runs, obstacle } = await failFirst(this.pool, trial, (late ?? probeResultOf(this.work)).isProven);
    if (!obstacle) return { result: 'passed', data: { ...totals, runs } };
    const { cause, reason } = obstacle;
    return cause === 'environment' ? this.#cannotBeDone(reason) : this.#inconclusive(cause, reason);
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
    const attempts = failures.map((failure) => draftAttemptIn(this.work, failure));
    const last = attempts.findLast((one) => one?.shortfall);
    const tried = `None of ${failures.length} drafts passed its own cases.`;
    const doubt = attempts.findLast((one) => one?.doubt)?.doubt;
    if (doubt) return this.#inconclusive(doubt.cause, `${tried} ${doubt.reason}`);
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
