import { InvalidArgumentError, Option } from 'commander';
import { MAX_CONFIG_BYTES, type RunConfig, readRunConfig } from '../../evolve/loop/run-config.ts';
import type { TaskBudget } from '../../evolve/loop/task-budget.ts';
import {
  type ActionObjection,
  type ReportedStep,
  type TaskDirective,
  UnattendedTask,
} from '../../evolve/loop/unattended-task.ts';
import { type Escalation, STOP_REASONS, type WorkStop } from '../../evolve/loop/work-log.ts';
import { allWork, findWork, type WorkReport, workReportOf, workSummaryOf } from '../../evolve/loop/work-summary.ts';
import { currentSession } from '../../hosts/claude-code/environment.ts';
import { isApproved, saveRequest } from '../../project/approvals.ts';
import { typedNumber } from '../../project/config/parse.ts';
import { UserError } from '../../util/errors.ts';
import { oneLine } from '../../util/text.ts';
import { systemClock } from '../../util/time.ts';
import { approvalPromptFor } from '../approval-prompt.ts';
import type { AtlasCommand, JsonOption } from '../atlas-command.ts';
import { projectTakingPart, thisProject } from '../current-project.ts';
import { directiveText, summaryLine, workReportLines } from '../loop-text.ts';
import { EXIT, print, printJson } from '../terminal.ts';
import { readInput, type TextOptions, textOptions } from '../text-input.ts';

const INSTEAD: Record<ActionObjection['kind'], string> = {
  stopped: 'Take no further action on it.',
  unsafe: 'Find a safe way, or stop with --reason unsafe.',
  failed: 'Do something different.',
};

function words(typed: string): string {
  if (oneLine(typed) === '') throw new InvalidArgumentError('It is empty. Say it in a few words.');
  return typed;
}

function count(typed: string): number {
  const number = typedNumber(typed);
  if (number === undefined || !Number.isSafeInteger(number))
    throw new InvalidArgumentError('Give a whole number, as in 30 or 150k.');
  return number;
}

function money(typed: string): number {
  const number = typedNumber(typed.replace(/^\$/, ''));
  if (number === undefined || !Number.isFinite(number))
    throw new InvalidArgumentError('Give dollars, as in 5 or 0.25.');
  return number;
}

const repeated = (typed: string, earlier: string[] = []): string[] => [...earlier, words(typed)];

const actionOptions = (command: AtlasCommand): AtlasCommand =>
  command
    .requiredOption('--step <step>', 'the part of the goal; keep its name until its check passes', words)
    .requiredOption('--action <action>', 'the change or the command, not the check that follows it', words);

