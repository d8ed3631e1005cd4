// Puts the skills of a run where its agent finds them, each under its real name.
import { join } from 'node:path';
import { fieldIn, parseSkillText } from '../../library/files/skill-text.ts';
import { changesToTree, deliveredPart, mainFile, mainPath } from '../../library/files/tree.ts';
import { SKILL_FILE } from '../../library/finding.ts';
import { applyChanges } from '../../storage/changes.ts';
import type { OfferedSkill } from './runner.ts';

/** These would let a skill under test act outside the sandbox, or on another model than the one that was announced. */
const POWERS = /^(?:allowed-tools|hooks|model)$/i;

export function offerSkills(folder: string, skills: readonly OfferedSkill[]): void {
  for (const { name, tree: whole } of skills) {
    const tree = deliveredPart(whole);
    const { fields = {}, body } = parseSkillText(mainFile(tree).toString('utf8'));
    const kept = Object.entries({ ...fields, name }).filter(([key]) => !POWERS.test(key));
    // JSON is YAML, and every value was read as text.
    const lines = kept.map(
      ([key, value]) => `${JSON.stringify(key)}: ${JSON.stringify(value).replace(/^"(true|false)"$/i, '$1')}`,
    );
    tree.delete(mainPath(tree));
    tree.set(SKILL_FILE, { content: Buffer.from(`---\n${lines.join('\n')}\n---\n${body}`) });
    applyChanges(changesToTree(join(folder, name), tree));
  }
}

function switchOf({ tree }: OfferedSkill, field: string): string {
  return String(fieldIn(parseSkillText(mainFile(tree).toString('utf8')).fields, field)).toLowerCase();
}

/** A skill that the model cannot see is only ever typed. */
export function isTypedOnly(skill: OfferedSkill): boolean {
  return switchOf(skill, 'disable-model-invocation') === 'true';
}

export function isTypable(skill: OfferedSkill): boolean {
  return switchOf(skill, 'user-invocable') !== 'false';
}
