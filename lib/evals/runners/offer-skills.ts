// Puts the skills of a run where its agent finds them, each under its real name.
import { join } from 'node:path';
import { flagIn } from '../../library/files/skill-text.ts';
import { changesToTree, deliveredPart, mainPath, parseMainFile } from '../../library/files/tree.ts';
import { SKILL_FILE } from '../../library/lint-finding.ts';
import { applyChanges } from '../../storage/changes.ts';
import type { OfferedSkill } from './runner.ts';

/** Frontmatter keys to drop. They would let a skill act outside the sandbox, or switch to another model. */
const UNSAFE_KEYS = /^(?:allowed-tools|hooks|model)$/i;

export function offerSkills(folder: string, skills: readonly OfferedSkill[]): void {
  for (const { name, tree: whole } of skills) {
    const tree = deliveredPart(whole);
    const { fields = {}, body } = parseMainFile(tree);
    const kept = Object.entries({ ...fields, name }).filter(([key]) => !UNSAFE_KEYS.test(key));
    // Writes values as JSON, which is valid YAML. The parser read booleans as text, so their quotes are removed.
    const lines = kept.map(
      ([key, value]) => `${JSON.stringify(key)}: ${JSON.stringify(value).replace(/^"(true|false)"$/i, '$1')}`,
    );
    tree.delete(mainPath(tree));
    tree.set(SKILL_FILE, { content: Buffer.from(`---\n${lines.join('\n')}\n---\n${body}`) });
    applyChanges(changesToTree(join(folder, name), tree));
  }
}

function flagValue({ tree }: OfferedSkill, field: string): boolean | undefined {
  return flagIn(parseMainFile(tree).fields, field);
}

/** Whether the skill is hidden from the model, so that only typing `/name` loads it. */
export function isTypedOnly(skill: OfferedSkill): boolean {
  return flagValue(skill, 'disable-model-invocation') === true;
}

/** Whether typing `/name` loads the skill. */
export function isTypable(skill: OfferedSkill): boolean {
  return flagValue(skill, 'user-invocable') !== false;
}
