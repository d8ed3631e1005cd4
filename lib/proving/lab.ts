// Makes runs: in parallel, each in a clean copy, within the budget, and never the same one twice.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Config } from '../base/config.ts';
import { readCache, writeCache, writeWhole } from '../base/files.ts';
import { contentHash } from '../base/hash.ts';
import type { Project } from '../base/project.ts';
import { capture } from '../base/redact.ts';
import type { Clock } from '../base/time.ts';
import { treeHash } from '../library/files/tree.ts';
import { Budget } from './budget.ts';
import { Halt } from './halt.ts';
import type { AgentRun, AgentRunner, Task } from './runners/runner.ts';
import { Copy, makeTemplate, newScratch, removeAll } from './throwaway.ts';

const TRIES = 2;
/** This many crashes in a row are an outage. */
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
  readonly budget: Budget;
  /** Ends when the lab halts or the user interrupts. */
  readonly signal: AbortSignal;
  /** The largest request of the runs so far. Whoever watches it sets it back. */
  contextTokens = 0;
  readonly #options: LabOptions;
  readonly #stop = new AbortController();
  readonly #idle: Copy[] = [];
  readonly #waiting: (() => void)[] = [];
  readonly #inFlight = new Set<Promise<unknown>>();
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
    this.budget = new Budget(options.config.agent, options.isUnattended, options.clock);
    this.signal = options.signal ? AbortSignal.any([options.signal, this.#stop.signal]) : this.#stop.signal;
  }

  isFinished(job: Job<unknown>): boolean {
    return this.#kept(job) !== undefined;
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
    const kept = this.#kept(job);
    if (kept) return kept;
    this.#progress.asked++;
    const running = this.#withTries(job);
    this.#inFlight.add(running);
    try {
      return await running;
    } catch (error) {
      this.#failure ??= this.#options.signal?.aborted
        ? new Halt('interrupted', 'Interrupted. Run it again to go on from the finished runs.')
        : error;
      // At a cap, the runs in flight are paid for and may finish.
      if (!(error instanceof Halt && error.why === 'budget')) this.#stop.abort();
      throw this.#failure;
    } finally {
      this.#inFlight.delete(running);
    }
  }

  /** Lends a clean copy, for a check that needs no agent. */
  async withCopy<T>(work: (copy: Copy) => Promise<T>): Promise<T> {
    while (this.#copies >= this.config.agent.parallel && this.#idle.length === 0)
      await new Promise<void>((resolve) => this.#waiting.push(resolve));
    const template = join(this.#folder(), 'template');
    const copy =
      this.#idle.pop() ??
      new Copy(
        join(this.#folder(), String(++this.#copies), basename(this.project.checkout.root)),
        template,
        this.config.agent.setup,
      );
    try {
      this.#checkGoing();
      this.#template ??= makeTemplate(this.project, template, this.#options.hidden ?? [], this.signal);
      await this.#template;
      await copy.reset(this.signal);
      return await work(copy);
    } finally {
      this.#idle.push(copy);
      this.#waiting.shift()?.();
    }
  }

  async close(): Promise<void> {
    this.#stop.abort();
    await Promise.allSettled(this.#inFlight);
    if (this.#scratch) removeAll(this.#scratch);
  }

  #folder(): string {
    this.#scratch ??= newScratch();
    return this.#scratch;
  }

  #checkGoing(): void {
    if (this.#failure) throw this.#failure;
    this.signal.throwIfAborted();
  }

  #fileOf({ key, task, files }: Job<unknown>): string {
    const skills = task.skills?.map(({ name, tree }) => [name, treeHash(tree)]);
    const identity = [this.runner.id, this.config.agent.setup, key, { ...task, skills }, files];
    return this.project.local('runs', `${contentHash(JSON.stringify(identity)).slice(0, 24)}.json`);
  }

  #kept<T>(job: Job<T>): Outcome<T> | undefined {
    const kept = readCache<Outcome<T> & { v: number }>(this.#fileOf(job));
    return kept?.v === 1 ? kept : undefined;
  }

  async #withTries<T>(job: Job<T>): Promise<Outcome<T>> {
    let outcome: Outcome<T> = { crash: '' };
    for (let tries = 0; tries < TRIES && outcome.crash !== undefined; tries++) {
      outcome =
        job.task.tools.length > 0 ? await this.withCopy((copy) => this.#attempt(job, copy)) : await this.#attempt(job);
    }
    this.#progress.done++;
    this.#options.onProgress?.({ ...this.#progress, usd: this.budget.usd });
    return outcome;
  }

  async #attempt<T>(job: Job<T>, copy?: Copy): Promise<Outcome<T>> {
    const scratch = mkdtempSync(join(this.#folder(), 's'));
    const folder = copy?.folder ?? join(scratch, 'empty');
    mkdirSync(folder, { recursive: true });
    const files = Object.entries(job.files ?? {});
    for (const [path, text] of files) writeWhole(join(folder, path), text);
    const changedFiles = copy?.watch(files.length === 0);
    try {
      const run = await this.#start(job.task, folder, scratch);
      if (run.ending === 'crashed') throw new Unscorable(run.text);
      const value = await job.grade({ run, folder, changed: changedFiles?.() ?? [] });
      // A check that was cut off has failed for no fault of the run's.
      this.signal.throwIfAborted();
      const outcome = { value, tokens: run.tokens, costUsd: run.costUsd };
      writeCache(this.#fileOf(job), { v: 1, at: this.clock().toISOString(), ...outcome });
      this.#crashesInARow = 0;
      return outcome;
    } catch (error) {
      if (!(error instanceof Unscorable)) throw error;
      this.signal.throwIfAborted();
      const crash = capture(error.message, 300);
      if (++this.#crashesInARow >= OUTAGE_CRASHES) throw new Halt('outage', `The agent keeps crashing: ${crash}`);
      return { crash };
    } finally {
      rmSync(scratch, { recursive: true, force: true, maxRetries: 2 });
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
      const remedy =
        run.ending === 'login'
          ? 'Check the login with `atlas doctor --agent`.'
          : 'Run it again later; the finished runs are kept.';
      this.#failure ??= new Halt(
        run.ending,
        `The model refused the ${run.ending === 'login' ? 'login' : 'request, for its quota'}: ${capture(run.text, 200)} ${remedy}`,
      );
      throw this.#failure;
    } finally {
      onAnswering();
    }
  }
}
