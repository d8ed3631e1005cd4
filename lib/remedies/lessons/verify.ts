// Tests a lesson's checks against the checkout. It only reads files, and runs nothing.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { foldTerm } from '../../observe/terms.ts';
import type { LessonCheck } from '../../pain/kinds/definition.ts';
import { readText, statOf } from '../../storage/files.ts';

/** A larger file is not read, and passes a check on its content by existing. */
const MAX_READ_BYTES = 512 * 1024;

/** Describes the first check that fails. Undefined if all pass. */
export type LessonVerifier = (checks: readonly LessonCheck[]) => string | undefined;

export function verifierFor(root: string): LessonVerifier {
  return (checks) => checks.reduce<string | undefined>((first, check) => first ?? failureOf(check, root), undefined);
}

function failureOf(check: LessonCheck, root: string): string | undefined {
  if (check.is === 'not-installed')
    return isInstalled(check.program, root) ? `${check.program} is installed now` : undefined;
  const { path } = check;
  const file = path.startsWith('~/') ? join(homedir(), path.slice(2)) : resolve(root, path);
  const isThere = existsSync(file);
  const content = (): string | undefined => {
    const stats = statOf(file);
    return stats?.isFile() && stats.size <= MAX_READ_BYTES ? readText(file) : undefined;
  };
  switch (check.is) {
    case 'missing':
      return isThere ? `${path} exists now` : undefined;
    case 'there':
      return isThere ? undefined : `${path} is not there`;
    case 'lacking':
      return isThere && content()?.includes(check.text) ? `${path} defines it now` : undefined;
    case 'holding': {
      if (!isThere) return `${path} is not there`;
      const text = content();
      const holds =
        text === undefined || text.includes(check.text) || foldTerm(path + text).includes(foldTerm(check.text));
      return holds ? undefined : `${path} no longer holds ${check.text}`;
    }
  }
}

function isInstalled(program: string, root: string): boolean {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const endings = process.platform === 'win32' ? ['.exe', '.cmd', ''] : [''];
  return folders.some((folder) => endings.some((ending) => existsSync(resolve(root, folder, program + ending))));
}
