import { gitBytes, tryGit } from '../../git/queries.ts';
import type { Project } from '../../project/project.ts';
import type { Tree } from './tree.ts';

/** Reads a folder's files from a commit, leaving out symlinks. Empty if the commit has no such folder. */
export function treeAt({ checkout: { root } }: Project, commit: string, path: string): Tree {
  const listing = tryGit(root, ['ls-tree', '-rz', `${commit}:./${path}`]) ?? '';
  return new Map(
    [...listing.matchAll(/(100\d+) blob (\w+)\t([^\0]+)\0/g)].map(([, mode, id = '', file = '']) => [
      file,
      { content: gitBytes(root, ['cat-file', 'blob', id]) ?? Buffer.alloc(0), executable: mode === '100755' },
    ]),
  );
}
