// Keeps the private files in a checkout out of `npm pack`, which does not read .git/info/exclude. It does obey an
// `.npmignore` beside them, even where the `files` of package.json names their folder.
import { changeTo, type FileChange } from './changes.ts';
import { readText } from './files.ts';
import { withLines, withoutLines } from './line-lists.ts';
import { leadsOutside } from './links.ts';
import type { Project } from './project.ts';

const RULES = {
  '.atlas': ['/local/', '/overnight-plan.md*'],
  '.claude': ['/.search_history*', '/settings.local.json'],
};
type Folder = keyof typeof RULES;
const FOLDERS = Object.keys(RULES) as Folder[];

export const NPM_IGNORE_PATHS = FOLDERS.map((folder) => `${folder}/.npmignore`);

/** Starts a file that is wholly ours. */
const HEADER = '# Written by spiral-atlas. Delete this line to make the file your own.\n';
/** Stands above our rules in a file of the user's. */
const COMMENT = '# spiral-atlas';

function ignoreFile(project: Project, folder: Folder) {
  const file = project.shared(`${folder}/.npmignore`);
  const isReachable = !leadsOutside(file);
  const text = isReachable ? readText(file) : undefined;
  return { file, text, isReachable, isOurs: text === undefined || text.startsWith(HEADER) };
}

/** An `.npmignore` takes the place of the `.gitignore` beside it, so ours repeats that one. */
function ownText(project: Project, folder: Folder): string {
  const gitIgnore = project.shared(`${folder}/.gitignore`);
  const inherited = leadsOutside(gitIgnore) ? '' : (readText(gitIgnore) ?? '');
  return `${HEADER}${inherited.trim()}${inherited.trim() && '\n'}${RULES[folder].join('\n')}\n`;
}

/** Writes our own files, in these folders. A file of the user's is left to `planUsersNpmIgnores`. */
export function planOwnNpmIgnores(project: Project, isWanted: (folder: string) => boolean): FileChange[] {
  return FOLDERS.filter(isWanted).flatMap((folder) => {
    const { file, isReachable, isOurs } = ignoreFile(project, folder);
    return isReachable && isOurs ? changeTo(file, ownText(project, folder)) : [];
  });
}

/** Adds our rules to a file that the user wrote. It may be tracked, so only `init` does this, after its preview. */
export function planUsersNpmIgnores(project: Project): FileChange[] {
  return FOLDERS.flatMap((folder) => {
    const { file, text = '', isOurs } = ignoreFile(project, folder);
    const isCovered = withLines(text, RULES[folder]) === text;
    return isOurs || isCovered ? [] : changeTo(file, withLines(text, [COMMENT, ...RULES[folder]]));
  });
}

export function planNpmIgnoreRemoval(project: Project): FileChange[] {
  return FOLDERS.flatMap((folder) => {
    const { file, text, isOurs } = ignoreFile(project, folder);
    if (text === undefined) return [];
    if (isOurs) return changeTo(file, undefined);
    return text.includes(COMMENT) ? changeTo(file, withoutLines(text, [COMMENT, ...RULES[folder]])) : [];
  });
}
