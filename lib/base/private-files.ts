// Private files are ignored through .git/info/exclude, which holds on every branch and worktree and changes no tracked file.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { readText, rewriteUserFile } from './files.ts';
import { HISTORY_PATH, LOCAL_PATH, PLAN_PATH, type Project } from './project.ts';

const RULES = ['# spiral-atlas', `/${LOCAL_PATH}/`, `/${PLAN_PATH}*`, `/${HISTORY_PATH}*`];

export function excludeFile({ checkout }: Project): string | undefined {
  return checkout.git && join(checkout.git.commonFolder, 'info', 'exclude');
}

export function withIgnoreRules(text: string): string {
  const present = new Set(text.split(/\r?\n/));
  const missing = RULES.filter((rule) => !present.has(rule));
  if (missing.length === 0) return text;
  return `${text}${text === '' || text.endsWith('\n') ? '' : '\n'}${missing.join('\n')}\n`;
}

export function withoutIgnoreRules(text: string): string {
  return text
    .split(/(?<=\n)/)
    .filter((line) => !RULES.includes(line.trimEnd()))
    .join('');
}

/** Makes the private folder, as in a fresh clone, without anything showing in `git status`. */
export function preparePrivateFiles(project: Project): void {
  const file = excludeFile(project);
  if (file) {
    const before = readText(file) ?? '';
    const after = withIgnoreRules(before);
    if (after !== before) rewriteUserFile(file, after);
  }
  mkdirSync(project.local(), { recursive: true });
}
