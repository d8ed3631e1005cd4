// Applies add, delete and replace edits, which are the only ways in which the optimizer can change a skill.
import * as z from 'zod/mini';
import type { ModelAnswer } from '../../evals/ask-model.ts';
import {
  CHANGELOG,
  instructionsIn,
  sectionOf,
  withDescription,
  withInstructions,
} from '../../library/files/edit-skill.ts';
import { parseSkillText } from '../../library/files/skill-text.ts';
import type { Config } from '../../project/config/schema.ts';
import { splitLines } from '../../util/markdown.ts';
import { oneLine, plural } from '../../util/text.ts';

export const editSchema = z.object({
  op: z.enum(['add', 'delete', 'replace']),
  in: z.optional(z.enum(['instructions', 'description'])),
  find: z.optional(z.string()),
  text: z.optional(z.string()),
});

type SkillEdit = z.output<typeof editSchema>;
type EditLimits = Pick<Config['training'], 'maxEdits' | 'maxEditCharacters'>;

/** Matches what the host runs or reads as it loads a skill: a block of commands, an inline command, an include. */
const EXPANDED = /```![\s\S]*?(?:```|$)|(?<=^|\s)(?:!`[^`]+`|@(?:"[^"]*"|\S+))/g;

function edited(before: string, { op, find = '', text = '' }: SkillEdit): ModelAnswer<string> {
  if (op !== 'add' && find === '') return { objection: 'has no `find`' };
  if ((op === 'delete') !== (text === '')) return { objection: op === 'delete' ? 'takes no `text`' : 'has no `text`' };
  if (find === '') return { answer: `${before}\n\n${text}` };
  const at = before.indexOf(find);
  if (at === -1) return { objection: 'has a `find` that is not in the text that may be edited' };
  if (before.includes(find, at + 1)) return { objection: 'has a `find` that is there more than once' };
  return { answer: before.slice(0, at) + (op === 'add' ? find : '') + text + before.slice(at + find.length) };
}

/** Whether the text would disturb the changelog below it, with a Changelog heading of its own or an open code fence. */
function reachesChangelog(instructions: string): boolean {
  const lines = ['', ...splitLines(instructions), '', '## Changelog'];
  return sectionOf(lines, CHANGELOG)?.line !== lines.length - 1;
}

/** Applies the edits in order, each to the result of the one before. If one is refused, all are. */
export async function applyEdits(
  file: Buffer,
  edits: readonly SkillEdit[],
  limits: EditLimits,
): Promise<ModelAnswer<Buffer>> {
  if (edits.length > limits.maxEdits)
    return { objection: `it makes ${plural(edits.length, 'edit')}, and the cap is ${limits.maxEdits}` };
  const before = { instructions: instructionsIn(file), description: parseSkillText(file.toString('utf8')).description };
  const after = { ...before };
  for (const [at, edit] of edits.entries()) {
    const size = (edit.find?.length ?? 0) + (edit.text?.length ?? 0);
    if (size > limits.maxEditCharacters)
      return { objection: `edit ${at + 1} has ${size} characters, and the cap is ${limits.maxEditCharacters}` };
    const part = edit.in ?? 'instructions';
    const { answer, objection } = edited(after[part], edit);
    if (answer === undefined) return { objection: `edit ${at + 1} ${objection}` };
    after[part] = answer;
  }

  const [instructions, description] = [after.instructions.trim(), oneLine(after.description)];
  const expanded = (...texts: string[]): string => JSON.stringify(texts.map((text) => text.match(EXPANDED)));
  if (expanded(instructions, description) !== expanded(before.instructions, before.description))
    return { objection: 'it touches an inline command or an @ include, which are permissions' };
  if (reachesChangelog(instructions)) return { objection: 'it touches the changelog, or leaves a code fence open' };
  if (instructions === '' || description === '')
    return { objection: 'it leaves the skill without instructions or a description' };
  if (instructions === before.instructions && description === before.description)
    return { objection: 'it changes nothing' };
  const rewritten = instructions === before.instructions ? file : withInstructions(file, instructions);
  return { answer: description === before.description ? rewritten : await withDescription(rewritten, description) };
}
