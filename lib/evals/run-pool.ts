// Runs agent jobs in parallel and within a budget, each in a clean copy of the checkout. Finished runs are cached.
import { mkdirSync, mkdtempSync } from 'node:fs';
import { basename, join } from 'node:path';
import { treeHash } from '../library/files/tree.ts';
import type { Config } from '../project/config/schema.ts';
import type { Project } from '../project/project.ts';
import { writeAtomic } from '../storage/files.ts';
import { toStorableText } from '../util/redact.ts';
import { plural } from '../util/text.ts';
import type { Clock } from '../util/time.ts';
import { Backoff } from './backoff.ts';
import { RunBudget } from './budget.ts';
import { CheckoutCopy, makeTemplate, pathInside, tryRemove } from './checkout-copy.ts';
import { HaltError } from './halt.ts';
import { ProjectContext } from './project-context.ts';
import { type CachedRun, cacheRun, pruneRuns, readCachedRun, runFile } from './run-cache.ts';
import type { AgentRun, AgentRunner, AgentTask, RunFolders } from './runners/runner.ts';
import { makeScratchFolder, makeTemporaryFolder, removeScratchFolder } from './scratch-folder.ts';
import { Semaphore } from './semaphore.ts';

/** This many crashed jobs in a row are an outage. Retries do not count, since they bunch up at the queue's end. */
const OUTAGE_CRASHES = 4;

interface RunPoolOptions {
  project: Project;
  config: Config;
  runner: AgentRunner;
  clock: Clock;
  isUnattended: boolean;
  signal?: AbortSignal;
  /** Paths to leave out of every copy, relative to the checkout's root. */
  hidden?: readonly string[];
  onProgress?(progress: { done: number; asked: number; usd: number }): void;
  /** Called when the runs pause because the model's service is busy. */
  onPause?(seconds: number, reason: string): void;
}

/** A finished run, as handed to `grade` before its copy is reset. */
export interface RunResult {
  run: AgentRun;
  folder: string;
  /** The files that the agent created, changed or removed. */
  changed: string[];
}

export interface RunJob<T> {
  /** Identifies the run in the cache, with `task` and `files`. It must include everything that `grade` depends on. */
  key: readonly unknown[];
  task: AgentTask;
  /** Files to write into the copy before the run. A job with no tools gets an empty folder in place of a copy. */
  files?: Readonly<Record<string, string>>;
  /** Gives the run the project's instructions, brief and skills, but for the skills named here. */
  projectWithout?: readonly string[];
  /** Marks a health check, which is never retried or cached. */
  isProbe?: boolean;
  /** Whether to cache this result. Return false to have the job run again when it is next requested. */
  isWorthKeeping?(value: T): boolean;
  /** Turns the run into the value that is cached, which must be plain JSON and already redacted. */
  grade(runResult: RunResult): T | Promise<T>;
}

export type RunOutcome<T> =
  (CachedRun<T> & { crash?: undefined; isBusy?: undefined }) | { value?: undefined; crash: string; isBusy?: true };

/** Thrown by `grade` for a run that cannot be scored. */
export class UnscorableError extends Error {}

export class RunPool {
  readonly project: Project;
  readonly config: Config;
  readonly runner: AgentRunner;
  readonly clock: Clock;
  readonly isUnattended: boolean;
  readonly budget: RunBudget;
  /** Aborted when the pool halts or closes, or the user interrupts. */
  readonly signal: AbortSignal;
  /** The original cost of each run requested so far, by run id. Cached runs are included. */
  readonly costs = new Map<string, number>();
  readonly #options: RunPoolOptions;
  readonly #context: ProjectContext;
  readonly #backoff: Backoff;
  readonly #stop = new AbortController();
  readonly #idleCopies: CheckoutCopy[] = [];
  readonly #copyLimit: Semaphore;
  // Agents and copies have separate limits: a run without tools needs no copy, and a judge runs while one is held.
  readonly #agentLimit: Semaphore;
  /** The runs in progress, by cache file, so that a job requested twice runs once. */
  readonly #inFlight = new Map<string, Promise<RunOutcome<unknown>>>();
  readonly #contextSizes: number[] = [];
  readonly #progress = { done: 0, asked: 0 };
  #scratch: string | undefined;
  #template: Promise<void> | undefined;
  #copyCount = 0;
  #crashesInARow = 0;
  #failure: unknown;
  #firstAnswer: Promise<void> | undefined;

