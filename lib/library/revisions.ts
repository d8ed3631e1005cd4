// Saves a skill's files before each change, for `rollback`. With no saved revision, git history is used.

import { join } from 'node:path';
import { tryGit } from '../git/queries.ts';
import type { Project } from '../project/project.ts';
import { changeTo, type FileChange } from '../storage/changes.ts';
import { listFolder, readCache } from '../storage/files.ts';
import { treeAt } from './files/committed-tree.ts';
import { fileHash, type Tree } from './files/tree.ts';

const MAX_COMMITS_SEARCHED = 20;
const KEPT_REVISIONS = 20;

type StoredFile = [path: string, base64: string, executable: boolean];

interface StoredRevision {
  v: 1;
  files: StoredFile[];
}

/** The path to a skill's saved revisions. Each worktree has its own, since they hold different branches. */
function folderOf(project: Project, name: string): string {
  return project.local('revisions', project.checkoutKey, name);
}

function numbersOf(project: Project, name: string): number[] {
  const names = listFolder(folderOf(project, name)).filter((file) => /^\d+\.json$/.test(file));
  return names.map((file) => Number.parseInt(file, 10)).sort((a, b) => a - b);
}

export function planRevision(project: Project, name: string, tree: Tree): FileChange[] {
  const numbers = numbersOf(project, name);
  const fileOf = (number: number): string => join(folderOf(project, name), `${number}.json`);
  const files = [...tree].map(([path, file]): StoredFile => [path, file.content.toString('base64'), !!file.executable]);
  return [
    ...changeTo(fileOf((numbers.at(-1) ?? 0) + 1), JSON.stringify({ v: 1, files } satisfies StoredRevision)),
    ...numbers.slice(0, 1 - KEPT_REVISIONS).flatMap((number) => changeTo(fileOf(number), undefined)),
  ];
}

/** Returns the latest saved revision and the change that deletes it, or else the previous version in git. */
export function previousRevision(
  project: Project,
  name: string,
  current: Tree,
): { tree: Tree; changes: FileChange[] } | undefined {
  const file = join(folderOf(project, name), `${numbersOf(project, name).at(-1)}.json`);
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

/** Finds the version in git from just before `current` was first committed, or the latest if it never was. */
function committedBefore(project: Project, path: string, current: Tree): Tree | undefined {
  const { root } = project.checkout;
  const fingerprint = (tree: Tree): string =>
    [...tree]
      .map(([file, { content }]) => file + fileHash(content))
      .sort()
      .join();
  const commits = tryGit(root, ['log', `-${MAX_COMMITS_SEARCHED}`, '--format=%H', '--', path])?.match(/\w+/g) ?? [];
  const versions = commits.map((commit) => treeAt(project, commit, path));
  const previous = versions[versions.findLastIndex((version) => fingerprint(version) === fingerprint(current)) + 1];
  return previous?.size ? previous : undefined;
}