export function addLoop(program: AtlasCommand): void {
  const loop = program.define('loop', "Keep an agent's unattended work within its limits").examples('atlas loop show');
  const verb = (usage: string, description: string, example: string): AtlasCommand =>
    loop.define(usage, description).examples(`atlas loop ${example}`).option('--json', 'print as JSON');

  verb(
    'start <name>',
    'Start a task from a run config on standard input or in flags, or resume one',
    'start fix-build < run.yaml',
  )
    .option('--goal <goal>', 'what is to be true at the end', words)
    .option('--check <check>', 'the command that proves it; the agent runs it', words)
    .option('--max-steps <count>', 'the budget in steps; 30 by default', count)
    .option('--max-minutes <count>', 'the budget in time; 120 by default', count)
    .option('--max-usd <dollars>', 'the budget in money, for steps that give --cost-usd; none by default', money)
    .option('--context-tokens <count>', 'the context ceiling; 150k by default', count)
    .option('--unsafe <phrase>', 'words that make an action unsafe, in place of the defaults; repeatable', repeated)
    .option('--decision <words>', "the user's answer, to resume a task that waits for one", words)
    .use(textOptions)
    .action(runStart);
  verb(
    'ask <name>',
    'Ask before an action; exit 1 if it has failed already or is unsafe',
    "ask fix-build --step types --action 'git push'",
  )
    .use(actionOptions)
    .option('--approach <approach>', 'the idea behind the action', words)
    .action(runAsk);
  verb(
    'step <name>',
    'Record a step and get the next directive; exit 1 when the agent must stop',
    "step fix-build --step types --approach 'add the import' --action 'import User in api.ts' --result passed",
  )
    .use(actionOptions)
    .requiredOption('--approach <approach>', 'the idea behind the action', words)
    .addOption(
      new Option('--result <result>', "of the step's check; done is a pass of the run config's check")
        .choices(['passed', 'failed', 'done'])
        .makeOptionMandatory(),
    )
    .option('--error <text>', 'with failed: what the check printed, with its counts')
    .option('--ran <check>', "with done: the run config's check, as it was run")
    .option('--evidence <text>', 'with done: what it printed')
    .option('--context-tokens <count>', "how full the agent's context is", count)
    .option('--cost-usd <dollars>', 'what this step cost, if that is known', money)
    .action(runStep);
  verb('extend <name>', "Raise a task's budget and go on; needs the user's approval", 'extend fix-build --max-steps 50')
    .option('--max-steps <count>', 'the new total of steps', count)
    .option('--max-minutes <count>', 'the new total of minutes', count)
    .option('--max-usd <dollars>', 'the new total in money', money)
    .action(runExtend);
  verb(
    'narrow <name>',
    'Settle for a part of a goal that is stuck, once',
    "narrow fix-build --goal 'The server builds' --check 'make server' --why 'The client needs a licence'",
  )
    .requiredOption('--goal <goal>', 'the part that can be reached', words)
    .requiredOption('--check <check>', 'the command that proves that part', words)
    .requiredOption('--why <why>', 'what is left out, and why', words)
    .action(runNarrow);
  verb(
    'stop <name>',
    'Stop a task, and say what a person has to know',
    "stop fix-build --reason unsafe --next 'git push origin fix'",
  )
    .addOption(
      new Option('--reason <reason>', 'blocked, budget and no-progress need an escalation; the others need --next')
        .choices(STOP_REASONS.filter((reason) => reason !== 'waiting'))
        .makeOptionMandatory(),
    )
    .option('--tried <attempt>', 'escalation: what was tried; repeatable', repeated)
    .option('--why <why>', 'escalation: why it is stuck', words)
    .option('--decision <question>', 'escalation: what the person has to decide', words)
    .option('--recommendation <option>', 'escalation: what you would choose', words)
    .option('--next <step>', 'the step that comes next', words)
    .action(runStop);
  verb('show [name]', 'List all unattended work, or print what is needed to resume one', 'show fix-build').action(
    runShow,
  );
  verb('dismiss <name>', 'Take stopped work off the list of what waits for you', 'dismiss fix-build').action(
    runDismiss,
  );
}

function withTask<T>(name: string, work: (task: UnattendedTask) => T): Promise<T> {
  return UnattendedTask.change(projectTakingPart(), name, systemClock, work);
}

function failIfStopped(directive: TaskDirective): void {
  if (directive.do === 'stop' || directive.do === 'narrow-or-escalate') process.exitCode = EXIT.checkFailed;
}

function printReport(report: WorkReport, { json }: JsonOption): void {
  if (json) printJson(report);
  else print(...workReportLines(report));
}

async function runStart(
  name: string,
  options: Partial<RunConfig> & JsonOption & TextOptions & { decision?: string },
): Promise<void> {
  const { json, decision, text: given, textFile, ...flags } = options;
  const text = await readInput({ text: given, textFile }, MAX_CONFIG_BYTES);
  const givesOnlyBudget = !text && !flags.goal && (flags.maxSteps ?? flags.maxMinutes ?? flags.maxUsd) !== undefined;
  await withTask(name, (task) => {
    if (task.exists && givesOnlyBudget)
      throw new UserError(
        `${name} has a budget already. \`atlas loop extend ${name}\` takes these flags, and asks the user.`,
      );
    task.start(readRunConfig(text, flags), decision, currentSession() !== undefined);
    failIfStopped(task.directive);
    printReport(workReportOf(task), { json });
  });
}

