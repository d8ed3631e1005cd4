// Holds an agent's unattended task to the rules of our jobs. The agent acts and reports; nothing here runs a command.
import * as z from 'zod/mini';
import { isSkillName } from '../../library/skill.ts';
import type { Project } from '../../project/project.ts';
import { postNotice } from '../../remedies/inbox.ts';
import { LOCK_WAIT_MS, withLock } from '../../storage/lock.ts';
import { UserError } from '../../util/errors.ts';
import { quoted } from '../../util/quoted.ts';
import { plural } from '../../util/text.ts';
import type { Clock } from '../../util/time.ts';
import {
  approachesLeft,
  type ClassifiedAttempt,
  failuresOf,
  hasFailed,
  type LoopDirective,
  type StepAttempt,
  sinceProgress,
} from './progress-rules.ts';
import { type RunConfig, runConfigSchema, unsafeIn } from './run-config.ts';
import { announceStop, stopAtLimit } from './stops.ts';
import { loggedText, WorkLog, type WorkLogEntry, type WorkStop } from './work-log.ts';

const OUR_JOBS = /^(?:ticket|discovery|train)(?:-|$)/;
/** Higher than one step's allowance, so this only catches an agent that renames its step to get more tries. */
const ATTEMPTS_WITHOUT_HEADWAY = 8;

/** The data of a start entry. A `turn` (a narrowed goal or a person's decision) gives stuck work a fresh start. */
const startSchema = z.object({
  config: runConfigSchema,
  turn: z.optional(z.object({ kind: z.enum(['narrowed', 'decided']), why: z.string() })),
});
type Start = z.output<typeof startSchema>;
export type CourseChange = NonNullable<Start['turn']>;

export type TaskDirective =
  Exclude<LoopDirective, { do: 'stop' }> | { do: 'stop'; reason: WorkStop['reason']; why: string };

export interface ReportedStep extends StepAttempt {
  /** With `done`: the check that was run, and what it printed. */
  ran?: string;
  evidence?: string;
}

type PlannedStep = Pick<StepAttempt, 'step' | 'action'> & Partial<StepAttempt>;

export interface ActionObjection {
  kind: 'stopped' | 'unsafe' | 'failed';
  why: string;
}

