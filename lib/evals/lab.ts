// Makes runs: in parallel, each in a clean copy, within the budget, and never the same one twice.
import { mkdirSync, mkdtempSync } from 'node:fs';
import { basename, join } from 'node:path';
import { treeHash } from '../library/files/tree.ts';
import type { Config } from '../project/config/schema.ts';
import type { Project } from '../project/project.ts';
import { writeWhole } from '../storage/files.ts';
import { capture } from '../util/redact.ts';
import type { Clock } from '../util/time.ts';
import { Budget } from './budget.ts';
import { Halt } from './halt.ts';
import { type KeptRun, keepRun, pruneRuns, readRun, runFile } from './kept-runs.ts';
import type { AgentRun, AgentRunner, Task } from './runners/runner.ts';
import { Slots } from './slots.ts';
import { Copy, makeTemplate, newScratch, pathInside, removeAll } from './throwaway.ts';

/** This many jobs in a row that crash are an outage. Second tries bunch up at the end, so they do not count. */
const OUTAGE_CRASHES = 4;

export interface LabOptions {
  project: Project;
  config: Config;
  runner: AgentRunner;
  clock: Clock;
  isUnattended: boolean;
  signal?: AbortSignal;
  /** Paths from the checkout's root that no copy holds. */
  hidden?: readonly string[];
  onProgress?(progress: { done: number; asked: number; usd: number }): void;
}

/** A finished run, while its copy is still as it left it. */
export interface Aftermath {
  run: AgentRun;
  folder: string;
  /** Files that it made, changed or removed. */
  changed: string[];
}

export interface Job<T> {
  /** With the task and the files, this says which run it is. It has to cover whatever `grade` goes by. */
  key: readonly unknown[];
  task: Task;
  /** Written into the copy first. A job with no tools gets an empty folder. */
  files?: Readonly<Record<string, string>>;
  /** It asks how things stand now, so it is tried once and never kept. */
  isProbe?: boolean;
  /** False for a result that should be tried for again, the next time that it is wanted. */
  isWorthKeeping?(value: T): boolean;
  /** Gives what is kept of the run, as plain JSON with nothing unredacted in it. */
  grade(aftermath: Aftermath): T | Promise<T>;
}

export type Outcome<T> =
  { value: T; tokens: number; costUsd: number; crash?: undefined } | { value?: undefined; crash: string };

/** Thrown by `grade` for a run that cannot be scored. */
export class Unscorable extends Error {}

export class Lab {
  readonly project: Project;
  readonly config: Config;
  readonly runner: AgentRunner;
  readonly clock: Clock;
  readonly isUnattended: boolean;
  readonly budget: Budget;
  /** Ends when the lab halts or the user interrupts. */
  readonly signal: AbortSignal;
  /** The largest request of the runs so far. Whoever watches it sets it back. */
  contextTokens = 0;
  /** What each run that was asked for cost when it was made, by its id. */
  readonly costs = new Map<string, number>();
  readonly #options: LabOptions;
  readonly #stop = new AbortController();
  readonly #idle: Copy[] = [];
  readonly #copySlots: Slots;
  /** Apart from the copies, since a run with no tools needs none, and a judge runs while its run's copy is held. */
  readonly #agentSlots: Slots;
  /** By the file that will keep each. */
  readonly #inFlight = new Map<string, Promise<Outcome<unknown>>>();
  readonly #progress = { done: 0, asked: 0 };
  #scratch: string | undefined;
  #template: Promise<void> | undefined;
  #copies = 0;
  #crashesInARow = 0;
  #failure: unknown;
  #firstAnswer: Promise<void> | undefined;

