// Runs the lint rules on one skill or on a set of skills.
import { UserError } from '../../util/errors.ts';
import { compareText } from '../../util/text.ts';
import { deliveredPart, mainPath, readTree, type Tree, treeHash } from '../files/tree.ts';
import { finding, type LintFinding } from '../lint-finding.ts';
import type { Skill } from '../skill.ts';
import { nearDuplicates, overBudget } from './collection.ts';
import { dangerFindings } from './danger.ts';
import { formatFindings, linkFindings } from './format.ts';

const MAX_PER_RULE = 10;

/** Lints one skill's files. Its test cases are skipped: they may hold attacks on purpose, and no agent gets them. */
export function lintTree(skill: Skill, whole: Tree): LintFinding[] {
  const tree = deliveredPart(whole);
  const findings = [
    ...skill.findings,
    ...formatFindings(skill, mainPath(tree)),
    ...linkFindings(skill, tree),
    ...dangerFindings(skill, tree),
  ];
  if (skill.origin && skill.origin.hash !== treeHash(tree)) {
    const fix = 'Restore it from git, and put your change in `atlas skills patch`.';
    findings.push(finding('error', 'edited', 1, 'This outside skill differs from what was pinned.', fix));
  }
  const counts = new Map<string, number>();
  return findings
    .filter(({ rule, severity }) => {
      const count = (counts.get(rule + severity) ?? 0) + 1;
      counts.set(rule + severity, count);
      return count <= MAX_PER_RULE;
    })
    .sort((a, b) => compareText(a.file, b.file) || a.line - b.line);
}

export function lintSkill(skill: Skill): LintFinding[] {
  if (skill.text === '' && skill.findings.some(({ rule }) => rule === 'unreadable' || rule === 'size'))
    return skill.findings;
  try {
    const { tree, links } = readTree(skill.folder);
    const symlinkFindings = links.map((path) =>
      finding('error', 'symlink', 1, 'A link is never copied or followed.', 'Put the file itself here.', path),
    );
    return [...symlinkFindings, ...lintTree(skill, tree)];
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return [
      finding('error', 'size', 1, 'The folder holds more than 20 MB or 1,000 files.', 'Move data out of the skill.'),
    ];
  }
}

/** Lints the `chosen` skills. `others` are used only by the rules that compare skills with each other. */
export function lintAll(chosen: readonly Skill[], others: readonly Skill[]): Map<Skill, LintFinding[]> {
  const findings = new Map(chosen.map((skill) => [skill, lintSkill(skill)]));
  const folders = new Set(chosen.map(({ folder }) => folder));
  const all = [...others.filter(({ folder }) => !folders.has(folder)), ...chosen];
  const distinct = [...new Map(all.map((skill) => [skill.name, skill])).values()];
  // The budget belongs to the whole set, so its warning is shown even if the skill that overflows was not chosen.
  for (const [skill, found] of overBudget(distinct)) (findings.get(skill) ?? [...findings.values()][0])?.push(found);
  for (const [skill, found] of nearDuplicates(distinct)) findings.get(skill)?.push(found);
  return findings;
}
