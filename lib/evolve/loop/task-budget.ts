// The budget of an agent's task: when it is used up, and the request by which the user raises it.

import { dollars } from '../../evals/budget.ts';
import type { ApprovalRequest } from '../../project/approvals.ts';
import { UserError } from '../../util/errors.ts';
import { quoted } from '../../util/quoted.ts';
import { plural } from '../../util/text.ts';
import { checkedConfig, type RunConfig } from './run-config.ts';
import type { WorkLog } from './work-log.ts';

export type TaskBudget = Pick<RunConfig, 'maxSteps' | 'maxMinutes' | 'maxUsd'>;

export interface TaskUsage {
  steps: number;
  minutes: number;
  /** Null while no step has come with its cost. */
  usd: number | null;
}

const LIMITS = [
  { limit: 'maxSteps', used: 'steps', flag: '--max-steps', verb: 'taken', text: (n: number) => plural(n, 'step') },
  {
    limit: 'maxMinutes',
    used: 'minutes',
    flag: '--max-minutes',
    verb: 'had',
    text: (n: number) => plural(n, 'minute'),
  },
  { limit: 'maxUsd', used: 'usd', flag: '--max-usd', verb: 'spent', text: dollars },
] as const;

/** The first limit that is reached, with the flag that raises it. */
export function usedUp(budget: TaskBudget, usage: TaskUsage): { why: string; flag: string } | undefined {
  for (const { limit, used, flag, verb, text } of LIMITS) {
    const most = budget[limit];
    if (most !== undefined && (usage[used] ?? 0) >= most) return { why: `it has ${verb} its ${text(most)}`, flag };
  }
  return undefined;
}

export interface Extension {
  config: RunConfig;
  /** As in "from 30 steps to 50 steps". */
  change: string;
  request: ApprovalRequest;
}

/** Plans a larger budget. Its request names the old one and this very run, so an approval serves once. */
export function planExtension(log: WorkLog, old: RunConfig, usage: TaskUsage, raised: Partial<TaskBudget>): Extension {
  if (log.isDone) throw new UserError(`${log.id} is done. Other work needs a task of its own.`);
  const config = checkedConfig({ ...old, ...raised });
  const changes = LIMITS.flatMap(({ limit, flag, text }) => {
    const [from, to] = [old[limit], raised[limit]];
    if (to === undefined) return [];
    if (from === undefined) throw new UserError(`${log.id} has no limit in money to raise. Leave out ${flag}.`);
    if (to <= from) throw new UserError(`${flag} is the new total, so give more than the ${text(from)} that it has.`);
    return `from ${text(from)} to ${text(to)}`;
  });
  if (changes.length === 0) throw new UserError('Give the new total as --max-steps, --max-minutes or --max-usd.');
  const short = usedUp(config, usage);
  if (short)
    throw new UserError(`${log.id} would stop again at once, since ${short.why}. Give a higher ${short.flag}.`);
  const change = changes.join(', and ');
  const request = {
    kind: 'loop-budget',
    summary: `Raise the budget of the task ${log.id} ${change}. Its goal: ${quoted(config.goal, 300)}`,
    content: JSON.stringify([log.starts[0]?.at, old, config]),
  };
  return { config, change, request };
}