  constructor(options: LabOptions) {
    ({ project: this.project, config: this.config, runner: this.runner, clock: this.clock } = options);
    this.#options = options;
    this.#copySlots = new Slots(options.config.agent.parallel);
    this.#agentSlots = new Slots(options.config.agent.parallel);
    this.isUnattended = options.isUnattended;
    this.budget = new Budget(options.config.agent, options.isUnattended, options.clock);
    this.signal = options.signal ? AbortSignal.any([options.signal, this.#stop.signal]) : this.#stop.signal;
  }

  isFinished(job: Job<unknown>): boolean {
    return readRun(this.#fileOf(job)) !== undefined;
  }

  /** The same on any machine that would make the same run. */
  idOf(job: Job<unknown>): string {
    return basename(this.#fileOf(job), '.json');
  }

  /** Counts a run that was made elsewhere as finished. */
  adopt<T>(job: Job<T>, run: KeptRun<T>): void {
    keepRun(this.#fileOf(job), run, this.clock());
  }

  /** If it halts, that is only after every run in flight has been kept or killed. */
  async runAll<T>(jobs: readonly Job<T>[]): Promise<Outcome<T>[]> {
    const settled = await Promise.allSettled(jobs.map((job) => this.run(job)));
    return settled.map((result) => {
      if (result.status === 'rejected') throw this.#failure ?? result.reason;
      return result.value;
    });
  }

  async run<T>(job: Job<T>): Promise<Outcome<T>> {
    const file = this.#fileOf(job);
    const outcome = await this.#once(job, file);
    if (outcome.crash === undefined) this.costs.set(basename(file, '.json'), outcome.costUsd);
    return outcome;
  }

  async #once<T>(job: Job<T>, file: string): Promise<Outcome<T>> {
    const known = readRun<T>(file) ?? (this.#inFlight.get(file) as Promise<Outcome<T>> | undefined);
    if (known) return known;
    this.#progress.asked++;
    const running = this.#withTries(job, file)
      .catch((error) => this.#halt(error))
      .finally(() => this.#inFlight.delete(file));
    this.#inFlight.set(file, running);
    return running;
  }

  /** Lends a clean copy, for a check that needs no agent. */
  withCopy<T>(work: (copy: Copy) => Promise<T>): Promise<T> {
    return this.#copySlots.within(async () => {
      this.#checkGoing();
      const template = join(this.#folder(), 'template');
      const copy = this.#idle.pop() ?? this.#newCopy(template);
      try {
        this.#template ??= makeTemplate(this.project, template, this.#options.hidden ?? [], this.signal);
        await this.#template.then(() => copy.reset(this.signal)).catch((error) => this.#halt(error));
        return await work(copy);
      } finally {
        this.#idle.push(copy);
      }
    });
  }

  #newCopy(template: string): Copy {
    const folder = join(this.#folder(), String(++this.#copies), basename(this.project.checkout.root));
    return new Copy(folder, template, this.config.agent.setup);
  }

  async close(): Promise<void> {
    this.#stop.abort();
    await Promise.allSettled(this.#inFlight.values());
    if (this.#scratch) removeAll(this.#scratch);
    if (this.budget.runs > 0) pruneRuns(this.project, this.clock());
  }

  /** Whatever went wrong first is what every job reports. */
  #halt(error: unknown): never {
    this.#failure ??= this.#options.signal?.aborted
      ? new Halt('interrupted', 'Interrupted. Run it again to go on from the finished runs.')
      : error;
    // At a cap, the runs in flight are paid for and may finish.
    if (!(error instanceof Halt && error.why === 'budget')) this.#stop.abort();
    throw this.#failure;
  }

  #folder(): string {
    this.#scratch ??= newScratch();
    return this.#scratch;
  }

  #checkGoing(): void {
    if (this.#failure) throw this.#failure;
    if (this.signal.aborted) this.#halt(this.signal.reason);
  }

  #fileOf({ key, task, files }: Job<unknown>): string {
    const skills = task.skills?.map(({ name, tree }) => [name, treeHash(tree)]);
    return runFile(this.project, [this.runner.id, this.config.agent.setup, key, { ...task, skills }, files]);
  }

  async #withTries<T>(job: Job<T>, cacheFile: string): Promise<Outcome<T>> {
    const attempt = (): Promise<Outcome<T>> =>
      job.task.tools.length > 0
        ? this.withCopy((copy) => this.#attempt(job, cacheFile, copy))
        : this.#attempt(job, cacheFile);
    let outcome = await attempt();
    if (outcome.crash !== undefined && !job.isProbe) {
      if (++this.#crashesInARow >= OUTAGE_CRASHES)
        throw new Halt('outage', `The agent keeps crashing: ${outcome.crash} Check it with \`atlas doctor --agent\`.`);
      outcome = await attempt();
    }
    this.#progress.done++;
    this.#options.onProgress?.({ ...this.#progress, usd: this.budget.usd });
    return outcome;
  }

  async #attempt<T>(job: Job<T>, cacheFile: string, copy?: Copy): Promise<Outcome<T>> {
    const scratch = mkdtempSync(join(this.#folder(), 's'));
    const folder = copy?.folder ?? join(scratch, 'empty');
    if (!copy) mkdirSync(folder);
    const files = Object.entries(job.files ?? {});
    for (const [path, text] of files) writeWhole(pathInside(folder, path), text);
    const changedFiles = copy?.watch(files.length === 0);
    try {
      const run = await this.#agentSlots.within(() => this.#start(job.task, folder, scratch));
      if (run.ending === 'crashed') throw new Unscorable(run.text);
      const value = await job.grade({ run, folder, changed: changedFiles?.() ?? [] });
      // A check that was cut off has failed for no fault of the run's.
      this.signal.throwIfAborted();
      const outcome = { value, tokens: run.tokens, costUsd: run.costUsd };
      if (!job.isProbe && job.isWorthKeeping?.(value) !== false) keepRun(cacheFile, outcome, this.clock());
      this.#crashesInARow = 0;
      return outcome;
    } catch (error) {
      if (!(error instanceof Unscorable)) throw error;
      this.signal.throwIfAborted();
      return { crash: capture(error.message, 300) };
    } finally {
      removeAll(scratch);
    }
  }

  /** The first run goes alone until the model answers, so that a refused login or a spent quota is met once. */
  async #start(task: Task, folder: string, scratch: string): Promise<AgentRun> {
    let onAnswering = (): void => {};
    if (this.#firstAnswer) await this.#firstAnswer;
    else
      this.#firstAnswer = new Promise((resolve) => {
        onAnswering = resolve;
      });
    try {
      this.#checkGoing();
      this.budget.admit();
      const run = await this.runner.run(task, { folder, scratch, signal: this.signal, onAnswering });
      this.budget.charge(run.costUsd);
      this.contextTokens = Math.max(this.contextTokens, run.contextTokens);
      if (run.ending !== 'login' && run.ending !== 'quota') return run;
      throw refusal(run.ending, run.text);
    } catch (error) {
      // Before those that wait are let go, so that none of them starts.
      return this.#halt(error);
    } finally {
      onAnswering();
    }
  }
}

function refusal(why: 'login' | 'quota', text: string): Halt {
  const [what, remedy] =
    why === 'login'
      ? ['login', 'Log in again, or replace the key. `atlas doctor --agent` tries the login of Claude Code.']
      : ['request, for its quota', 'Run it again later; the finished runs are kept.'];
  return new Halt(why, `The model refused the ${what} (${capture(text, 200)}). ${remedy}`);
}
