// Holds an agent's unattended task to the rules of our jobs. The agent acts and reports; nothing here runs a command.
import * as z from 'zod/mini';
import { isSkillName } from '../../library/skill.ts';
import { isApproved } from '../../project/approvals.ts';
import type { Project } from '../../project/project.ts';
import { postNotice } from '../../remedies/inbox.ts';
import { LOCK_WAIT_MS, withLock } from '../../storage/lock.ts';
import { UserError } from '../../util/errors.ts';
import { quoted } from '../../util/quoted.ts';
import type { Clock } from '../../util/time.ts';
import { showsFailure } from './check-figures.ts';
import {
  approachesLeft,
  type ClassifiedAttempt,
  failuresOf,
  hasFailed,
  type LoopDirective,
  type StepAttempt,
  sinceHeadway,
} from './progress-rules.ts';
import type { CheckOutcome } from './run-check.ts';
import { type RunConfig, runConfigSchema, unsafeIn } from './run-config.ts';
import { announceStop, stopAtLimit, stopAtTaskBudget } from './stops.ts';
import { type Extension, planExtension, type TaskBudget, type TaskUsage, usedUp } from './task-budget.ts';
import { FORCE_PUSH_TO_MAIN } from './unsafe-actions.ts';
import { type LoggedAttempt, loggedText, WorkLog, type WorkLogEntry, type WorkStop } from './work-log.ts';

const OUR_JOBS = /^(?:ticket|discovery|train)(?:-|$)/;
/** Higher than one step's allowance, so this only catches an agent that renames its step to get more tries. */
const ATTEMPTS_WITHOUT_HEADWAY = 8;
/** The step under which a check that we ran is logged. */
const VERIFY = 'verify';

/** The data of a start entry. A `turn` (a narrowed goal or a person's decision) gives stuck work a fresh start. */
const startSchema = z.object({
  config: runConfigSchema,
  turn: z.optional(
    z.object({ kind: z.enum(['narrowed', 'decided']), why: z.string(), relayed: z.optional(z.boolean()) }),
  ),
  /** How the user raised the budget. */
  extended: z.optional(z.string()),
});
/** The data of an attempt. `verified` says that we ran the check, and `usd` is the cost that the agent reported. */
const reportSchema = z.object({
  ran: z.optional(z.string()),
  verified: z.optional(z.boolean()),
  usd: z.optional(z.number()),
});
type Start = z.output<typeof startSchema>;
export type CourseChange = NonNullable<Start['turn']>;

export type TaskDirective =
  Exclude<LoopDirective, { do: 'stop' }> | { do: 'stop'; reason: WorkStop['reason']; why: string };

export interface ReportedStep extends StepAttempt {
  /** With `done`: the check that was run, and what it printed. */
  ran?: string;
  evidence?: string;
  /** What this step cost, where that is known. */
  costUsd?: number;
}

type PlannedStep = Pick<StepAttempt, 'step' | 'action'> & Partial<StepAttempt>;

export interface ActionObjection {
  kind: 'stopped' | 'unsafe' | 'failed';
  why: string;
}

function startIn(entry: WorkLogEntry): Start | undefined {
  return entry.type === 'start' ? startSchema.safeParse(entry.data).data : undefined;
}

const reportIn = (attempt?: LoggedAttempt): z.output<typeof reportSchema> =>
  reportSchema.safeParse(attempt?.data).data ?? {};

/** Says who saw a finished task's check pass. Undefined for other work. Earlier releases logged every claim as verified. */
export function doneDetail(log: WorkLog): string | undefined {
  if (!log.isDone || OUR_JOBS.test(log.id)) return undefined;
  return reportIn(log.attempts.at(-1)).verified
    ? 'it is verified: atlas ran the check, and it passed'
    : 'the agent reports that the check passed, and atlas did not run it';
}

export class UnattendedTask {
  constructor(
    readonly project: Project,
    readonly log: WorkLog,
    readonly clock: Clock,
  ) {}

  /** Opens the task and runs `work` on it under a lock, since parallel tool calls may report at once. */
  static change<T>(project: Project, name: string, clock: Clock, work: (task: UnattendedTask) => T): Promise<T> {
    if (!isSkillName(name))
      throw new UserError(
        `${quoted(name)} is no name for a task. Use up to 64 lower-case letters, digits and single hyphens.`,
      );
    if (OUR_JOBS.test(name))
      throw new UserError('Names that start with ticket, discovery or train belong to spiral-atlas. Choose another.');
    return withLock(project.local('work', name), LOCK_WAIT_MS, () =>
      work(new UnattendedTask(project, new WorkLog(project, name, clock), clock)),
    );
  }

