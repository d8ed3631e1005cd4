// Lists the checkout's files that are copied for a run, and the `.env` files that a run must not read.

import { existsSync, lstatSync } from 'node:fs';
import { join, posix } from 'node:path';
import { tryGit } from '../git/queries.ts';
import { CASES_FOLDER } from '../library/files/tree.ts';
import { MIRRORS } from '../library/mirrors/sync.ts';
import type { Project } from '../project/project.ts';
import { DEFAULT_MAP_PATH } from '../remedies/map/sections.ts';
import { unlessMissing } from '../storage/files.ts';
import { UserError } from '../util/errors.ts';
import { contentHash } from '../util/hash.ts';
import { isWithin } from '../util/portable-path.ts';

const MAX_FILES = 200_000;
const SUBMODULE_MODE = '160000';
const ENV_FILE = /(?:^|\/)\.env(?:rc|\.[^/]+)?(?<!\.(?:example|sample|template|dist))$/;

function listWithGit(root: string, flag: string): string[] | undefined {
  const output = tryGit(root, ['ls-files', '-z', '--cached', '--others', flag]);
  return output === undefined ? undefined : [...new Set(output.split('\0').filter(Boolean))];
}

/** Lists files that are not ignored. Recurses into nested repositories, which git lists as a single folder. */
function unignoredFiles(root: string): string[] {
  const paths = listWithGit(root, '--exclude-standard');
  if (!paths)
    throw new UserError(`Runs copy the files that git lists, and it lists none in ${root}. Run \`git init\`.`);
  return paths.flatMap((path) => {
    const full = join(root, path);
    if (!unlessMissing(() => lstatSync(full))?.isDirectory()) return path;
    return existsSync(join(full, '.git')) ? unignoredFiles(full).map((inner) => posix.join(path, inner)) : [];
  });
}

/** Lists the files to copy, committed or not. Skills and cases are left out, or the baseline could read them. */
export function filesToCopy(project: Project, hidden: readonly string[]): string[] {
  const paths = unignoredFiles(project.checkout.root);
  if (paths.length > MAX_FILES)
    throw new UserError(
      'The checkout has more than 200,000 files, which is too many to copy. Have git ignore the generated ones.',
    );
  return withoutExcluded(project, paths, hidden);
}

/**
 * Hashes the current content of the tracked files that a copy holds, so a commit does not change the hash. Untracked
 * files are ignored, or saving a shard or a report would invalidate the cached runs behind it.
 */
export function trackedState(project: Project, hidden: readonly string[]): string {
  const { root } = project.checkout;
  // `-t` tags each line. An edited file is listed a second time, with the tag C.
  const listing = tryGit(root, ['ls-files', '-z', '-t', '--stage', '--modified']) ?? '';
  const entries = [...listing.matchAll(/(\S) (\d+) (\w+) \d\t([^\0]+)\0/g)];
  const byPath = new Map(entries.map(([, tag, mode, id, path = '']) => [path, { mode, id, isEdited: tag === 'C' }]));
  // Formats a file as `git ls-tree` would list it after a commit. A deleted file has no entry.
  const entryOf = (path: string): string[] => {
    const { mode, id, isEdited } = byPath.get(path) ?? {};
    const now = isEdited ? tryGit(root, ['hash-object', '--', path])?.trim() : id;
    return now ? [`${mode} ${mode === SUBMODULE_MODE ? 'commit' : 'blob'} ${now}\t${path}`] : [];
  };
  const copied = withoutExcluded(project, [...byPath.keys()], hidden);
  return contentHash(copied.flatMap(entryOf).join('\0'));
}

function withoutExcluded(project: Project, paths: readonly string[], hidden: readonly string[]): string[] {
  const cases = paths
    .filter((path) => /(?:^|\/)skill\.md$/i.test(path))
    .map((path) => posix.join(posix.dirname(path), CASES_FOLDER));
  const excluded = ['.atlas', '.claude', project.skillStore(), ...Object.values(MIRRORS), ...hidden, ...cases];
  // A listed file that is a parent of an excluded folder must be a link to that folder, so it is excluded too.
  const isExcluded = (path: string): boolean =>
    excluded.some((folder) => isWithin(folder, path) || isWithin(path, folder));
  return paths.filter((path) => path === DEFAULT_MAP_PATH || !(ENV_FILE.test(path) || isExcluded(path)));
}

/** Lists the absolute paths of the checkout's `.env` files, including ignored ones. */
export function envFiles(root: string): string[] {
  return (listWithGit(root, '--directory') ?? []).filter((path) => ENV_FILE.test(path)).map((path) => join(root, path));
}
