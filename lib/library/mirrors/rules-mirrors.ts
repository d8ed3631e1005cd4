// Keeps the mirrors of the rules in step with the rules file. Agents without our hooks get the rules no other way.
import { posix } from 'node:path';
import type { Config } from '../../project/config/schema.ts';
import type { Project } from '../../project/project.ts';
import { methodologyPath, RULES_SKILL } from '../../remedies/rules/rule-index.ts';
import { applyChanges, type FileChange, removeEmptyParents } from '../../storage/changes.ts';
import { statOf } from '../../storage/files.ts';
import { ignoreErrors } from '../../util/errors.ts';
import { mainFile, readTree, withMainFile } from '../files/tree.ts';
import { skillOfTree, storeFolder } from '../skill.ts';
import { MIRRORS, planSync } from './sync.ts';

/** Plans the rules' mirrors as they should be once `planned` is written. One that is blocked is left as it is. */
export function planRulesMirrors(
  project: Project,
  settings: Config['skills'],
  planned: readonly FileChange[] = [],
): FileChange[] {
  const folder = storeFolder(project, RULES_SKILL);
  const onDisk = ignoreErrors(() => readTree(folder).tree);
  const next = planned.findLast(({ file }) => file === project.tracked(methodologyPath(project)))?.after;
  const tree = onDisk && next ? withMainFile(onDisk, next) : onDisk;
  if (!tree || mainFile(tree).length === 0) return [];
  // A file where a mirror's folder should be must not stop `init` or a healing. `verify-sync` reports that mirror.
  const isFile = (path: string): boolean => !!ignoreErrors(() => statOf(project.tracked(path)))?.isFile();
  const mirrors = settings.mirrors.filter((key) => {
    const path = `${MIRRORS[key]}/${RULES_SKILL}`;
    return ![path, MIRRORS[key], posix.dirname(MIRRORS[key])].some(isFile);
  });
  const options = {
    ...settings,
    mirrors,
    acceptsEither: true,
    only: [RULES_SKILL],
    trees: new Map([[RULES_SKILL, tree]]),
  };
  return planSync(project, [skillOfTree(folder, tree)], options).changes;
}

/**
 * Syncs the rules' mirrors after a rule has changed, each by itself. One that cannot be written, as in a sandbox, gives
 * a warning and no error, since the rule is saved by then.
 */
export function syncRulesMirrors(
  project: Project,
  settings: Config['skills'],
): { written: FileChange[]; warning: string | false } {
  const changes = planRulesMirrors(project, settings);
  const written: FileChange[] = [];
  const failed: string[] = [];
  for (const mirror of Object.values(MIRRORS)) {
    const own = changes.filter(({ file }) => file.startsWith(project.tracked(mirror)));
    try {
      applyChanges(own);
      written.push(...own);
    } catch {
      failed.push(mirror);
    }
  }
  removeEmptyParents(
    written.flatMap(({ file, after }) => (after ? [] : file)),
    project.checkout.root,
  );
  const warning = `The rules could not be mirrored in ${failed.join(' and ')}. Run \`atlas skills sync\` at a terminal.`;
  return { written, warning: failed.length > 0 && warning };
}
