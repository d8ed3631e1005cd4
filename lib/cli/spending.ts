// Every command that runs an agent goes through here: it says what will be spent, asks, shows progress and cleans up.
import { type Command, InvalidArgumentError } from 'commander';
import { dollars, spentThisWeek } from '../evals/budget.ts';
import { sandboxProblem } from '../evals/confined.ts';
import { Lab } from '../evals/lab.ts';
import { ClaudeRunner } from '../evals/runners/claude-runner.ts';
import { CommandRunner } from '../evals/runners/command-runner.ts';
import type { AgentRunner } from '../evals/runners/runner.ts';
import { currentSession } from '../hosts/claude-code/environment.ts';
import { UserError } from '../util/errors.ts';
import { oneLine, plural } from '../util/text.ts';
import { systemClock } from '../util/time.ts';
import type { Current } from './current-project.ts';
import type { JsonOption } from './define.ts';
import { ask, canAsk, printJson } from './terminal.ts';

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

export function withSpendOptions(command: Command): Command {
  return command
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

/** Both give up the sandbox. They are flags and never settings, so that a cloned repository cannot choose them. */
export function withRunnerOptions(command: Command): Command {
  return command
    .option('--no-sandbox', "let the agent's commands reach whatever you can")
    .option('--agent-command <command>', 'run this agent, with no sandbox, in place of Claude Code', commandLine);
}

function runnerOf({ project, config }: Current, { agentCommand, sandbox }: SpendOptions): AgentRunner {
  return agentCommand === undefined
    ? new ClaudeRunner(project, config.agent, sandbox !== false)
    : new CommandRunner(agentCommand, config.agent);
}

export interface Spending<T> {
  /** What is about to be run, as in "60 runs of 6 cases". Undefined where every run is finished already. */
  plan(lab: Lab): string | undefined;
  work(lab: Lab): Promise<T>;
  hidden?: readonly string[];
  runner?: AgentRunner;
  /** False where no run gets Bash and no check has a command, so that no sandbox is needed. */
  runsCommands?: boolean;
}

/** The terms and the progress go to stderr, so that stdout is the result alone. Undefined if nothing was to be spent. */
export async function spend<T>(current: Current, options: SpendOptions, spending: Spending<T>): Promise<T | undefined> {
  const { project } = current;
  const { model, parallel, maxRuns, maxUsd } = options;
  const given = Object.entries({ model, parallel, maxRuns, maxUsd }).filter(([, value]) => value !== undefined);
  const config = { ...current.config, agent: { ...current.config.agent, ...Object.fromEntries(given) } };
  const runner = spending.runner ?? runnerOf({ project, config }, options);
  const interruption = new AbortController();
  const say = (line: string): unknown => process.stderr.write(`${process.stderr.isTTY ? '\r\x1b[K' : ''}${line}\n`);
  let shownAt = 0;
  const lab = new Lab({
    project,
    config,
    runner,
    isUnattended: !canAsk() && currentSession() === undefined,
    clock: systemClock,
    signal: interruption.signal,
    hidden: spending.hidden,
    onProgress({ done, asked, usd }) {
      const text = `Runs: ${done} of ${asked} so far, ${dollars(usd)}`;
      if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
      else if (Date.now() - shownAt > PROGRESS_MS) {
        shownAt = Date.now();
        say(text);
      }
    },
  });

  const plan = spending.plan(lab);
  lab.budget.isAgreed = plan !== undefined || options.yes === true;
  if (plan !== undefined) {
    const needsSandbox = runner.isConfined && spending.runsCommands !== false;
    const [terms, problem] = await Promise.all([termsOf(lab, plan), needsSandbox && sandboxProblem()]);
    for (const line of terms) say(line);
    if (problem) throw new UserError(`Nothing was spent. ${problem}`);
    if (!options.dryRun && !options.yes && !canAsk())
      throw new UserError('Nothing was spent, since there is no terminal to ask on. Add --yes to go ahead.');
  }
  if (options.dryRun && options.json) {
    const { model = null, payer = null } = plan === undefined ? {} : await runner.terms();
    const caps = { maxRuns: config.agent.maxRuns, maxUsd: config.agent.maxUsd };
    printJson({ applied: false, terms: { plan: plan ?? null, model, payer, ...caps } });
  }
  if (options.dryRun || (plan !== undefined && !options.yes && !(await ask('Go ahead?', false))))
    return void say(`${plan === undefined ? 'It would make no run of a model. ' : ''}Nothing was spent.`);

  const interrupt = (): void => interruption.abort();
  for (const signal of STOP_SIGNALS) process.on(signal, interrupt);
  try {
    return await spending.work(lab);
  } finally {
    await lab.close();
    for (const signal of STOP_SIGNALS) process.off(signal, interrupt);
    if (lab.budget.runs > 0) say(`Spent: ${plural(lab.budget.runs, 'run')}, ${dollars(lab.budget.usd)}.`);
  }
}

async function termsOf({ runner, config, clock, isUnattended }: Lab, plan: string): Promise<string[]> {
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
