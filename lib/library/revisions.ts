// Each skill as it was before each of our changes to it, for a rollback. A clone that has none falls back on git.

import { tryGit } from '../git/queries.ts';
import type { Project } from '../project/project.ts';
import { changeTo, type FileChange } from '../storage/changes.ts';
import { listFolder, readCache } from '../storage/files.ts';
import { treeAt } from './files/committed-tree.ts';
import { fileHash, type Tree } from './files/tree.ts';

const MAX_COMMITS_SEARCHED = 20;
const KEPT_REVISIONS = 20;

interface StoredRevision {
  v: 1;
  /** Contents are in base64. */
  files: [path: string, content: string, executable: boolean][];
}

/** Worktrees hold different branches, so each has revisions of its own. */
function folderOf(project: Project, name: string): string[] {
  return ['revisions', project.checkoutKey, name];
}

function numbersOf(project: Project, name: string): number[] {
  const names = listFolder(project.local(...folderOf(project, name))).filter((file) => /^\d+\.json$/.test(file));
  return names.map((file) => Number.parseInt(file, 10)).sort((a, b) => a - b);
}

export function planRevision(project: Project, name: string, tree: Tree): FileChange[] {
  const numbers = numbersOf(project, name);
  const fileOf = (number: number): string => project.local(...folderOf(project, name), `${number}.json`);
  const files: StoredRevision['files'] = [...tree].map(([path, { content, executable }]) => [
    path,
    content.toString('base64'),
    !!executable,
  ]);
  return [
    ...changeTo(fileOf((numbers.at(-1) ?? 0) + 1), JSON.stringify({ v: 1, files } satisfies StoredRevision)),
    ...numbers.slice(0, 1 - KEPT_REVISIONS).flatMap((number) => changeTo(fileOf(number), undefined)),
  ];
}

/** With the change that takes it off the stack. */
export function previousRevision(
  project: Project,
  name: string,
  current: Tree,
): { tree: Tree; changes: FileChange[] } | undefined {
  const file = project.local(...folderOf(project, name), `${numbersOf(project, name).at(-1)}.json`);
  const stored = readCache<StoredRevision>(file);
  if (stored?.v !== 1 || stored.files.some(([path]) => path.split(/[\\/]/).includes('..'))) {
    const tree = committedBefore(project, `${project.skillStore()}/${name}`, current);
    return tree && { tree, changes: [] };
  }
  const tree: Tree = new Map(
    stored.files.map(([path, content, executable]) => [path, { content: Buffer.from(content, 'base64'), executable }]),
  );
  return { tree, changes: changeTo(file, undefined) };
}

/** The version that was committed before this one first was. */
function committedBefore(project: Project, path: string, current: Tree): Tree | undefined {
  const { root } = project.checkout;
  const print = (tree: Tree): string =>
    [...tree]
      .map(([file, { content }]) => file + fileHash(content))
      .sort()
      .join();
  const commits = tryGit(root, ['log', `-${MAX_COMMITS_SEARCHED}`, '--format=%H', '--', path])?.match(/\w+/g) ?? [];
  const versions = commits.map((commit) => treeAt(project, commit, path));
  const previous = versions[versions.findLastIndex((version) => print(version) === print(current)) + 1];
  return previous?.size ? previous : undefined;
}