async function runExtend(name: string, { json, ...raised }: Partial<TaskBudget> & JsonOption): Promise<void> {
  const project = projectTakingPart();
  const { request } = await withTask(name, (task) => task.planExtension(raised));
  // The lock is not held while a person thinks.
  const ask = json ? undefined : approvalPromptFor(project);
  if (ask && !isApproved(project, request)) await ask(request);
  await withTask(name, (task) => {
    if (task.extend(raised)) {
      failIfStopped(task.directive);
      return printReport(workReportOf(task), { json });
    }
    process.exitCode = EXIT.checkFailed;
    if (ask) return print('Not approved. The budget is as it was.');
    const id = saveRequest(project, request);
    if (json) return printJson({ ...workReportOf(task), approval: { id, summary: request.summary } });
    print(
      `Not extended yet. This needs the user's approval: ${request.summary}`,
      `They type /atlas approve ${id} in Claude Code, or run \`atlas approve ${id}\` at their own terminal. Then run this command again.`,
    );
  });
}

async function runAsk(name: string, options: Pick<ReportedStep, 'step' | 'action'> & JsonOption): Promise<void> {
  const objection = await withTask(name, (task) => task.objectionTo(options));
  if (objection) process.exitCode = EXIT.checkFailed;
  if (options.json) return printJson({ allowed: !objection, objection: objection ?? null });
  print(objection ? `No: ${objection.why}. ${INSTEAD[objection.kind]}` : 'Go ahead.');
}

function runStep(name: string, { json, ...report }: ReportedStep & JsonOption): Promise<void> {
  return withTask(name, (task) => {
    const classified = task.step(report);
    const { directive, config, log } = task;
    const steps = log.attempts.length;
    failIfStopped(directive);
    const { closer = false, why = null } = classified;
    if (json) return printJson({ steps, class: classified.class, why, closer, directive });
    const reason = closer ? 'it came closer' : why;
    print(
      `Step ${steps} of ${config.maxSteps}: ${classified.class}${reason ? `, since ${reason}` : ''}.`,
      directiveText(directive),
    );
  });
}

function runNarrow(name: string, options: Record<'goal' | 'check' | 'why', string> & JsonOption): Promise<void> {
  return withTask(name, (task) => {
    task.narrow(options.goal, options.check, options.why);
    printReport(workReportOf(task), options);
  });
}

type StopOptions = Pick<WorkStop, 'reason'> & Partial<Escalation> & JsonOption & { next?: string };

function stopFrom({ reason, next, tried, why, decision, recommendation }: StopOptions): WorkStop {
  if (reason === 'done')
    throw new UserError('done needs evidence of the check. Use `atlas loop step --result done --ran … --evidence …`.');
  if (tried && why && decision && recommendation)
    return { reason, detail: next ? `Next: ${next}` : why, escalation: { tried, why, decision, recommendation } };
  const parts = Object.entries({ tried, why, decision, recommendation });
  const missing = parts.flatMap(([flag, value]) => (value ? [] : `--${flag}`));
  if (['blocked', 'budget', 'no-progress'].includes(reason) || missing.length < parts.length)
    throw new UserError(`An escalation has four parts. Add ${missing.join(', ')}.`);
  if (!next) throw new UserError('Whoever takes over must know the step that comes next. Add --next.');
  return { reason, detail: `Next: ${next}` };
}

function runStop(name: string, options: StopOptions): Promise<void> {
  const stop = stopFrom(options);
  return withTask(name, (task) => {
    task.stop(stop);
    if (options.json) return printJson(workReportOf(task));
    print(`Stopped (${stop.reason}).${task.log.needsPerson ? ' It waits for the user in `atlas status`.' : ''}`);
  });
}

function runShow(name: string | undefined, options: JsonOption): void {
  const project = thisProject();
  if (name !== undefined) {
    printReport(workReportOf(new UnattendedTask(project, findWork(project, name, systemClock), systemClock)), options);
    return;
  }
  const work = allWork(project, systemClock).map(workSummaryOf);
  if (options.json) printJson({ work });
  else print(work.map(summaryLine).join('\n') || 'No unattended work yet. `atlas loop start` starts a task.');
}

function runDismiss(name: string, options: JsonOption): void {
  const log = findWork(projectTakingPart(), name, systemClock);
  if (!log.needsPerson) throw new UserError(`${name} does not wait for you. \`atlas status\` lists what does.`);
  log.dismiss();
  if (options.json) printJson(workSummaryOf(log));
  else print(`Dismissed ${name}. It stays stopped, and its log is kept.`);
}