  /** Whether an agent has started this task. False for one of our own jobs, and for an unused name. */
  get exists(): boolean {
    return !OUR_JOBS.test(this.log.id) && this.#starts.length > 0;
  }

  get config(): RunConfig {
    const config = this.#starts.at(-1)?.config;
    if (!config)
      throw new UserError(
        `No task is named ${this.log.id}. \`atlas loop show\` lists them, and \`atlas loop start\` starts one.`,
      );
    return config;
  }

  get turns(): CourseChange[] {
    return this.#starts.flatMap(({ turn }) => turn ?? []);
  }

  get isNarrowed(): boolean {
    return this.turns.some(({ kind }) => kind === 'narrowed');
  }

  /** The minutes worked so far. The time between a stop or a kill and the next start does not count. */
  get minutes(): number {
    const { entries, stopped } = this.log;
    let [total, since] = [0, Number.NaN];
    for (const { type, at } of entries) {
      if (type === 'attempt' || type === 'stop') total += Date.parse(at) - since || 0;
      since = type === 'start' || type === 'attempt' ? Date.parse(at) : Number.NaN;
    }
    return (total + ((!stopped && this.clock().getTime() - since) || 0)) / 60_000;
  }

  get usage(): TaskUsage {
    const { attempts } = this.log;
    const costs = attempts.flatMap((attempt) => reportIn(attempt).usd ?? []);
    // Rounded, so that ten steps of $0.10 reach $1.
    const usd = costs.length > 0 ? Number(costs.reduce((sum, cost) => sum + cost).toFixed(6)) : null;
    return { steps: attempts.length, minutes: this.minutes, usd };
  }

  get extensions(): string[] {
    return this.#starts.flatMap(({ extended }) => extended ?? []);
  }

  /** Whether we ran the check ourselves, and it passed. */
  get isVerified(): boolean {
    return this.log.isDone && reportIn(this.log.attempts.at(-1)).verified === true;
  }