function startIn(entry: WorkLogEntry): Start | undefined {
  return entry.type === 'start' ? startSchema.safeParse(entry.data).data : undefined;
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

  get directive(): TaskDirective {
    const { log, config } = this;
    if (log.stopped) return { do: 'stop', reason: log.stopped.reason, why: log.stopped.detail };
    const ruled = log.directive(config);
    if (ruled.do === 'stop') return ruled;
    if (this.minutes >= config.maxMinutes)
      return { do: 'stop', reason: 'budget', why: `it has had its ${plural(config.maxMinutes, 'minute')}` };
    const recent = log.entries
      .slice(log.entries.findLastIndex((entry) => startIn(entry)?.turn) + 1)
      .filter((entry) => entry.type === 'attempt');
    if (recent.length === 0) return { do: 'continue' };
    if (ruled.do === 'narrow-or-escalate')
      return this.isNarrowed ? { do: 'stop', reason: 'no-progress', why: 'the narrowed goal is stuck too' } : ruled;
    return sinceProgress(recent).length >= ATTEMPTS_WITHOUT_HEADWAY
      ? { do: 'stop', reason: 'no-progress', why: `${ATTEMPTS_WITHOUT_HEADWAY} steps in a row made no headway` }
      : ruled;
  }

  /** Starts the task, or resumes it. */
  start(config: RunConfig | undefined, decision?: string): void {
    if (this.exists) this.#resume(config, decision && loggedText(decision));
    else if (config) this.#begin({ config });
    else throw new UserError('A new task needs a run config. Give it on standard input, or with --goal and --check.');
    this.#stopAtLimits();
  }

  /** Why this action must not be taken, if there is a reason. */
  objectionTo({ step, action, approach }: PlannedStep): ActionObjection | undefined {
    this.#stopAtLimits();
    const { directive, config } = this;
    if (directive.do === 'stop') return { kind: 'stopped', why: `the task has stopped (${directive.reason})` };
    if (directive.do === 'narrow-or-escalate') return { kind: 'stopped', why: 'the approaches have run out' };
    const phrase = unsafeIn(action, config);
    if (phrase) return { kind: 'unsafe', why: `it matches ${quoted(phrase)}, which the run config calls unsafe` };
    const { attempts } = this.log;
    const [named, done] = [loggedText(step), loggedText(action)];
    const left = approachesLeft(attempts, named);
    if (left === 0) return { kind: 'failed', why: 'that step has no approach left' };
    const justFailed = sinceProgress(attempts).some((one) => one.result === 'failed' && one.action === done);
    if (justFailed || hasFailed(attempts, named, done))
      return { kind: 'failed', why: 'that action has failed already' };
    const isRetaken = left && failuresOf(attempts, named).some((one) => one.approach === loggedText(approach ?? ''));
    return isRetaken ? { kind: 'failed', why: 'the step is stuck, and that approach has failed already' } : undefined;
  }

  step({ ran, evidence = '', ...attempt }: ReportedStep): ClassifiedAttempt {
    const { log, config } = this;
    const step = loggedText(attempt.step);
    // The time limit is not applied yet: a step that ran past it is still recorded, so that its work is not lost.
    if (log.directive(config).do === 'stop') this.#stopAtLimits();
    if (this.directive.do === 'narrow-or-escalate')
      this.#stop(stopAtLimit(log, 'no-progress', 'it went on after its approaches had run out'));
    this.#refuseIfStopped();
    if (approachesLeft(log.attempts, step) === 0)
      throw new UserError(`The step ${quoted(step)} has no approach left. Work on another part of the goal, or stop.`);
    if (attempt.result === 'failed' && !loggedText(attempt.error ?? ''))
      throw new UserError('A failed step needs --error, with what the check printed.');
    const proof =
      attempt.result === 'done' ? { ran: loggedText(ran ?? ''), evidence: loggedText(evidence) } : undefined;
    if (proof && (proof.ran !== config.check || !proof.evidence))
      throw new UserError(
        `done needs evidence of the check. Run ${quoted(config.check, 1000)}, then give it as --ran and what it printed as --evidence.`,
      );

    const classified = log.attempt({ ...attempt, step }, proof);
    const phrase = unsafeIn(attempt.action, config);
    if (phrase) this.#stop(stopAtLimit(log, 'unsafe', `it took an unsafe action (${phrase}): ${classified.action}`));
    this.#stopAtLimits();
    if (proof && this.isNarrowed)
      postNotice(
        this.project,
        `Task ${log.id} met only a narrowed goal; \`atlas loop show ${log.id}\` says more.`,
        this.clock(),
      );
    return classified;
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

  #begin(start: Start): void {
    this.log.start(start.config.goal, undefined, start);
  }

  #resume(config: RunConfig | undefined, decision: string | undefined): void {
    const { id, stopped, isDone } = this.log;
    if (isDone) throw new UserError(`${id} is done. Other work needs a task of its own.`);
    if (config && !this.#starts.some((start) => JSON.stringify(start.config) === JSON.stringify(config)))
      throw new UserError(`${id} has another run config, which cannot be changed. Give none to resume it.`);
    if (stopped && (this.log.attempts.length >= this.config.maxSteps || this.minutes >= this.config.maxMinutes))
      throw new UserError(`${id} has used up its budget. Only the user can ask for a new task with a new one.`);
    const isHeld = stopped !== undefined && stopped.reason !== 'context' && stopped.reason !== 'interrupted';
    if (isHeld && !decision)
      throw new UserError(`${id} waits for the user. Once they have decided, give their words as --decision.`);
    this.#begin({ config: this.config, turn: isHeld && decision ? { kind: 'decided', why: decision } : undefined });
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
    if (reason === 'done' || reason === 'budget' || reason === 'context' || reason === 'no-progress')
      this.#stop(stopAtLimit(this.log, reason, why));
  }

  #stop(stop: WorkStop): void {
    const wasStopped = this.log.stopped !== undefined;
    this.log.stop(stop);
    if (!wasStopped) announceStop(this.project, this.log, `Task ${this.log.id}`, this.clock());
  }
}
