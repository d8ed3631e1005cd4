// Admits a skill that has passed its gates. A ticket then installs it, and discovery proposes and merges it.

import { caseFile, type EvalCase } from '../../evals/cases/case.ts';
import type { ChangelogEntry } from '../../library/files/edit-skill.ts';
import { CASES_FOLDER, type Tree } from '../../library/files/tree.ts';
import { withSkillStatus } from '../../library/lifecycle.ts';
import { scopeGate } from '../../library/promotion-gates.ts';
import { skillOfTree } from '../../library/skill.ts';

export function withCaseFiles(tree: Tree, cases: readonly EvalCase[]): Tree {
  const files = cases.map((one) => [`${CASES_FOLDER}/${one.id}.md`, { content: Buffer.from(caseFile(one)) }] as const);
  return new Map([...tree, ...files]);
}

/** Makes a draft's files live, with a changelog entry: `verified` if it passes the scope gate, else `experimental`. */
export function admitSkill(name: string, tree: Tree, entry: ChangelogEntry, now: Date): Promise<Tree> {
  const skill = skillOfTree(name, tree);
  return withSkillStatus(skill, tree, scopeGate(skill).passed ? 'verified' : 'experimental', entry, now);
}
