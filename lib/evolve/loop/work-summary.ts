// Summarises the work logs, of agents' tasks and our own jobs alike, for `atlas loop show` and `atlas status`.

import type { Project } from '../../project/project.ts';
import { UserError } from '../../util/errors.ts';
import { fieldsOf } from '../../util/json.ts';
import { quoted } from '../../util/quoted.ts';
import { compareText } from '../../util/text.ts';
import type { Clock } from '../../util/time.ts';
import type { ClassifiedAttempt } from './progress-rules.ts';
import type { RunConfig } from './run-config.ts';
import { type CourseChange, doneDetail, type TaskDirective, type UnattendedTask } from './unattended-task.ts';
import { type Escalation, WorkLog, type WorkStop } from './work-log.ts';

export interface StopReport {
  reason: WorkStop['reason'];
  detail: string;
  escalation: Escalation | null;
  at: string;
}

export interface WorkSummary {
  name: string;
  /** The goal that the work started with, before any narrowing. */
  goal: string;
  steps: number;
  /** Null while the work runs, and after its process was killed. */
  stop: StopReport | null;
  needsPerson: boolean;
}

export interface WorkReport extends WorkSummary {
  attempts: (ClassifiedAttempt & { at: string; evidence?: string })[];
  /** The detail of the stop that the work resumed from. Null once it has taken another step. */
  resumedFrom: string | null;
  /** Null for a ticket, discovery or training job, which has no run config. */
  task: {
    config: RunConfig;
    minutes: number;
    usd: number | null;
    turns: CourseChange[];
    extensions: string[];
    verified: boolean;
    directive: TaskDirective;
  } | null;
}

export type WaitingWork = Pick<WorkSummary, 'name' | 'goal'> & StopReport;

export function workSummaryOf(log: WorkLog): WorkSummary {
  const { id, starts, attempts, stopped, needsPerson } = log;
  const stop = stopped && {
    reason: stopped.reason,
    detail: doneDetail(log) ?? stopped.detail,
    escalation: stopped.escalation ?? null,
    at: stopped.at,
  };
  return { name: id, goal: starts[0]?.goal ?? id, steps: attempts.length, stop: stop ?? null, needsPerson };
}

export function workReportOf(task: UnattendedTask): WorkReport {
  const { exists, log } = task;
  const last = log.entries.findLast(({ type }) => type === 'stop' || type === 'attempt');
  return {
    ...workSummaryOf(log),
    attempts: log.attempts.map(({ v: _v, type: _type, data, ...attempt }) => {
      const evidence = exists ? fieldsOf(data)?.evidence : undefined;
      return typeof evidence === 'string' ? { ...attempt, evidence } : attempt;
    }),
    resumedFrom: last?.type === 'stop' && !log.stopped ? last.detail : null,
    task: exists
      ? {
          config: task.config,
          minutes: Math.floor(task.minutes),
          usd: task.usage.usd,
          turns: task.turns,
          extensions: task.extensions,
          verified: task.isVerified,
          directive: task.directive,
        }
      : null,
  };
}

export function allWork(project: Project, clock: Clock): WorkLog[] {
  return WorkLog.all(project, clock).filter(({ entries }) => entries.length > 0);
}

export function findWork(project: Project, name: string, clock: Clock): WorkLog {
  const found = allWork(project, clock).find(({ id }) => id === name);
  if (!found) throw new UserError(`No work is named ${quoted(name)}. \`atlas loop show\` lists it all.`);
  return found;
}

export function waitingWork(project: Project, clock: Clock): WaitingWork[] {
  return allWork(project, clock)
    .map(workSummaryOf)
    .flatMap(({ name, goal, stop, needsPerson }) => (stop && needsPerson ? { name, goal, ...stop } : []))
    .sort((a, b) => compareText(a.at, b.at));
}
