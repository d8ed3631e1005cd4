// A skill's runs of training, a work log each. Together they are also the memory of what was rejected.

import type { AdversaryReport } from '../../evals/adversary/adversary.ts';
import type { Lab } from '../../evals/lab.ts';
import { treeHash } from '../../library/files/tree.ts';
import { contentHash } from '../../util/hash.ts';
import { WorkLog } from '../loop/work-log.ts';
import type { Ruling, Scores } from './gate.ts';
import type { Rejection, Suggestion } from './optimizer.ts';
import type { Trainee } from './trainee.ts';

export interface Candidate extends Suggestion {
  /** Of this change to this text, on these cases. */
  id: string;
  /** The SKILL.md with the edits made. */
  text: string;
}

export interface Ending {
  outcome: 'proposed' | 'unchanged' | 'rejected' | 'inconclusive';
  reason: string;
  review?: { branch: string; url: string | null; report: string; diff: string };
}

/** What an attempt leaves in the log. */
export interface Notes {
  candidate?: Candidate;
  ruling?: Ruling;
  rejected?: (Rejection & { id?: string })[];
  /** The ids of the training cases, which those edits may quote. */
  seen?: string[];
  /** Why no further step is taken. */
  last?: string;
  test?: Scores;
  attacks?: AdversaryReport;
  ending?: Ending;
  /** By run, so that one which several steps rest on counts once. */
  costs?: Record<string, number>;
}

export interface History {
  /** The unfinished run that still applies, or else a new one. */
  log: WorkLog;
  earlier: WorkLog[];
  /** Of all that a run's findings depend on. */
  basis: string;
}

export function notesIn(...logs: WorkLog[]): Notes[] {
  return logs.flatMap(({ attempts }) => attempts.map(({ data }) => (data ?? {}) as Notes));
}

/** What the optimizer may be reminded of. A case that was moved or renamed since may be held out now. */
export function rejectionsIn({ earlier, log }: History, { split }: Trainee): Rejection[] {
  const training = new Set(split.training.map(({ id }) => id));
  return notesIn(...earlier, log).flatMap(({ rejected = [], seen = [] }) =>
    seen.every((id) => training.has(id)) ? rejected : [],
  );
}

export function historyOf({ project, config, clock, runner }: Lab, { name, current, split, scope }: Trainee): History {
  const prefix = `train-${name}-`;
  const numberOf = ({ id }: WorkLog): number => Number(/^\d+$/.exec(id.slice(prefix.length))?.[0] ?? 0);
  const logs = WorkLog.all(project, clock, prefix)
    .filter((log) => numberOf(log) > 0)
    .sort((a, b) => numberOf(a) - numberOf(b));
  const { maxRuns: _, ...settings } = config.training;
  const texts = current.arm.skills.map(({ tree }) => treeHash(tree));
  const basis = contentHash(JSON.stringify([runner.id, scope, texts, split, settings])).slice(0, 16);
  const last = logs.at(-1);
  if (last && !last.isDone && last.starts[0]?.data === basis) return { log: last, earlier: logs.slice(0, -1), basis };
  return { log: new WorkLog(project, `${prefix}${last ? numberOf(last) + 1 : 1}`, clock), earlier: logs, basis };
}
