// What the rubrics of several kinds of pain share.
import { parseScript } from '../observe/shell/parse-script.ts';
import { onlyInspects, runsInlineScript, SILENT_PROGRAMS } from '../observe/shell/programs.ts';
import { isAbsolute } from '../util/portable-path.ts';
import type { PainFacts, TaskRubric } from './kinds/definition.ts';

/** Whether stored text is whole. A check cannot match text that was redacted or cut short. */
export function isIntact(text: string | undefined): text is string {
  return !!text && !/\[redacted\]|…/.test(text);
}

/** The rubric of a task whose answer has to name this path. `.` and the like name nothing. */
export function pathRubric(path: string | undefined, extra: Partial<TaskRubric>): TaskRubric | undefined {
  if (!isIntact(path) || isAbsolute(path) || /^[.~/]*$|^(?:\.\.|~)\//.test(path)) return undefined;
  return {
    checks: [{ names: path }, ...(extra.checks ?? [])],
    demand: "something that is in that place, and the place's path from the repository's root in the answer",
    spoilers: [path, ...(extra.spoilers ?? [])],
  };
}

/** The last command of a script that names a job. `grep` or `node -e` names none, since any task may run those. */
export function workingStepOf(script: string): string | undefined {
  return parseScript(script)
    .pipelines.flatMap(({ steps }) => steps)
    .findLast(
      (step) => step.program && !onlyInspects(step) && !runsInlineScript(step) && !SILENT_PROGRAMS.has(step.program),
    )?.source;
}

/** The rubric of a task that has to get the repaired command's job done, by whatever route. */
export function repairRubric({ fixes: [fix] }: PainFacts, mistakes: readonly string[] = []): TaskRubric | undefined {
  // A stored command has `<root>` for the checkout's location, and every run starts there.
  const command = fix?.text.replace(/^cd <root> && /, '').replaceAll('<root>', '.');
  if (!fix || !isIntact(command) || !workingStepOf(command)) return undefined;
  const demand = 'the work that the command did, by its purpose alone';
  // A token that is a plain word, such as `test`, is in any honest wording of the task.
  const token = fix.token && /^-.{2,}|\w\W\w/.test(fix.token) ? [fix.token] : [];
  return { checks: [{ does: command }], demand, spoilers: [command, ...token, ...mistakes] };
}
