// Words the output of `atlas loop`.

import { dollars } from '../evals/budget.ts';
import type { TaskDirective } from '../evolve/loop/unattended-task.ts';
import { escalationText } from '../evolve/loop/work-log.ts';
import type { StopReport, WorkReport, WorkSummary } from '../evolve/loop/work-summary.ts';
import { quoted } from '../util/quoted.ts';
import { oneLine, plural } from '../util/text.ts';

const whole = (text: string): string => quoted(oneLine(text), 1000);
const listed = (texts: readonly string[]): string => texts.map(whole).join(', ');

export function directiveText(directive: TaskDirective): string {
  if (directive.do === 'continue') return 'Continue.';
  if (directive.do === 'change-approach')
    return `Diagnose, then change approach: ${directive.left} left. Tried: ${listed(directive.tried)}.`;
  if (directive.do === 'narrow-or-escalate')
    return `No approach is left. Narrow the goal, or stop and escalate. Tried: ${listed(directive.tried)}.`;
  return `Stop (${directive.reason}): ${oneLine(directive.why).replace(/\.$/, '')}.`;
}

export function stopLines({ reason, detail, escalation }: StopReport): string[] {
  const heading = `Stopped (${reason})${escalation?.why === detail ? '.' : `: ${detail}`}`;
  return [heading, ...(escalation ? escalationText(escalation) : [])].map(oneLine);
}

export function summaryLine({ name, goal, steps, stop, needsPerson }: WorkSummary): string {
  const state = stop ? `stopped (${stop.reason})${needsPerson ? ', waits for you' : ''}` : 'not stopped';
  return `${name}: ${state}, ${plural(steps, 'step')}. ${quoted(oneLine(goal))}`;
}

/** Says what was spent, and owns up to a limit in money that cannot be applied. */
function moneyLines(usd: number | null, maxUsd: number | undefined): string[] {
  if (usd !== null)
    return [`Spent, as reported: ${dollars(usd)}${maxUsd === undefined ? '' : ` of ${dollars(maxUsd)}`}.`];
  if (maxUsd === undefined) return [];
  return [`Spent: not known. The limit of ${dollars(maxUsd)} counts only steps that give --cost-usd.`];
}

/** Words one piece of work in full, so that a fresh session can take it over. */
export function workReportLines({ goal, steps, attempts, stop, resumedFrom, task }: WorkReport): string[] {
  const lines = [`Goal: ${whole(goal)}`];
  if (task) {
    const { config, minutes, usd, turns, extensions } = task;
    lines.push(
      ...turns.map(({ kind, why, relayed }) =>
        kind === 'narrowed'
          ? `Narrowed to ${whole(config.goal)}, because ${whole(why)}`
          : `Decided${relayed ? ', as the agent reports' : ''}: ${whole(why)}`,
      ),
      ...extensions.map((change) => `The user raised the budget ${oneLine(change)}.`),
      `Check: ${whole(config.check)}`,
      `Used: ${steps} of ${plural(config.maxSteps, 'step')}, ${minutes} of ${plural(config.maxMinutes, 'minute')}. Context ceiling: ${plural(config.contextTokens, 'token')}.`,
      ...moneyLines(usd, config.maxUsd),
      `Unsafe: ${listed(config.unsafe) || 'nothing'}`,
    );
  }
  attempts.forEach(({ step, approach, action, result, closer, error, evidence }, at) => {
    const output = error ?? evidence;
    lines.push(
      `${at + 1}. ${whole(step)} by ${whole(approach)}: ${whole(action)} ${result}${closer ? ' but came closer' : ''}${output ? `, ${whole(output)}` : ''}`,
    );
  });
  if (resumedFrom) lines.push(`Resumed from: ${whole(resumedFrom)}`);
  if (stop) return [...lines, ...stopLines(stop)];
  return task ? [...lines, directiveText(task.directive)] : lines;
}
