// How git merges the map and the rules. Where both branches only added text, it keeps all of both. Otherwise it merges
// as for any file, and may conflict. Git's own `merge=union` drops a closing fence that two new sections share, and
// brings back a rule that one branch removed.
import { join } from 'node:path';
import { type FileChange, planTextEdit } from '../storage/changes.ts';
import { withLines, withoutLines } from '../util/line-lists.ts';
import type { Project } from './project.ts';

/** Selects our merge driver. Where it is not set up, as in a fresh clone or on a git host, git merges as usual. */
export const MERGE_ATTRIBUTE = 'merge=spiral-atlas';

/** Lines for .git/info/attributes. They outrank committed attributes, even on branches that still say `merge=union`. */
const LOCAL_ATTRIBUTES = [
  '# spiral-atlas',
  ...[
    '/.atlas/ARCHITECTURE_MAP.md',
    '/.atlas/skills/retrieval-methodology/SKILL.md',
    '/.vibeflow/skills/retrieval-methodology/SKILL.md',
  ].map((path) => `${path} ${MERGE_ATTRIBUTE}`),
];

// The driver needs only git and its shell, so a merge never depends on our being installed. `--diff3` stops git from
// writing the lines that both additions share only once.
const DELETED_LINES = '{ git diff --no-index --numstat %O %A; git diff --no-index --numstat %O %B; } | cut -f2';
const withoutTags = (file: string): string => `sed 's/ [[]STALE]//' ${file}`;
// Tests whether one side changed only [STALE] tags, as a stash may have. That side gives way in a conflict.
const changedOnlyTags = (side: string): string =>
  `test $(${withoutTags(side)} | git hash-object --stdin) = $(${withoutTags('%O')} | git hash-object --stdin)`;
const DRIVER = [
  `if test -s %O && test $(${DELETED_LINES} | grep -cx 0) = 2`,
  'then git merge-file --union --diff3 %A %O %B',
  `elif ${changedOnlyTags('%B')}`,
  'then git merge-file --ours %A %O %B',
  `elif ${changedOnlyTags('%A')}`,
  'then git merge-file --theirs %A %O %B',
  'else git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B',
  'fi',
].join('; ');
const SECTION = `[merge "spiral-atlas"]\n\tname = keep what both branches added\n\tdriver = "${DRIVER}"\n`;
const ANY_SECTION = /^\[merge "spiral-atlas"\]\r?\n(?:[ \t]+.*\r?\n?)*/m;

function editInGitFolder({ checkout: { git } }: Project, path: string, edit: (text: string) => string): FileChange[] {
  return git ? planTextEdit(join(git.commonFolder, path), edit) : [];
}

export function planMergeAttributes(project: Project): FileChange[] {
  return editInGitFolder(project, 'info/attributes', (text) => withLines(text, LOCAL_ATTRIBUTES));
}

/** Plans adding the driver to git's config. Only `init` applies this, after its preview, and never a hook. */
export function planMergeDriver(project: Project): FileChange[] {
  return editInGitFolder(project, 'config', (text) =>
    text.includes(SECTION) ? text : text.replace(ANY_SECTION, '').replace(/[^\n]$/, '$&\n') + SECTION,
  );
}

export function planMergeRemoval(project: Project): FileChange[] {
  return [
    ...editInGitFolder(project, 'info/attributes', (text) => withoutLines(text, LOCAL_ATTRIBUTES)),
    ...editInGitFolder(project, 'config', (text) => text.replace(ANY_SECTION, '')),
  ];
}
