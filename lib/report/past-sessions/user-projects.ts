// Lists the user's projects: those in which a session started, and those that use the plugin.
import { homedir } from 'node:os';
import { basename } from 'node:path';
import type { TranscriptFolder } from '../../hosts/host.ts';
import { checkoutAround } from '../../project/find-project.ts';
import { pluginUsers } from '../../project/plugin-projects.ts';
import { Project } from '../../project/project.ts';
import { statOf } from '../../storage/files.ts';
import { realPath } from '../../storage/symlink-guard.ts';
import { ignoreErrors } from '../../util/errors.ts';
import { toPortable } from '../../util/portable-path.ts';
import { compareText } from '../../util/text.ts';
import { repositoryName } from './deleted-worktrees.ts';
import { startFolderState } from './start-folders.ts';

export interface UserProject {
  /** The repository's name, after as many of the folders above it as tell it from the others. */
  name: string;
  /** The main checkout, or a worktree if the repository is bare. It may be gone, if the project was set up there. */
  root: string;
}

/** One entry for each repository, by name. A folder outside git counts only if it has our settings. */
export function userProjects(transcripts: readonly TranscriptFolder[], currentFolder: string): UserProject[] {
  const roots = new Map<string, string>();
  const started = transcripts.flatMap(({ startFolder }) => {
    const { isGone, checkout } = startFolderState(startFolder);
    return checkout?.root ?? (isGone ? [] : startFolder);
  });
  const listed = pluginUsers();
  for (const folder of new Set([...started, currentFolder, ...listed])) {
    // A folder that cannot be entered is no project of this user's.
    ignoreErrors(() => {
      if (!statOf(folder)) return void roots.set(folder, folder);
      const checkout = checkoutAround(folder);
      const { root, mainRoot, git } = checkout;
      if (!git && (root === homedir() || !new Project(checkout).hasSettings())) return;
      const isBare = git?.commonFolder === mainRoot;
      if (!roots.has(realPath(mainRoot))) roots.set(realPath(mainRoot), isBare ? root : mainRoot);
    });
  }
  const paths = [...roots.keys()].map(pathParts);
  return [...roots]
    .map(([mainRoot, root]) => ({ name: shortestName(pathParts(mainRoot), paths), root }))
    .sort((a, b) => compareText(a.name.toLowerCase(), b.name.toLowerCase()));
}

function pathParts(mainRoot: string): string[] {
  const above = toPortable(mainRoot)
    .split('/')
    .slice(0, basename(mainRoot) === '.bare' ? -2 : -1);
  return [...above, repositoryName({ mainRoot })];
}

function shortestName(parts: readonly string[], all: readonly string[][]): string {
  const ending = (path: readonly string[], length: number): string => path.slice(-length).join('/');
  const isShared = (length: number): boolean =>
    all.filter((other) => ending(other, length) === ending(parts, length)).length > 1;
  let length = 1;
  while (length < parts.length && isShared(length)) length++;
  return ending(parts, length);
}
