// How a fetched skill enters the store: linted, pinned, unedited, and as a draft.
import { UserError } from '../base/errors.ts';
import type { Library, Step } from './change.ts';
import { type Origin, originFile } from './files/origin.ts';
import { ORIGIN_FILE, type Tree, treeHash } from './files/tree.ts';
import { type Finding, findingText } from './finding.ts';
import { lintTree } from './lint/lint.ts';
import { requireFreeName } from './proposals.ts';
import { checkedName, skillOfTree, storedSkill, storeFolder } from './skill.ts';

export type Provenance = Pick<Origin, 'source' | 'path' | 'commit' | 'licence'>;

/** Adding again from the same source updates it, and makes it a draft once more. */
export function admitOutside(
  { project, now }: Library,
  name: string,
  fetched: Tree,
  provenance: Provenance,
): { step: Step; findings: Finding[]; hash: string } {
  // What a download says of its own origin or of git's filters is not taken on trust.
  const tree: Tree = new Map([...fetched].filter(([path]) => !/(?:^|\/)(?:\.atlas-|\.gitattributes$)/i.test(path)));
  const hash = treeHash(tree);
  const earlier = storedSkill(project, checkedName(name))?.origin;
  if (earlier?.source !== provenance.source) requireFreeName(project, name);
  else if (earlier.hash === hash) throw new UserError(`${name} is in the store already, with the same content.`);

  tree.set(ORIGIN_FILE, {
    content: originFile({ v: 1, ...provenance, hash, addedAt: now.toISOString(), status: 'draft' }),
  });
  const skill = skillOfTree(storeFolder(project, name), tree);
  const findings = lintTree(skill, tree);
  const fatal = findings.filter(({ severity, rule }) => severity === 'critical' || rule === 'frontmatter');
  if (fatal.length > 0)
    throw new UserError([`${name} was not added:`, ...fatal.map((found) => findingText(found, name))].join('\n'));
  const reason = `From ${[provenance.source, provenance.path, provenance.commit].filter(Boolean).join(' ')}, licence ${provenance.licence}.`;
  return { step: { decision: { skill: name, action: 'add', reason }, tree }, findings, hash };
}
