// The log of one job or task. It holds all of that work's state, so any later run can resume from it.

import * as z from 'zod/mini';
import type { Project } from '../../project/project.ts';
import { changeTo, type FileChange } from '../../storage/changes.ts';
import { defineLog, type Log } from '../../storage/define-log.ts';
import { listFolder, readText } from '../../storage/files.ts';
import { UserError } from '../../util/errors.ts';
import { toStorableText } from '../../util/redact.ts';
import type { Clock } from '../../util/time.ts';
import {
  attemptSchema,
  type ClassifiedAttempt,
  classifyAttempt,
  type LoopDirective,
  nextDirective,
  type StepAttempt,
  type WorkLimits,
} from './progress-rules.ts';

export const STOP_REASONS = [
  'done',
  'blocked',
  'budget',
  'context',
  'no-progress',
  'unsafe',
  'waiting',
  'interrupted',
] as const;
const MAX_TEXT = 1000;

const escalationSchema = z.object({
  tried: z.array(z.string()),
  why: z.string(),
  decision: z.string(),
  recommendation: z.string(),
});
const stopSchema = z.object({
  reason: z.enum(STOP_REASONS),
  detail: z.string(),
  escalation: z.optional(escalationSchema),
  /** Marks the stops that a job has to recognise later. */
  code: z.optional(z.enum(['attack-crashed', 'git-host-failed', 'slow-canary'])),
});
const stamp = { v: z.literal(1), at: z.string() };
const entrySchema = z.discriminatedUnion('type', [
  z.object({
    ...stamp,
    type: z.literal('start'),
    goal: z.string(),
    session: z.optional(z.string()),
    data: z.optional(z.unknown()),
  }),
  z.object({ ...stamp, type: z.literal('attempt'), ...attemptSchema.shape, data: z.optional(z.unknown()) }),
  z.object({ ...stamp, type: z.literal('stop'), ...stopSchema.shape }),
  z.object({ ...stamp, type: z.literal('dismiss') }),
]);

export type Escalation = z.output<typeof escalationSchema>;
export type WorkStop = z.output<typeof stopSchema>;
export type WorkLogEntry = z.output<typeof entrySchema>;
export type LoggedAttempt = Extract<WorkLogEntry, { type: 'attempt' }>;
type Unstamped<Each = WorkLogEntry> = Each extends WorkLogEntry ? Omit<Each, 'v' | 'at'> : never;

/** Writes a step's file changes together with `logging`, its new log entry, all or nothing. */
export type AtomicWrite = (logging: FileChange[]) => Promise<void>;

/** Redacts and shortens text as the log stores it. */
export function loggedText(text: string): string {
  return toStorableText(text, MAX_TEXT);
}

/** Redacts every text in a stop, since it quotes errors and an agent's words and is shown to people. */
export function loggedStop({ reason, detail, escalation, code }: WorkStop): WorkStop {
  const redacted = escalation && {
    tried: escalation.tried.map(loggedText),
    why: loggedText(escalation.why),
    decision: loggedText(escalation.decision),
    recommendation: loggedText(escalation.recommendation),
  };
  return { reason, detail: loggedText(detail), escalation: redacted, code };
}

/** Earlier releases logged stops without a `code`. This gives it to them, from the words that those releases used. */
function withStopCode(entry: WorkLogEntry): WorkLogEntry {
  if (entry.type !== 'stop' || entry.code) return entry;
  if (entry.detail.startsWith('The forge failed')) return { ...entry, code: 'git-host-failed' };
  return entry.detail.includes('set gates.canary_preset') ? { ...entry, code: 'slow-canary' } : entry;
}

const entryLog = defineLog({
  file: (project: Project, id: string) => project.local('work', `${id}.jsonl`),
  schema: () => entrySchema,
});

export class WorkLog {
  readonly id: string;
  readonly entries: WorkLogEntry[];
  readonly #log: Log<WorkLogEntry>;
  readonly #clock: Clock;

  /** `id` names the file, so the caller must have checked it. */
  constructor(project: Project, id: string, clock: Clock) {
    this.id = id;
    this.#log = entryLog(project, id);
    this.#clock = clock;
    this.entries = this.#log.read().map(withStopCode);
  }

  /** Whether a later release wrote to this log. Its lines are skipped, so the work would seem less far along. */
  hasLaterVersion(): boolean {
    return this.#log.hasLaterVersion();
  }

  static all(project: Project, clock: Clock, prefix = ''): WorkLog[] {
    const names = listFolder(project.local('work')).filter(
      (name) => name.startsWith(prefix) && name.endsWith('.jsonl'),
    );
    return names.sort().map((name) => new WorkLog(project, name.slice(0, -'.jsonl'.length), clock));
  }

  /** The logs named by the prefix and a number, as the rounds of one job are, in the order of those numbers. */
  static numbered(project: Project, clock: Clock, prefix: string): WorkLog[] {
    const logs = WorkLog.all(project, clock, prefix).filter(({ id }) => /^\d+$/.test(id.slice(prefix.length)));
    return logs.sort((a, b) => a.number - b.number);
  }

