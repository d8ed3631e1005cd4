// What the rubrics of several kinds of pain share.
import { isAbsolute } from '../util/portable-path.ts';
import type { PainFacts, TaskRubric } from './kinds/definition.ts';

/** Whether stored text is whole. A check cannot match text that was redacted or cut short. */
export function isIntact(text: string | undefined): text is string {
  return !!text && !/\[redacted\]|…/.test(text);
}

/** The rubric of a task whose answer has to name this path. */
export function pathRubric(path: string | undefined, extra: Partial<TaskRubric>): TaskRubric | undefined {
  if (!isIntact(path) || isAbsolute(path)) return undefined;
  return {
    checks: [{ answer: path }, ...(extra.checks ?? [])],
    demand: "something that is in that place, and the place's path from the repository's root in the answer",
    spoilers: [path, ...(extra.spoilers ?? [])],
  };
}

/** The rubric of a task whose command has to hold what made the difference in the repair. */
export function repairRubric({ fixes: [fix] }: PainFacts): TaskRubric | undefined {
  if (!isIntact(fix?.token)) return undefined;
  const demand = 'the work that the command did, by its purpose alone';
  return { checks: [{ uses: 'Bash', with: fix.token }], demand, spoilers: [fix.token] };
}
