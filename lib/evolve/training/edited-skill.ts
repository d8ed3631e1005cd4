// Applies the optimizer's edits, and refuses a result that repeats rejected edits or fails lint.

import type { RunPool } from '../../evals/run-pool.ts';
import type { SkillUnderTest } from '../../evals/skill-under-test.ts';
import { contentId } from '../../library/files/tree.ts';
import { shortHash } from '../../util/hash.ts';
import { redact, toStorableText } from '../../util/redact.ts';
import { applyEdits } from './edits.ts';
import { type EditedSkill, notesIn, type TrainingHistory } from './history.ts';
import type { EditSuggestion, RejectedEdits } from './optimizer.ts';
import { lintProblem, type Trainee, withText } from './trainee.ts';

/** The skill with the edits kept so far, and its SKILL.md, to which the next edits are made. */
export interface BestSoFar {
  subject: SkillUnderTest;
  file: Buffer;
}

export async function editedSkillFrom(
  { project, config }: RunPool,
  trainee: Trainee,
  { basis, earlier, log }: TrainingHistory,
  { subject, file }: BestSoFar,
  suggestion: EditSuggestion,
): Promise<EditedSkill | RejectedEdits> {
  // The logged copy of the edits is never applied, so it can be redacted.
  const edits = suggestion.edits.map((edit) => ({
    ...edit,
    find: edit.find && redact(edit.find),
    text: edit.text && redact(edit.text),
  }));
  const { answer, objection } = await applyEdits(file, suggestion.edits, config.training);
  if (!answer) return { edits, why: objection };
  const edited = withText(project, trainee, answer);
  const id = shortHash(JSON.stringify([basis, contentId(subject.tree), contentId(edited.tree)]));
  const isRepeat = notesIn(...earlier, log).some(({ rejected }) => rejected?.some((one) => one.id === id));
  const why = isRepeat ? 'it repeats edits that were rejected' : lintProblem(edited);
  return why
    ? { edits, why }
    : { id, edits, cause: toStorableText(suggestion.cause, 300), text: answer.toString('utf8') };
}
