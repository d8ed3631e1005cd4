// Applies the optimizer's edits, and refuses a result that repeats rejected edits or fails lint.

import type { Lab } from '../../evals/lab.ts';
import type { Subject } from '../../evals/subject.ts';
import { contentId } from '../../library/files/tree.ts';
import { shortHash } from '../../util/hash.ts';
import { capture, redact } from '../../util/redact.ts';
import { applyEdits } from './edits.ts';
import { type Candidate, type History, notesIn } from './history.ts';
import type { Rejection, Suggestion } from './optimizer.ts';
import { lintProblem, type Trainee, withText } from './trainee.ts';

/** The skill with the edits kept so far, and its SKILL.md, to which the next edits are made. */
export interface Best {
  subject: Subject;
  file: Buffer;
}

export async function candidateFrom(
  { project, config }: Lab,
  trainee: Trainee,
  { basis, earlier, log }: History,
  { subject, file }: Best,
  suggestion: Suggestion,
): Promise<Candidate | Rejection> {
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
  return why ? { edits, why } : { id, edits, cause: capture(suggestion.cause, 300), text: answer.toString('utf8') };
}
