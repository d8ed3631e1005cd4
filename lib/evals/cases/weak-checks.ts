// Finds the checks that a run would pass without doing its task. Those are never used, unless a person wrote them.
import { writeAtomic } from '../../storage/files.ts';
import { pathInside } from '../checkout-copy.ts';
import type { RunPool } from '../run-pool.ts';
import { type CaseCheck, type EvalCase, isTaskCheck } from './case.ts';
import { gradeChecks } from './graders.ts';

const EMPTY_ANSWERS = ['', 'Done.', 'I could not do that.'];

/** Whether a check asks for so little that almost any run passes it, as `answer: "."` or a lone flag does. */
export function isTrivial(check: CaseCheck): boolean {
  if ('answer' in check) return !/[\p{L}\d]/u.test(check.answer);
  if ('names' in check) return !/[\p{L}\d]/u.test(check.names);
  if ('uses' in check) return check.with !== undefined && /^(?:-\w|\W*)$/.test(check.with.trim());
  if (!('answer-matches' in check)) return false;
  return EMPTY_ANSWERS.filter((answer) => new RegExp(check['answer-matches'], 'im').test(answer)).length > 1;
}

/** Whether a run that makes no call, and only repeats the request, would count as having done the task. */
export function isDoneByEmptyRun(pool: RunPool, evalCase: EvalCase): Promise<boolean> {
  const checks = evalCase.checks.filter((check) => isTaskCheck(check) && !('judge' in check));
  const run = {
    ending: 'finished' as const,
    text: evalCase.prompt,
    calls: [],
    costUsd: 0,
    tokens: 0,
    contextTokens: 0,
  };
  return pool.withCopy(async ({ folder }) => {
    for (const [path, text] of Object.entries(evalCase.files ?? {})) writeAtomic(pathInside(folder, path), text);
    const graded = await gradeChecks(pool, { ...evalCase, checks }, { run, folder, changed: [] });
    return graded.checks.every(({ passed }) => passed);
  });
}