  constructor(options: RunPoolOptions) {
    ({ project: this.project, config: this.config, runner: this.runner, clock: this.clock } = options);
    this.#options = options;
    this.#context = new ProjectContext(options.project, options.config);
    this.#copyLimit = new Semaphore(options.config.agent.parallel);
    this.#agentLimit = new Semaphore(options.config.agent.parallel);
    this.isUnattended = options.isUnattended;
    this.budget = new RunBudget(options.config.agent, options.isUnattended, options.clock);
    this.signal = options.signal ? AbortSignal.any([options.signal, this.#stop.signal]) : this.#stop.signal;
    this.#backoff = new Backoff(options.config.agent.runSeconds, this.signal, options.onPause);
  }

  /** Returns the result of `work`, and the largest context of the runs made meanwhile (0 if there were none). */
  async measureContext<T>(work: () => T | Promise<T>): Promise<{ value: T; contextTokens: number }> {
    const earlier = this.#contextSizes.length;
    const value = await work();
    return { value, contextTokens: Math.max(0, ...this.#contextSizes.slice(earlier)) };
  }

  isFinished(job: RunJob<unknown>): boolean {
    return readCachedRun(this.#cacheFileOf(job)) !== undefined;
  }

  /** Returns the job's run id, which is the same on every machine that would make the same run. */
  idOf(job: RunJob<unknown>): string {
    return basename(this.#cacheFileOf(job), '.json');
  }

  /** Caches a run that another machine made. */
  adopt<T>(job: RunJob<T>, run: CachedRun<T>): void {
    cacheRun(this.#cacheFileOf(job), run, this.clock());
  }

  /** Runs all jobs. On a halt, it throws only after every run in flight has been cached or killed. */
  async runAll<T>(jobs: readonly RunJob<T>[]): Promise<RunOutcome<T>[]> {
    const settled = await Promise.allSettled(jobs.map((job) => this.run(job)));
    return settled.map((result) => {
      if (result.status === 'rejected') throw this.#failure ?? result.reason;
      return result.value;
    });
  }

  async run<T>(job: RunJob<T>): Promise<RunOutcome<T>> {
    const file = this.#cacheFileOf(job);
    const outcome = await this.#runOnce(job, file);
    if (outcome.crash === undefined) this.costs.set(basename(file, '.json'), outcome.costUsd);
    return outcome;
  }

  async #runOnce<T>(job: RunJob<T>, file: string): Promise<RunOutcome<T>> {
    const known = readCachedRun<T>(file) ?? (this.#inFlight.get(file) as Promise<RunOutcome<T>> | undefined);
    if (known) return known;
    this.#progress.asked++;
    const running = this.#runWithRetry(job, file)
      .catch((error) => this.#halt(error))
      .finally(() => this.#inFlight.delete(file));
    this.#inFlight.set(file, running);
    return running;
  }

  /** Calls `work` with a clean copy of the checkout, which is reused afterwards. */
  withCopy<T>(work: (copy: CheckoutCopy) => Promise<T>): Promise<T> {
    return this.#copyLimit.run(async () => {
      this.#throwIfHalted();
      const template = join(this.#scratchFolder(), 'template');
      const copy = this.#idleCopies.pop() ?? this.#newCopy(template);
      try {
        this.#template ??= makeTemplate(this.project, template, this.#options.hidden ?? [], this.signal);
        await this.#template.then(() => copy.reset(this.signal)).catch((error) => this.#halt(error));
        return await work(copy);
      } finally {
        this.#idleCopies.push(copy);
      }
    });
  }

  /** Calls `work` with a temporary folder that nothing else uses. */
  async withTemporaryFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
    const folder = makeTemporaryFolder(this.#scratchFolder());
    try {
      return await work(folder);
    } finally {
      tryRemove(folder);
    }
  }

  #newCopy(template: string): CheckoutCopy {
    const folder = join(this.#scratchFolder(), String(++this.#copyCount), basename(this.project.checkout.root));
    return new CheckoutCopy(folder, template, this.config.agent.setup);
  }

  async close(): Promise<void> {
    this.#stop.abort();
    await Promise.allSettled(this.#inFlight.values());
    if (this.#scratch) removeScratchFolder(this.#scratch);
    if (this.budget.runs > 0) pruneRuns(this.project, this.clock());
  }

  /** Stops the pool and throws. Every job reports the first error, not the aborts that follow from it. */
  #halt(error: unknown): never {
    this.#failure ??= this.#options.signal?.aborted
      ? new HaltError('interrupted', 'Interrupted. Run it again to go on from the finished runs.')
      : error;
    // A budget cap lets the runs in flight finish, since they are already paid for.
    if (!(error instanceof HaltError && error.why === 'budget')) this.#stop.abort();
    throw this.#failure;
  }

  #scratchFolder(): string {
    this.#scratch ??= makeScratchFolder();
    return this.#scratch;
  }

  #throwIfHalted(): void {
    if (this.#failure) throw this.#failure;
    if (this.signal.aborted) this.#halt(this.signal.reason);
  }

  #cacheFileOf({ key, task, files, projectWithout }: RunJob<unknown>): string {
    const skills = task.skills?.map(({ name, tree }) => [name, treeHash(tree)]);
    const identity = [this.runner.id, this.config.agent.setup, key, { ...task, skills }, files];
    const context = projectWithout && this.#context.idOf(projectWithout);
    return runFile(this.project, context ? [...identity, context] : identity);
  }

  async #runWithRetry<T>(job: RunJob<T>, cacheFile: string): Promise<RunOutcome<T>> {
    const attemptOnce = (): Promise<RunOutcome<T>> =>
      job.task.tools.length > 0
        ? this.withCopy((copy) => this.#attempt(job, cacheFile, copy))
        : this.#attempt(job, cacheFile);
    const attempt = async (): Promise<RunOutcome<T>> => {
      let tried = await attemptOnce();
      while (tried.isBusy && !job.isProbe) tried = await attemptOnce();
      return tried;
    };
    let outcome = await attempt();
    if (outcome.crash !== undefined && !job.isProbe) {
      if (++this.#crashesInARow >= OUTAGE_CRASHES)
        throw new HaltError(
          'outage',
          `The agent keeps crashing: ${outcome.crash} Check it with \`atlas doctor --agent\`.`,
        );
      outcome = await attempt();
    }
    this.#progress.done++;
    this.#options.onProgress?.({ ...this.#progress, usd: this.budget.usd });
    return outcome;
  }

  async #attempt<T>(job: RunJob<T>, cacheFile: string, copy?: CheckoutCopy): Promise<RunOutcome<T>> {
    const scratch = mkdtempSync(join(this.#scratchFolder(), 's'));
    const folder = copy?.folder ?? join(scratch, 'empty');
    if (!copy) mkdirSync(folder);
    const files = Object.entries(job.files ?? {});
    for (const [path, text] of files) writeAtomic(pathInside(folder, path), text);
    const changedFiles = copy?.watch(files.length === 0);
    try {
      const task = job.projectWithout ? await this.#context.addTo(job.task, job.projectWithout) : job.task;
      const run = await this.#agentLimit.run(() =>
        this.withTemporaryFolder((temporary) => this.#startAgent(task, { folder, scratch, temporary }, job.isProbe)),
      );
      if (run.ending === 'busy') return { crash: toStorableText(run.text, 300), isBusy: true };
      if (run.ending === 'crashed') throw new UnscorableError(run.text);
      const value = await job.grade({ run, folder, changed: changedFiles?.() ?? [] });
      // An abort may have killed a check's command, and that false failure must not be cached.
      this.signal.throwIfAborted();
      const outcome = { value, tokens: run.tokens, costUsd: run.costUsd };
      if (!job.isProbe && job.isWorthKeeping?.(value) !== false) cacheRun(cacheFile, outcome, this.clock());
      this.#crashesInARow = 0;
      return outcome;
    } catch (error) {
      if (!(error instanceof UnscorableError)) throw error;
      this.signal.throwIfAborted();
      return { crash: toStorableText(error.message, 300) };
    } finally {
      tryRemove(scratch);
    }
  }

  /** Starts the agent. Other runs wait until the first has an answer, so a bad login or quota fails only once. */
  async #startAgent(task: AgentTask, folders: RunFolders, isProbe = false): Promise<AgentRun> {
    let onAnswering = (): void => {};
    if (this.#firstAnswer) await this.#firstAnswer;
    else
      this.#firstAnswer = new Promise((resolve) => {
        onAnswering = resolve;
      });
    try {
      await this.#backoff.wait();
      this.#throwIfHalted();
      this.budget.admit();
      const run = await this.runner.run(task, { ...folders, signal: this.signal, onAnswering });
      this.budget.charge(run.costUsd);
      this.#contextSizes.push(run.contextTokens);
      if (run.ending === 'login' || run.ending === 'quota') throw refusalError(run.ending, run.text);
      if (run.ending !== 'busy') this.#backoff.reset();
      else if (!isProbe) this.#pauseAfter(run);
      return run;
    } catch (error) {
      // Halts before `finally` releases the waiting runs, so that none of them starts.
      return this.#halt(error);
    } finally {
      onAnswering();
    }
  }

  /** Holds back every run that has not started. Throws once the service has been busy for as long as a run may take. */
  #pauseAfter({ text, isUnanswered }: AgentRun): void {
    if (isUnanswered) this.budget.refund();
    const reason = toStorableText(text, 200);
    if (this.#backoff.pause(reason)) return;
    throw new HaltError(
      'outage',
      `The model's service was still busy after ${plural(this.config.agent.runSeconds, 'second')} of waiting (${reason}). Run it again later, or with a lower --parallel; the finished runs are kept.`,
    );
  }
}

function refusalError(why: 'login' | 'quota', text: string): HaltError {
  const [what, remedy] =
    why === 'login'
      ? ['login', 'Log in again, or replace the key. `atlas doctor --agent` tries the login of Claude Code.']
      : ['request, for its quota', 'Run it again later; the finished runs are kept.'];
  return new HaltError(why, `The model refused the ${what} (${toStorableText(text, 200)}). ${remedy}`);
}
