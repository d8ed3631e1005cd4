// A temporary repository that shares the user's git objects, so that work in it never touches their checkout.
import { readlinkSync, rmSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { excludeFile, withIgnoreRules } from '../project/private-files/keep-out-of-git.ts';
import type { Project } from '../project/project.ts';
import { readText, unlessMissing, writeAtomic } from '../storage/files.ts';
import { withTempFolder } from '../storage/folders.ts';
import { gitFolderOf, gitOrThrow } from './local-git.ts';

const FOLDERS = ['.atlas', '.vibeflow', '.claude', '.claude-plugin', '.agents', '.github', 'skills'];
const SPARSE_PATTERNS = ['/*', '!/*/', ...FOLDERS.map((folder) => `/${folder}/`)];

/** Runs `work` in a sparse checkout of the commit, which holds only the top-level files and `FOLDERS`. */
export function withTempRepo<T>(project: Project, commit: string, work: (root: string) => T | Promise<T>): Promise<T> {
  const source = gitFolderOf(project);
  const format = gitOrThrow(project.checkout.root, ['rev-parse', '--show-object-format']);
  return withTempFolder(async (root) => {
    gitOrThrow(root, ['init', '-q', '--template=', `--object-format=${format}`]);
    const files = {
      'objects/info/alternates': `${join(source, 'objects')}\n`,
      'info/sparse-checkout': `${SPARSE_PATTERNS.join('\n')}\n`,
      'info/exclude': withIgnoreRules(readText(excludeFile(project) ?? '') ?? ''),
      shallow: readText(join(source, 'shallow')),
    };
    for (const [path, text] of Object.entries(files)) if (text) writeAtomic(join(root, '.git', path), text);
    const settings = { sparseCheckout: true, sparseCheckoutCone: false, fsmonitor: false };
    for (const [name, value] of Object.entries(settings)) gitOrThrow(root, ['config', `core.${name}`, `${value}`]);
    gitOrThrow(root, ['checkout', '-q', '--detach', commit]);
    return work(root);
  });
}

/** Deletes committed symlinks that point outside the repository, so no write follows one. Returns their paths. */
export function removeOutwardLinks(root: string): string[] {
  const entries = gitOrThrow(root, ['ls-files', '-sz']).matchAll(/(?<=^|\0)120000 [^\t]+\t([^\0]+)/g);
  const outward = [...entries]
    .map(([, path = '']) => path)
    .filter((path) => {
      const target = unlessMissing(() => readlinkSync(join(root, path)));
      return target !== undefined && !resolve(root, dirname(path), target).startsWith(root + sep);
    });
  for (const path of outward) rmSync(join(root, path));
  return outward;
}

/** Copies a commit from the temporary repository into the user's, and moves none of their refs. */
export function fetchCommit(project: Project, root: string, commit: string): void {
  gitOrThrow(root, ['update-ref', 'refs/heads/result', commit]);
  const quietly = ['-q', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--no-auto-gc'];
  gitOrThrow(project.checkout.root, ['fetch', ...quietly, root, 'refs/heads/result']);
}
