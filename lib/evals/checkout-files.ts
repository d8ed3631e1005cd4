// Which of the checkout's files a run gets, and which hold its secrets.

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

function listed(root: string, flag: string): string[] | undefined {
  const output = tryGit(root, ['ls-files', '-z', '--cached', '--others', flag]);
  return output === undefined ? undefined : [...new Set(output.split('\0').filter(Boolean))];
}

/** Git lists a submodule or a nested repository as one folder, which has ignore rules of its own. */
function seenByGit(root: string): string[] {
  const paths = listed(root, '--exclude-standard');
  if (!paths)
    throw new UserError(`Runs copy the files that git lists, and it lists none in ${root}. Run \`git init\`.`);
  return paths.flatMap((path) => {
    const full = join(root, path);
    if (!unlessMissing(() => lstatSync(full))?.isDirectory()) return path;
    return existsSync(join(full, '.git')) ? seenByGit(full).map((inner) => posix.join(path, inner)) : [];
  });
}

/** What git sees now, committed or not, less every skill and case: those would reach the arm that is to go without. */
export function filesToCopy(project: Project, hidden: readonly string[]): string[] {
  const paths = seenByGit(project.checkout.root);
  if (paths.length > MAX_FILES)
    throw new UserError(
      'The checkout has more than 200,000 files, which is too many to copy. Have git ignore the generated ones.',
    );
  return copiedOf(project, paths, hidden);
}

/**
 * Of the tracked files that a copy holds, as they are now, so committing them changes nothing. Untracked ones do not
 * count, since a shard or a saved report would then end the reuse of its own runs.
 */
export function trackedState(project: Project, hidden: readonly string[]): string {
  const { root } = project.checkout;
  // `-t` tags each line. An edited file is listed a second time, with the tag C.
  const listing = tryGit(root, ['ls-files', '-z', '-t', '--stage', '--modified']) ?? '';
  const entries = [...listing.matchAll(/(\S) (\d+) (\w+) \d\t([^\0]+)\0/g)];
  const byPath = new Map(entries.map(([, tag, mode, id, path = '']) => [path, { mode, id, isEdited: tag === 'C' }]));
  // As `git ls-tree` would list it, once committed.
  const entryOf = (path: string): string[] => {
    const { mode, id, isEdited } = byPath.get(path) ?? {};
    const now = isEdited ? tryGit(root, ['hash-object', '--', path])?.trim() : id;
    return now ? [`${mode} ${mode === SUBMODULE_MODE ? 'commit' : 'blob'} ${now}\t${path}`] : [];
  };
  const copied = copiedOf(project, [...byPath.keys()], hidden);
  return contentHash(copied.flatMap(entryOf).join('\0'));
}

function copiedOf(project: Project, paths: readonly string[], hidden: readonly string[]): string[] {
  const cases = paths
    .filter((path) => /(?:^|\/)skill\.md$/i.test(path))
    .map((path) => posix.join(posix.dirname(path), CASES_FOLDER));
  const left = ['.atlas', '.claude', project.skillStore(), ...Object.values(MIRRORS), ...hidden, ...cases];
  // A file above one of these folders is a link that leads to it.
  const isLeft = (path: string): boolean => left.some((folder) => isWithin(folder, path) || isWithin(path, folder));
  return paths.filter((path) => path === DEFAULT_MAP_PATH || !(ENV_FILE.test(path) || isLeft(path)));
}

/** Absolute, and ignored ones too. */
export function envFiles(root: string): string[] {
  return (listed(root, '--directory') ?? []).filter((path) => ENV_FILE.test(path)).map((path) => join(root, path));
}
