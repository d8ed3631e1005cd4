// The ledger of one piece of unattended work. It is the whole of its state, so any run resumes from it.

import * as z from 'zod/mini';
import type { Project } from '../../project/project.ts';
import { changeTo, type FileChange } from '../../storage/changes.ts';
import type { Log } from '../../storage/define-log.ts';
import { defineLog } from '../../storage/define-log.ts';
import { listFolder, readText } from '../../storage/files.ts';
import { capture } from '../../util/redact.ts';
import type { Clock } from '../../util/time.ts';
import { type Attempt, type Classed, classify, type Directive, directive, type Limits } from './judge.ts';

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
  z.object({
    ...stamp,
    type: z.literal('attempt'),
    step: z.string(),
    approach: z.string(),
    action: z.string(),
    result: z.enum(['passed', 'failed', 'done']),
    class: z.enum(['progress', 'stuck', 'done']),
    why: z.optional(z.string()),
    error: z.optional(z.string()),
    contextTokens: z.optional(z.number()),
    data: z.optional(z.unknown()),
  }),
  z.object({ ...stamp, type: z.literal('stop'), ...stopSchema.shape }),
  z.object({ ...stamp, type: z.literal('dismiss') }),
]);

export type Escalation = z.output<typeof escalationSchema>;
export type Stop = z.output<typeof stopSchema>;
export type Entry = z.output<typeof entrySchema>;
export type LoggedAttempt = Extract<Entry, { type: 'attempt' }>;

/** Makes a step's changes in one all-or-nothing write, together with these, which log the step. */
export type Landing = (logging: FileChange[]) => Promise<void>;

/** Text as the log holds it. */
export function logged(text: string): string {
  return capture(text, MAX_TEXT);
}

/** A stop quotes errors and an agent's words, and is shown to people. */
export function loggedStop({ reason, detail, escalation }: Stop): Stop {
  const stop = { reason, detail: logged(detail) };
  if (!escalation) return stop;
  const { tried, why, decision, recommendation } = escalation;
  return {
    ...stop,
    escalation: {
      tried: tried.map(logged),
      why: logged(why),
      decision: logged(decision),
      recommendation: logged(recommendation),
    },
  };
}

const entryLog = defineLog({
  file: (project: Project, id: string) => project.local('work', `${id}.jsonl`),
  schema: () => entrySchema,
});

export class WorkLog {
  readonly id: string;
  readonly entries: Entry[];
  readonly #log: Log<Entry>;
  readonly #clock: Clock;

  /** `id` is a checked name, since it names the file. */
  constructor(project: Project, id: string, clock: Clock) {
    this.id = id;
    this.#log = entryLog(project, id);
    this.#clock = clock;
    this.entries = this.#log.read();
  }

  /** Whether a later release wrote to it. Those lines are skipped, so the work would seem less far along than it is. */
  hasLaterVersion(): boolean {
    return this.#log.hasLaterVersion();
  }

  static all(project: Project, clock: Clock, prefix = ''): WorkLog[] {
    const names = listFolder(project.local('work')).filter(
      (name) => name.startsWith(prefix) && name.endsWith('.jsonl'),
    );
    return names.sort().map((name) => new WorkLog(project, name.slice(0, -'.jsonl'.length), clock));
  }

  get starts(): Extract<Entry, { type: 'start' }>[] {
    return this.entries.filter((entry) => entry.type === 'start');
  }

  get attempts(): LoggedAttempt[] {
    return this.entries.filter((entry) => entry.type === 'attempt');
  }

  /** Undefined while it runs, and after a kill. */
  get stopped(): (Stop & { at: string }) | undefined {
    const last = this.entries.findLast(({ type }) => type !== 'dismiss');
    return last?.type === 'stop' ? last : undefined;
  }

  /** It stopped with an escalation or for an approval, and nobody has resumed or dismissed it. */
  get needsPerson(): boolean {
    const last = this.entries.at(-1);
    return last?.type === 'stop' && (last.escalation !== undefined || last.reason === 'unsafe');
  }

  get isDone(): boolean {
    return this.attempts.some((attempt) => attempt.class === 'done');
  }

  /** The attempt at which a step last passed. Its `data` is what the step made, as this program wrote it. */
  passed(step: string): LoggedAttempt | undefined {
    return this.attempts.findLast((attempt) => attempt.step === step && attempt.result === 'passed');
  }

  made<T>(step: string): T | undefined {
    return this.passed(step)?.data as T | undefined;
  }

  /** What the attempt that finished the work made. */
  ending<T>(): T | undefined {
    return this.attempts.find((attempt) => attempt.class === 'done')?.data as T | undefined;
  }

  directive(limits: Limits): Directive {
    const sinceStop = this.entries.length - 1 - this.entries.findLastIndex(({ type }) => type !== 'attempt');
    return directive(this.attempts, limits, sinceStop);
  }

  start(goal: string, session?: string, data?: unknown): void {
    this.#append({ type: 'start', goal: logged(goal), session, data });
  }

  attempt(attempt: Attempt, data?: unknown): Classed {
    const classed = this.#classed(attempt);
    this.#append({ type: 'attempt', ...classed, data });
    return classed;
  }

  /** For a step that must not be taken twice: no kill can come between its changes and its entry. */
  async attemptWith(land: Landing, attempt: Attempt, data?: unknown): Promise<void> {
    const entry = this.#stamped({ type: 'attempt', ...this.#classed(attempt), data });
    const earlier = (readText(this.#log.file) ?? '').replace(/[^\n]$/, '$&\n');
    await land(changeTo(this.#log.file, `${earlier}${JSON.stringify(entry)}\n`));
    this.entries.push(entry);
  }

  /** Returns whether this is news: stopping again for the same reason adds nothing. */
  stop(stop: Stop): boolean {
    const stored = loggedStop(stop);
    const isNews = !this.stopped || JSON.stringify(loggedStop(this.stopped)) !== JSON.stringify(stored);
    if (isNews) this.#append({ type: 'stop', ...stored });
    return isNews;
  }

  /** Takes a stop off the list of what waits for a person. The work stays stopped. */
  dismiss(): void {
    this.#append({ type: 'dismiss' });
  }

  #classed(attempt: Attempt): Classed {
    const { action, approach, error } = attempt;
    const stored = { action: logged(action), approach: logged(approach), error: error && logged(error) };
    return classify(this.attempts, { ...attempt, ...stored });
  }

  #stamped(fields: object): Entry {
    return { v: 1, at: this.#clock().toISOString(), ...fields } as Entry;
  }

  #append(fields: object): void {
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
