// Tests a lesson's checks against the checkout. It only reads files, and runs nothing.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { currentHost } from '../../hosts/registry.ts';
import { foldTerm } from '../../observe/terms.ts';
import type { LessonCheck } from '../../pain/kinds/definition.ts';
import { readText, statOf } from '../../storage/files.ts';
import { foldersUpTo, isScriptDefined } from './find-script.ts';

/** A larger file is not read, and passes a check on its content by existing. */
const MAX_READ_BYTES = 512 * 1024;

/** Describes the first check that fails. Undefined if all pass. */
export type LessonVerifier = (checks: readonly LessonCheck[]) => string | undefined;

export function verifierFor(root: string): LessonVerifier {
  return (checks) => checks.reduce<string | undefined>((first, check) => first ?? failureOf(check, root), undefined);
}

function failureOf(check: LessonCheck, root: string): string | undefined {
  const fileAt = (path: string): string =>
    path.startsWith('~/') ? join(homedir(), path.slice(2)) : resolve(root, path);
  switch (check.is) {
    case 'missing':
      return existsSync(fileAt(check.path)) ? `${check.path} exists now` : undefined;
    case 'there':
      return existsSync(fileAt(check.path)) ? undefined : `${check.path} is not there`;
    case 'holding':
      if (!existsSync(fileAt(check.path))) return `${check.path} is not there`;
      return holds(fileAt(check.path), check) ? undefined : `${check.path} no longer holds ${check.text}`;
    case 'not-installed':
      return isInstalled(check.program, root) ? `${check.program} is installed now` : undefined;
    case 'script':
      return isScriptDefined(check, root) === false ? `there is no script ${check.name}` : undefined;
    case 'no-script':
      return isScriptDefined(check, root) ? `${check.runner} can run ${check.name} now` : undefined;
    case 'not-set-up': {
      const isSetUp = foldersUpTo(root, fileAt(check.folder)).some((folder) => existsSync(join(folder, check.name)));
      return isSetUp ? `not needed while ${check.name} is there` : undefined;
    }
    case 'no-skill':
      return currentHost().hasSkill(check.name, root) ? `the skill ${check.name} exists now` : undefined;
  }
}

function holds(file: string, { path, text }: { path: string; text: string }): boolean {
  const stats = statOf(file);
  const content = stats?.isFile() && stats.size <= MAX_READ_BYTES ? readText(file) : undefined;
  return content === undefined || content.includes(text) || foldTerm(path + content).includes(foldTerm(text));
}

function isInstalled(program: string, root: string): boolean {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const endings = process.platform === 'win32' ? ['.exe', '.cmd', ''] : [''];
  return folders.some((folder) => endings.some((ending) => existsSync(resolve(root, folder, program + ending))));
}
