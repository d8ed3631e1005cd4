// Wraps every command that runs an agent: states what will be spent, asks, shows progress and cleans up.

import { InvalidArgumentError } from 'commander';
import { dollars, spentThisWeek } from '../evals/budget.ts';
import { RunPool } from '../evals/run-pool.ts';
import { ClaudeRunner } from '../evals/runners/claude-runner.ts';
import { CommandRunner } from '../evals/runners/command-runner.ts';
import type { AgentRunner } from '../evals/runners/runner.ts';
import { sandboxProblem } from '../evals/sandbox.ts';
import { currentSession } from '../hosts/agent-session.ts';
import { UserError } from '../util/errors.ts';
import { oneLine, plural } from '../util/text.ts';
import { systemClock } from '../util/time.ts';
import type { AtlasCommand, JsonOption } from './atlas-command.ts';
import type { ProjectWithConfig } from './current-project.ts';
import { askYesNo, canAsk, printJson } from './terminal.ts';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const PROGRESS_MS = 15_000;

export interface SpendOptions extends JsonOption {
  model?: string;
  parallel?: number;
  maxRuns?: number;
  maxUsd?: number;
  yes?: boolean;
  dryRun?: boolean;
  /** False with --no-sandbox. */
  sandbox?: boolean;
  agentCommand?: string;
}

function positive(typed: string): number {
  if (Number(typed) > 0 && Number.isFinite(Number(typed))) return Number(typed);
  throw new InvalidArgumentError('Give a number above 0.');
}

export function wholeNumber(typed: string): number {
  if (/^[1-9]\d{0,5}$/.test(typed)) return Number(typed);
  throw new InvalidArgumentError('Give a whole number above 0.');
}

export function spendOptions(command: AtlasCommand): void {
  command
    .option('--model <model>', 'the setting agent.model by default, or else your usual one')
    .option('--parallel <n>', 'runs at once', wholeNumber)
    .option('--max-runs <n>', 'stop after this many runs', wholeNumber)
    .option('--max-usd <dollars>', 'stop after this much money', positive)
    .option('--dry-run', 'say what would be spent, and spend nothing')
    .option('-y, --yes', 'spend without asking')
    .option('--json', 'print as JSON');
}

function commandLine(typed: string): string {
  if (typed.trim() !== '') return typed;
  throw new InvalidArgumentError('Give a command that reads a prompt on standard input.');
}

/** Adds the two options that turn the sandbox off. They are not settings, so a cloned repository cannot set them. */
export function runnerOptions(command: AtlasCommand): void {
  command
    .option('--no-sandbox', "let the agent's commands reach whatever you can")
    .option('--agent-command <command>', 'run this agent, with no sandbox, in place of Claude Code', commandLine);
}

function runnerOf({ project, config }: ProjectWithConfig, { agentCommand, sandbox }: SpendOptions): AgentRunner {
  return agentCommand === undefined
    ? new ClaudeRunner(project, config.agent, sandbox !== false)
    : new CommandRunner(agentCommand, config.agent);
}

interface AgentWork<T> {
  /** Describes the runs to come, as in "60 runs of 6 cases". Undefined when all of them are cached. */
  plan(pool: RunPool): string | undefined;
  /** Lines to add to the terms. With no plan, they say why no run is needed. */
  notes?(pool: RunPool): string[];
  work(pool: RunPool): Promise<T>;
  hidden?: readonly string[];
  runner?: AgentRunner;
  /** False where no run gets Bash and no check has a command, so that no sandbox is needed. */
  runsCommands?: boolean;
}

