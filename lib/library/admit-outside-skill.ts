// Admits a downloaded skill to the store: linted, pinned by its hash, unedited, and as a draft.
import { ORIGIN_FILE } from '../project/skill-marks.ts';
import { UserError } from '../util/errors.ts';
import type { LibraryContext, LibraryStep } from './change-library.ts';
import { type Origin, originFile } from './files/origin.ts';
import { IGNORED_NAMES, type Tree, treeHash } from './files/tree.ts';
import { lintTree } from './lint/lint.ts';
import { findingText, type LintFinding } from './lint-finding.ts';
import { requireFreeName } from './proposals.ts';
import { checkedName, skillOfTree, storedSkill, storeFolder } from './skill.ts';

export type Provenance = Pick<Origin, 'source' | 'path' | 'commit' | 'licence'>;

/** Says where a skill came from. The commit is shortened, because the decision log would redact a whole id. */
export function provenanceText({ source, path, commit, licence }: Provenance): string {
  return `${source}${path ? ` (${path})` : ''}${commit ? ` at ${commit.slice(0, 12)}` : ''}, licence ${licence}`;
}

/**
 * Whether a downloaded file is stored. A download's own origin record and git settings are not trusted. Names that
 * `readTree` skips are dropped too, or the pinned hash could never match.
 */
function isKept(path: string): boolean {
  return !path
    .split('/')
    .some((part) => IGNORED_NAMES.test(part) || /^\.(?:atlas-|git(?:attributes|ignore)$)/i.test(part));
}

/** Plans to add the skill. Adding it again from the same source updates it, and sets it back to draft. */
export function admitOutsideSkill(
  { project, now }: LibraryContext,
  name: string,
  fetched: Tree,
  provenance: Provenance,
  isNamed: boolean,
): { step: LibraryStep; findings: LintFinding[]; hash: string } {
  const tree: Tree = new Map([...fetched].filter(([path]) => isKept(path)));
  const hash = treeHash(tree);
  const earlier = storedSkill(project, checkedName(name))?.origin;
  if (earlier?.source !== provenance.source) requireFreeName(project, name);
  else if (earlier.hash === hash) throw new UserError(`${name} is in the store already, with the same content.`);
  // Two folders outside the checkout cannot be told apart, since their paths are not stored.
  else if (!isNamed && (earlier.path !== provenance.path || (earlier.source === 'folder' && !earlier.path)))
    throw new UserError(`The store has a skill ${name}, which may be another. To replace it, add --name ${name}.`);

  tree.set(ORIGIN_FILE, {
    content: originFile({ v: 1, ...provenance, hash, addedAt: now.toISOString(), status: 'draft' }),
  });
  const skill = skillOfTree(storeFolder(project, name), tree);
  const findings = lintTree(skill, tree);
  const fatal = findings.filter(({ severity, rule }) => severity === 'critical' || rule === 'frontmatter');
  if (fatal.length > 0)
    throw new UserError([`${name} was not added:`, ...fatal.map((found) => findingText(found, name))].join('\n'));
  const reason = `From ${provenanceText(provenance)}.`;
  return { step: { decision: { skill: name, action: 'add', reason }, tree }, findings, hash };
}