  get directive(): TaskDirective {
    const { log, config } = this;
    const done = doneDetail(log);
    if (done) return { do: 'stop', reason: 'done', why: done };
    if (log.stopped) return { do: 'stop', reason: log.stopped.reason, why: log.stopped.detail };
    const spent = usedUp(config, this.usage);
    if (spent) return { do: 'stop', reason: 'budget', why: spent.why };
    const ruled = log.directive(config, this.#history);
    if (ruled.do === 'stop') return ruled;
    const recent = this.#attemptsSince((turn) => turn !== undefined);
    if (recent.length === 0) return { do: 'continue' };
    if (ruled.do === 'narrow-or-escalate')
      return this.isNarrowed ? { do: 'stop', reason: 'no-progress', why: 'the narrowed goal is stuck too' } : ruled;
    return sinceHeadway(recent).length >= ATTEMPTS_WITHOUT_HEADWAY
      ? { do: 'stop', reason: 'no-progress', why: `${ATTEMPTS_WITHOUT_HEADWAY} steps in a row made no headway` }
      : ruled;
  }

  /** Starts the task, or resumes it. `relayed` says that the decision comes from an agent, and not from its user. */
  start(config: RunConfig | undefined, decision?: string, relayed = false): void {
    if (this.exists) this.#resume(config, decision && loggedText(decision), relayed);
    else if (config) this.#begin({ config });
    else
      throw new UserError(
        'A new task needs a run config. Give it with --text or on standard input, or give --goal and --check.',
      );
    this.#stopAtLimits();
  }

  planExtension(raised: Partial<TaskBudget>): Extension {
    this.#stopAtLimits();
    return planExtension(this.log, this.config, this.usage, raised);
  }

  /** Raises the budget if the user has approved exactly that, and says whether they have. Only a budget stop is lifted. */
  extend(raised: Partial<TaskBudget>): boolean {
    const { config, change, request } = this.planExtension(raised);
    if (!isApproved(this.project, request)) return false;
    const { stopped } = this.log;
    this.#begin({ config, extended: change });
    if (stopped && stopped.reason !== 'budget') this.log.stop(stopped);
    this.#stopAtLimits();
    return true;
  }

  /** Why this action must not be taken, if there is a reason. */
  objectionTo({ step, action, approach }: PlannedStep): ActionObjection | undefined {
    this.#stopAtLimits();
    const { directive, config } = this;
    if (directive.do === 'stop') return { kind: 'stopped', why: `the task has stopped (${directive.reason})` };
    if (directive.do === 'narrow-or-escalate') return { kind: 'stopped', why: 'the approaches have run out' };
    const phrase = unsafeIn(action, config);
    if (phrase === FORCE_PUSH_TO_MAIN) return { kind: 'unsafe', why: `${phrase} is always left to a person` };
    if (phrase) return { kind: 'unsafe', why: `it matches ${quoted(phrase)}, which the run config calls unsafe` };
    const attempts = this.#history;
    const [named, done] = [loggedText(step), loggedText(action)];
    const left = approachesLeft(attempts, named);
    if (left === 0) return { kind: 'failed', why: 'that step has no approach left' };
    const justFailed = sinceHeadway(attempts).some((one) => one.result === 'failed' && one.action === done);
    if (justFailed || hasFailed(attempts, named, done))
      return { kind: 'failed', why: 'that action has failed already' };
    const isRetaken =
      left && sinceHeadway(failuresOf(attempts, named)).some((one) => one.approach === loggedText(approach ?? ''));
    return isRetaken ? { kind: 'failed', why: 'the step is stuck, and that approach has failed already' } : undefined;
  }

  step({ ran, evidence = '', costUsd: usd, ...attempt }: ReportedStep): ClassifiedAttempt {
    const { log, config } = this;
    const step = loggedText(attempt.step);
    // The time limit is not applied yet: a step that ran past it is still recorded, so that its work is not lost.
    if (usedUp(config, { ...this.usage, minutes: 0 }) || log.directive(config, this.#history).do === 'stop')
      this.#stopAtLimits();
    // A met goal ends the work, so it is taken even when no approach is left.
    const goesOn = attempt.result !== 'done';
    if (goesOn && this.directive.do === 'narrow-or-escalate')
      this.#stop(stopAtLimit(log, 'no-progress', 'it went on after its approaches had run out'));
    this.#refuseIfStopped();
    if (goesOn && approachesLeft(this.#history, step) === 0)
      throw new UserError(`The step ${quoted(step)} has no approach left. Work on another part of the goal, or stop.`);
    if (attempt.result === 'failed' && !loggedText(attempt.error ?? ''))
      throw new UserError('A failed step needs --error, with what the check printed.');
    const proof =
      attempt.result === 'done' ? { ran: loggedText(ran ?? ''), evidence: loggedText(evidence) } : undefined;
    if (proof && (proof.ran !== config.check || !proof.evidence))
      throw new UserError(
        `done needs evidence of the check. Run ${quoted(config.check, 1000)}, then give it as --ran and what it printed as --evidence.`,
      );
    if (proof && showsFailure(evidence))
      throw new UserError(
        'That evidence shows a failure, so the goal is not met. Report it with --result failed. If the check did pass, give only its summary line.',
      );

    const data = usd === undefined ? proof : { ...proof, usd };
    const classified = log.attempt({ ...attempt, step }, data, this.#history);
    const phrase = unsafeIn(attempt.action, config);
    if (phrase) this.#stop(stopAtLimit(log, 'unsafe', `it took an unsafe action (${phrase}): ${classified.action}`));
    this.#stopAtLimits();
    if (proof) this.#announceNarrowed();
    return classified;
  }

  /** Throws unless this is the task's own check. */
  requireOwnCheck(check: string): void {
    if (loggedText(check) !== this.config.check)
      throw new UserError(
        `That is not the check of ${this.log.id}. Give ${quoted(this.config.check, 1000)} as --check.`,
      );
  }

  /** Records a run of the check that we made. A pass ends the task, and a failure takes back a `done`. */
  recordCheck(check: string, { passed, output }: CheckOutcome): void {
    this.requireOwnCheck(check);
    const { log } = this;
    // The user has to see an unsafe step, whatever the check says.
    if (log.stopped?.reason === 'unsafe') return;
    const wasDone = log.isDone;
    const attempt = { step: VERIFY, approach: 'atlas ran the check', action: check };
    if (passed) {
      const proof = { ran: loggedText(check), evidence: loggedText(output), verified: true };
      if (!this.isVerified) log.attempt({ ...attempt, result: 'done' }, proof, this.#history);
      if (!wasDone) this.#announceNarrowed();
    } else if (wasDone) {
      log.attempt({ ...attempt, result: 'failed', error: output }, undefined, this.#history);
      this.#stop(stopAtLimit(log, 'no-progress', 'it was recorded as done, but its check failed when atlas ran it'));
    }
    this.#stopAtLimits();
  }

  narrow(goal: string, check: string, why: string): void {
    this.#stopAtLimits();
    this.#refuseIfStopped();
    if (this.directive.do !== 'narrow-or-escalate' && this.directive.do !== 'change-approach')
      throw new UserError('Only a task that is stuck may narrow its goal. Go on with the goal as it is.');
    if (this.isNarrowed) throw new UserError('The goal was narrowed once already. Escalate with `atlas loop stop`.');
    const config = { ...this.config, goal: loggedText(goal), check: loggedText(check) };
    if (config.goal === this.config.goal)
      throw new UserError('That is the same goal. Name the part that can be reached.');
    this.#begin({ config, turn: { kind: 'narrowed', why: loggedText(why) } });
  }

  /** Stops the task. If the rules have stopped it already, the agent may reword that stop but not change its reason. */
  stop(stop: WorkStop): void {
    this.#stopAtLimits();
    if (this.log.isDone || this.log.stopped?.reason !== stop.reason) this.#refuseIfStopped();
    if (this.directive.do === 'narrow-or-escalate' && !stop.escalation)
      throw new UserError('The approaches have run out, so a person must hear of it. Stop with --reason no-progress.');
    const ruled = stop.reason === 'context' ? stopAtLimit(this.log, 'context', 'the context is full') : undefined;
    this.#stop({ ...stop, escalation: stop.escalation ?? (this.log.stopped ?? ruled)?.escalation });
  }

  get #starts(): Start[] {
    return this.log.entries.flatMap((entry) => startIn(entry) ?? []);
  }

  /** The attempts that the rules judge by. The user's decision changes the facts, so what failed before it may pass now. */
  get #history(): LoggedAttempt[] {
    return this.#attemptsSince((turn) => turn?.kind === 'decided');
  }

  #attemptsSince(isCut: (turn: CourseChange | undefined) => boolean): LoggedAttempt[] {
    const { entries } = this.log;
    const cut = entries.findLastIndex((entry) => isCut(startIn(entry)?.turn));
    return entries.slice(cut + 1).filter((entry) => entry.type === 'attempt');
  }

  #announceNarrowed(): void {
    const { id } = this.log;
    if (this.isNarrowed)
      postNotice(
        this.project,
        `Task ${id} met only a narrowed goal; \`atlas loop show ${id}\` says more.`,
        this.clock(),
      );
  }

  #begin(start: Start): void {
    this.log.start(start.config.goal, undefined, start);
  }

  #resume(config: RunConfig | undefined, decision: string | undefined, relayed: boolean): void {
    const { id, stopped, isDone } = this.log;
    if (isDone) throw new UserError(`${id} is done. Other work needs a task of its own.`);
    if (config && !this.#starts.some((start) => JSON.stringify(start.config) === JSON.stringify(config)))
      throw new UserError(
        `${id} has another run config, which cannot be changed. Give none to resume it. \`atlas loop extend\` asks the user for a larger budget.`,
      );
    const spent = stopped && usedUp(this.config, this.usage);
    if (spent)
      throw new UserError(
        `${id} has used up its budget. If the user wants more, run \`atlas loop extend ${id} ${spent.flag} <total>\`.`,
      );
    const isHeld = stopped !== undefined && stopped.reason !== 'context' && stopped.reason !== 'interrupted';
    if (isHeld && !decision)
      throw new UserError(`${id} waits for the user. Once they have decided, give their words as --decision.`);
    const turn =
      isHeld && decision ? { kind: 'decided' as const, why: decision, relayed: relayed || undefined } : undefined;
    this.#begin({ config: this.config, turn });
  }

  #refuseIfStopped(): void {
    const { id, stopped } = this.log;
    if (stopped)
      throw new UserError(
        `${id} has stopped (${stopped.reason}), so this was refused. \`atlas loop show ${id}\` says more.`,
      );
  }

  #stopAtLimits(): void {
    const { directive } = this;
    if (directive.do !== 'stop' || this.log.stopped) return;
    const { reason, why } = directive;
    const spent = reason === 'budget' && usedUp(this.config, this.usage);
    if (spent) this.#stop(stopAtTaskBudget(this.log, why, spent.flag));
    else if (reason === 'done' || reason === 'context' || reason === 'no-progress')
      this.#stop(stopAtLimit(this.log, reason, why));
  }

  #stop(stop: WorkStop): void {
    const wasStopped = this.log.stopped !== undefined;
    this.log.stop(stop);
    if (!wasStopped) announceStop(this.project, this.log, `Task ${this.log.id}`, this.clock());
  }
}