/** Confirms the cost and runs the work. Undefined on a dry run or a "no". Terms and progress go to stderr. */
export async function spend<T>(
  current: ProjectWithConfig,
  options: SpendOptions,
  spending: AgentWork<T>,
): Promise<T | undefined> {
  const { project } = current;
  const { model, parallel, maxRuns, maxUsd } = options;
  const given = Object.entries({ model, parallel, maxRuns, maxUsd }).filter(([, value]) => value !== undefined);
  const config = { ...current.config, agent: { ...current.config.agent, ...Object.fromEntries(given) } };
  const runner = spending.runner ?? runnerOf({ project, config }, options);
  const interruption = new AbortController();
  const say = (line: string): unknown => process.stderr.write(`${process.stderr.isTTY ? '\r\x1b[K' : ''}${line}\n`);
  let shownAt = 0;
  const pool = new RunPool({
    project,
    config,
    runner,
    isUnattended: !canAsk() && currentSession() === undefined,
    clock: systemClock,
    signal: interruption.signal,
    hidden: spending.hidden,
    onPause: (seconds, reason) => say(`The model is busy, so runs wait for ${plural(seconds, 'second')} (${reason}).`),
    onProgress({ done, asked, usd }) {
      const text = `Runs: ${done} of ${asked} so far, ${dollars(usd)}`;
      if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
      else if (Date.now() - shownAt > PROGRESS_MS) {
        shownAt = Date.now();
        say(text);
      }
    },
  });

  const plan = spending.plan(pool);
  const notes = spending.notes?.(pool);
  if (plan === undefined && options.dryRun) for (const line of notes ?? []) say(line);
  if (plan === undefined && !options.yes) pool.budget.forbidRuns();
  if (plan !== undefined) {
    const needsSandbox = runner.isConfined && spending.runsCommands !== false;
    const [terms, problem] = await Promise.all([termsOf(pool, plan), needsSandbox && sandboxProblem()]);
    for (const line of [...terms, ...(notes ?? [])]) say(line);
    if (problem) throw new UserError(`Nothing was spent. ${problem}`);
    if (!options.dryRun && !options.yes && !canAsk())
      throw new UserError('Nothing was spent, since there is no terminal to ask on. Add --yes to go ahead.');
  }
  if (options.dryRun && options.json) {
    const { model = null, payer = null } = plan === undefined ? {} : await runner.terms();
    const caps = { maxRuns: config.agent.maxRuns, maxUsd: config.agent.maxUsd };
    printJson({ applied: false, terms: { plan: plan ?? null, model, payer, ...caps, notes } });
  }
  if (options.dryRun || (plan !== undefined && !options.yes && !(await askYesNo('Go ahead?', false))))
    return void say(`${plan === undefined ? 'It would make no run of a model. ' : ''}Nothing was spent.`);

  const interrupt = (): void => interruption.abort();
  for (const signal of STOP_SIGNALS) process.on(signal, interrupt);
  try {
    return await spending.work(pool);
  } finally {
    await pool.close();
    for (const signal of STOP_SIGNALS) process.off(signal, interrupt);
    if (pool.budget.runs > 0) say(`Spent: ${plural(pool.budget.runs, 'run')}, ${dollars(pool.budget.usd)}.`);
  }
}

async function termsOf({ runner, config, clock, isUnattended }: RunPool, plan: string): Promise<string[]> {
  const { model, payer } = await runner.terms();
  const { maxRuns, maxUsd, runUsd, weeklyUsd, setup } = config.agent;
  return [
    `To run: ${plan}.`,
    `Model: ${oneLine(model)}. Paid by: ${oneLine(payer)}.`,
    `Cap: ${plural(maxRuns, 'run')} and ${dollars(maxUsd)}, at most ${dollars(runUsd)} a run.`,
    ...(isUnattended
      ? [`Unattended work has spent ${dollars(spentThisWeek(clock()))} of its weekly ${dollars(weeklyUsd)}.`]
      : []),
    ...(setup ? [`Each copy is first prepared, outside the sandbox, by: ${oneLine(setup)}`] : []),
    ...(runner.isConfined ? [] : ["No sandbox: the agent's commands can reach whatever you can."]),
  ];
}