  get file(): string {
    return this.#log.file;
  }

  get number(): number {
    return Number(this.id.split('-').at(-1));
  }

  get starts(): Extract<WorkLogEntry, { type: 'start' }>[] {
    return this.entries.filter((entry) => entry.type === 'start');
  }

  get attempts(): LoggedAttempt[] {
    return this.entries.filter((entry) => entry.type === 'attempt');
  }

  /** The stop that the work is at. Undefined while it runs, and after its process was killed. */
  get stopped(): (WorkStop & { at: string }) | undefined {
    const last = this.entries.findLast(({ type }) => type !== 'dismiss');
    return last?.type === 'stop' ? last : undefined;
  }

  /** Whether the work stopped for a decision or an approval, and nobody has resumed or dismissed it. */
  get needsPerson(): boolean {
    const last = this.entries.at(-1);
    return last?.type === 'stop' && (last.escalation !== undefined || last.reason === 'unsafe');
  }

  get isDone(): boolean {
    return this.attempts.at(-1)?.class === 'done';
  }

  /** The attempt at which a step last passed. */
  passed(step: string): LoggedAttempt | undefined {
    return this.attempts.findLast((attempt) => attempt.step === step && attempt.result === 'passed');
  }

  /** Validates data that was read from this log, and names the file if it is damaged. */
  parse<T>(schema: z.ZodMiniType<T>, data: unknown): T {
    const parsed = schema.safeParse(data);
    if (parsed.success) return parsed.data;
    throw new UserError(`${this.#log.file} is damaged or from a later version. Update atlas, or delete the file.`);
  }

  /** The validated result of a step. Undefined until the step has passed. */
  resultOf<T>(step: string, schema: z.ZodMiniType<T>): T | undefined {
    return this.passed(step) && this.requireResult(step, schema);
  }

  requireResult<T>(step: string, schema: z.ZodMiniType<T>): T {
    return this.parse(schema, this.passed(step)?.data);
  }

  /** The validated result of the attempt that finished the work, if one has. */
  ending<T>(schema: z.ZodMiniType<T>): T | undefined {
    const last = this.attempts.find((attempt) => attempt.class === 'done');
    return last && this.parse(schema, last.data);
  }

  /** `history` is the attempts that count, if not all do. */
  directive(limits: WorkLimits, history = this.attempts): LoopDirective {
    const sinceStop = this.entries.length - 1 - this.entries.findLastIndex(({ type }) => type !== 'attempt');
    return nextDirective(history, limits, sinceStop);
  }

  start(goal: string, session?: string, data?: unknown): void {
    this.#append({ type: 'start', goal: loggedText(goal), session, data });
  }

  attempt(attempt: StepAttempt, data?: unknown, history = this.attempts): ClassifiedAttempt {
    const classified = this.#classified(attempt, history);
    this.#append({ type: 'attempt', ...classified, data });
    return classified;
  }

  /** Logs an attempt in the same write as its file changes, so that a kill cannot get the step taken twice. */
  async attemptWith(land: AtomicWrite, attempt: StepAttempt, data?: unknown): Promise<void> {
    const entry = this.#stamped({ type: 'attempt', ...this.#classified(attempt), data });
    const earlier = (readText(this.#log.file) ?? '').replace(/[^\n]$/, '$&\n');
    await land(changeTo(this.#log.file, `${earlier}${JSON.stringify(entry)}\n`));
    this.entries.push(entry);
  }

  /** Logs the stop, unless the work is at that very stop already. Returns whether it was logged. */
  stop(stop: WorkStop): boolean {
    const stored = loggedStop(stop);
    // Releases word the end differently, and finished work ends only once.
    if (stop.reason === 'done' && this.stopped?.reason === 'done') return false;
    const isNews = !this.stopped || JSON.stringify(loggedStop(this.stopped)) !== JSON.stringify(stored);
    if (isNews) this.#append({ type: 'stop', ...stored });
    return isNews;
  }

  /** Takes a stop off the list of what waits for a person. The work stays stopped. */
  dismiss(): void {
    this.#append({ type: 'dismiss' });
  }

  #classified(attempt: StepAttempt, history = this.attempts): ClassifiedAttempt {
    const { action, approach, error } = attempt;
    const stored = { action: loggedText(action), approach: loggedText(approach), error: error && loggedText(error) };
    return classifyAttempt(history, { ...attempt, ...stored });
  }

  #stamped(fields: Unstamped): WorkLogEntry {
    return { v: 1, at: this.#clock().toISOString(), ...fields };
  }

  #append(fields: Unstamped): void {
    const entry = this.#stamped(fields);
    this.#log.append([entry]);
    this.entries.push(entry);
  }
}

export function escalationText({ tried, why, decision, recommendation }: Escalation): string[] {
  return [
    `Tried: ${tried.join('; ') || 'nothing yet'}`,
    `Stuck because: ${why}`,
    `To decide: ${decision}`,
    `Recommended: ${recommendation}`,
  ];
}
