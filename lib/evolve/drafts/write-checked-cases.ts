// Has a model, in a run apart from the drafter's, write both tasks and checks, for evidence that holds no right answer.

import { asData, contractSection, type ModelAnswer } from '../../evals/ask-model.ts';
import type { CaseCheck, EvalCase } from '../../evals/cases/case.ts';
import { askForCases } from '../../evals/cases/draft.ts';
import { isDoneByEmptyRun } from '../../evals/cases/weak-checks.ts';
import type { RunPool } from '../../evals/run-pool.ts';
import { clip } from '../../util/text.ts';
import { CASES_NEEDED, type CaseSets, splitCases, UNRELATED_CASES } from './write-cases.ts';

/** Adds the checks that the pain did not strike to every case that has a task. */
export function withPainChecks(cases: readonly EvalCase[], onPain: readonly CaseCheck[]): EvalCase[] {
  return cases.map((one) => {
    const own = one.checks.map((check) => JSON.stringify(check));
    const added = onPain.filter((check) => own.length > 0 && !own.includes(JSON.stringify(check)));
    return { ...one, checks: [...one.checks, ...added] };
  });
}

export async function writeCheckedCases(
  pool: RunPool,
  key: readonly unknown[],
  evidence: object,
  onPain: readonly CaseCheck[],
): Promise<ModelAnswer<CaseSets>> {
  const { cases, dropped } = await askForCases(pool, {
    key,
    wanted: CASES_NEEDED,
    triggers: [],
    existing: [],
    context: [
      contractSection('tdd-workflow', 'Writing the checks'),
      asData('evidence', { ...evidence, theMistakeIsCheckedForYou: onPain.length > 0 }),
    ],
    async objectionTo(one) {
      if (/^[/!#]/.test(one.prompt)) return 'its prompt would be taken for a command';
      const isEmpty = one.checks.length > 0 && (await isDoneByEmptyRun(pool, one));
      return isEmpty ? 'a run that does nothing passes its checks' : undefined;
    },
  });
  const tasks = cases.filter(({ checks }) => checks.length > 0).slice(0, CASES_NEEDED);
  const unrelated = cases.filter(({ trigger }) => trigger === false).slice(0, UNRELATED_CASES);
  const sets = splitCases([
    ...withPainChecks(tasks, onPain).map((one, at) => ({ ...one, id: `task-${at + 1}` })),
    ...unrelated.map((one, at) => ({ ...one, id: `unrelated-${at + 1}` })),
  ]);
  if (sets) return { answer: sets };
  const problems = [`only ${tasks.length} of the ${CASES_NEEDED} cases can be used`, ...new Set(dropped)];
  return { objection: clip(problems.join('; '), 300) };
}
