// The private files that stay in the checkout, since people open them. They are ignored through .git/info/exclude, which
// holds on every branch and worktree and changes no tracked file.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type FileChange, planTextEdit, writeOrRemove } from '../../storage/changes.ts';
import { makeFolder } from '../../storage/files.ts';
import { checkedPath, isRedirected } from '../../storage/symlink-guard.ts';
import { UserError } from '../../util/errors.ts';
import { withLines, withoutLines } from '../../util/line-lists.ts';
import { planMergeAttributes } from '../merge-driver.ts';
import { legacyState, markForeign } from '../migration/legacy-folder.ts';
import { HISTORY_PATH, LOCAL_PATH, PLAN_PATH } from '../paths.ts';
import type { Project } from '../project.ts';
import { NPM_IGNORE_PATHS, planNpmIgnores } from './keep-out-of-npm.ts';

const RULES = [
  '# spiral-atlas',
  `/${LOCAL_PATH}/`,
  `/${PLAN_PATH}*`,
  `/${HISTORY_PATH}*`,
  ...NPM_IGNORE_PATHS.map((path) => `/${path}`),
];

export function excludeFile({ checkout }: Project): string | undefined {
  return checkout.git && join(checkout.git.commonFolder, 'info', 'exclude');
}

export function withIgnoreRules(text: string): string {
  return withLines(text, RULES);
}

export function withoutIgnoreRules(text: string): string {
  return withoutLines(text, RULES);
}

export function planIgnoreRules(project: Project): FileChange[] {
  const file = excludeFile(project);
  return file ? planTextEdit(file, withIgnoreRules) : [];
}

/** Makes the private folder. Any state left in `.atlas/local/` was not accepted as the user's, and is marked foreign. */
export function makePrivateFolder(project: Project): void {
  if (existsSync(project.local())) return;
  if (legacyState(project).length > 0) markForeign(project);
  else makeFolder(project.local());
}

/** Writes the changes without a lock. Each only adds what is missing, so hooks that run at once may all do it. */
function writeAll(changes: readonly FileChange[]): void {
  for (const change of changes) writeOrRemove(change, change.after);
}

/** Makes the private folder, as in a fresh clone, without anything showing in `git status` or in a package. */
export function preparePrivateFiles(project: Project): void {
  makePrivateFolder(project);
  writeAll([...planIgnoreRules(project), ...planMergeAttributes(project)]);
  writeAll(planNpmIgnores(project, (folder) => existsSync(project.shared(folder))));
}

/** Returns the path at which to write a private file. A new file's ignore rules are restored first, after `git clean`. */
export function privateFile(project: Project, path: string): string {
  const file = checkedPath(project.shared(path));
  // Even a link that stays inside the checkout would put the user's words into a file that is committed, or run.
  if (isRedirected(project.checkout.mainRoot, path))
    throw new UserError(
      `${path} is or lies behind a link that git tracks, so nothing private is written to it. Remove the link.`,
    );
  if (!existsSync(file))
    writeAll([...planIgnoreRules(project), ...planNpmIgnores(project, (folder) => path.startsWith(folder))]);
  return file;
}
