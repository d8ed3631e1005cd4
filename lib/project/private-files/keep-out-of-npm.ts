// Keeps the private files in a checkout out of `npm pack`, which does not read .git/info/exclude. In each folder it
// obeys the `.npmignore`, or else the `.gitignore`, even where the `files` of package.json names that folder.
import { changeTo, type FileChange, planTextEdit } from '../../storage/changes.ts';
import { readBytes } from '../../storage/files.ts';
import { leadsOutside } from '../../storage/symlink-guard.ts';
import { withLines, withoutLines } from '../../util/line-lists.ts';
import type { Project } from '../project.ts';

const RULES = {
  '.atlas': ['/local/', '/overnight-plan.md*'],
  '.claude': ['/.search_history*'],
};
type Folder = keyof typeof RULES;
const FOLDERS = Object.keys(RULES) as Folder[];

export const NPM_IGNORE_PATHS = FOLDERS.map((folder) => `${folder}/.npmignore`);

/** The header of a `.gitignore` that we made. The file ignores itself, so that `git status` stays as it was. */
const OWN_HEADER = '# Written by spiral-atlas. To commit this file, delete this line and the next.\n/.gitignore\n';
/** The header of an `.npmignore` that copies the user's `.gitignore`, which npm stops reading once there is one. */
const COPY_HEADER = '# Written by spiral-atlas, from the .gitignore beside it. Edit that one.\n';
/** The comment above our rules in an ignore file of the user's. */
const COMMENT = '# spiral-atlas';

interface IgnoreFile {
  file: string;
  /** The content as Latin-1, so that the user's bytes are kept in any encoding. Undefined if there is no file. */
  text?: string;
}

interface IgnoreFiles {
  git: IgnoreFile;
  npm: IgnoreFile;
  /** The file that npm would obey if we had made no copy. */
  obeyed: IgnoreFile;
  /** Whether the obeyed file holds all of our rules. */
  isCovered: boolean;
  /** The change that removes our copy, if there is one. */
  dropCopy: FileChange[];
}

/** Reads a folder's two ignore files. Returns undefined if either lies behind a tracked link that leaves the checkout. */
function ignoreFilesIn(project: Project, folder: Folder): IgnoreFiles | undefined {
  const [git, npm] = [project.shared(`${folder}/.gitignore`), project.shared(`${folder}/.npmignore`)];
  if (leadsOutside(git) || leadsOutside(npm)) return undefined;
  const read = (file: string): IgnoreFile => ({ file, text: readBytes(file)?.toString('latin1') });
  const files = { git: read(git), npm: read(npm) };
  const hasCopy = !!files.npm.text?.startsWith(COPY_HEADER);
  const obeyed = files.npm.text !== undefined && !hasCopy ? files.npm : files.git;
  const isCovered = withLines(obeyed.text ?? '', RULES[folder]) === obeyed.text;
  return { ...files, obeyed, isCovered, dropCopy: hasCopy ? changeTo(npm, undefined) : [] };
}

function ownText(folder: Folder): string {
  return withLines(OWN_HEADER, RULES[folder]);
}

/** Plans the ignore files that a hook may write. Hooks change no file of the user's, so they add to a copy of it. */
export function planNpmIgnores(project: Project, isWanted: (folder: string) => boolean): FileChange[] {
  return FOLDERS.filter(isWanted).flatMap((folder) => {
    const found = ignoreFilesIn(project, folder);
    if (!found || found.obeyed === found.npm) return [];
    const { git, npm, isCovered, dropCopy } = found;
    if (isCovered) return dropCopy;
    if (git.text === undefined) return [...changeTo(git.file, ownText(folder)), ...dropCopy];
    return planTextEdit(npm.file, () => withLines(COPY_HEADER + git.text, RULES[folder]));
  });
}

/** Plans the ignore rules that `init` writes. They go into the user's own file, so there is no copy to fall behind. */
export function planLastingNpmIgnores(project: Project): FileChange[] {
  return FOLDERS.flatMap((folder) => {
    const found = ignoreFilesIn(project, folder);
    if (!found) return [];
    const withRules = (text: string): string =>
      found.obeyed.text === undefined ? ownText(folder) : withLines(text, [COMMENT, ...RULES[folder]]);
    return [...(found.isCovered ? [] : planTextEdit(found.obeyed.file, withRules)), ...found.dropCopy];
  });
}

/** The user's own `.npmignore` files that let npm ship our private files. */
export function leakingNpmIgnores(project: Project): string[] {
  return FOLDERS.flatMap((folder) => {
    const found = ignoreFilesIn(project, folder);
    return found && found.obeyed === found.npm && !found.isCovered ? found.npm.file : [];
  });
}

/** Plans removing our rules. With `keepsEvidence` they stay, and move out of any copy, since no hook will update it. */
export function planNpmIgnoreRemoval(project: Project, keepsEvidence: boolean): FileChange[] {
  if (keepsEvidence) {
    const hasCopy = FOLDERS.some((folder) => ignoreFilesIn(project, folder)?.dropCopy.length);
    return hasCopy ? planLastingNpmIgnores(project) : [];
  }
  return FOLDERS.flatMap((folder) => {
    const found = ignoreFilesIn(project, folder);
    if (!found) return [];
    const withoutRules = (text: string): string =>
      text.startsWith(OWN_HEADER) || text.split(/\r?\n/).includes(COMMENT)
        ? withoutLines(text.replace(OWN_HEADER, ''), [COMMENT, ...RULES[folder]])
        : text;
    return [...planTextEdit(found.obeyed.file, withoutRules), ...found.dropCopy];
  });
}
