// Looks up a script in the manifest that its runner would read.
import { existsSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import type { ScriptCheck } from '../../pain/kinds/definition.ts';
import { folderEntries, readText, statOf } from '../../storage/files.ts';
import { type Fields, fieldsOf, parseJson } from '../../util/json.ts';
import { anyOf } from '../../util/text.ts';

const MAX_MANIFEST_BYTES = 512 * 1024;
/** A workspace is looked for in this many folders, nearest to the root first. */
const MAX_FOLDERS_SEARCHED = 300;
const RECIPE_FILES = new Map([
  ['make', ['GNUmakefile', 'makefile', 'Makefile']],
  ['just', ['justfile', 'Justfile', '.justfile']],
]);

/** Whether the script is defined. Undefined where the checkout does not say. */
export function isScriptDefined(
  { runner, name, folder = '.', workspace }: ScriptCheck,
  root: string,
): boolean | undefined {
  const start = resolve(root, folder);
  const recipeFiles = RECIPE_FILES.get(runner);
  if (recipeFiles) {
    const recipe = new RegExp(`^@?${anyOf([name])}(?: [^:=\\n]*)?:(?!=)`, 'm');
    // A recipe that is not in the file may still come from an included one.
    return (
      recipeFiles.some((file) => recipe.test(manifestText(resolve(start, workspace ?? '.', file), root) ?? '')) ||
      undefined
    );
  }
  if (!/^(?:npm|pnpm|yarn|bun)$/.test(runner)) return undefined;
  const home =
    workspace === undefined ? foldersUpTo(root, start).find(hasPackage) : findWorkspace(workspace, start, root);
  const manifest = home && packageIn(home, root);
  if (!manifest) return undefined;
  // All but npm also run an installed program by its name.
  const isProgram =
    runner !== 'npm' && [home, root].some((place) => existsSync(join(place, 'node_modules', '.bin', name)));
  return Object.hasOwn(fieldsOf(manifest.scripts) ?? {}, name) || isProgram;
}

/** A folder and those above it, as far as the checkout's root. Empty for a folder outside the checkout. */
export function foldersUpTo(root: string, folder: string): string[] {
  if (folder === root) return [root];
  return folder.startsWith(root + sep) ? [folder, ...foldersUpTo(root, dirname(folder))] : [];
}

function manifestText(file: string, root: string): string | undefined {
  const stats = file.startsWith(root + sep) ? statOf(file) : undefined;
  return stats?.isFile() && stats.size <= MAX_MANIFEST_BYTES ? readText(file) : undefined;
}

function hasPackage(folder: string): boolean {
  return existsSync(join(folder, 'package.json'));
}

function packageIn(folder: string, root: string): Fields | undefined {
  return fieldsOf(parseJson(manifestText(join(folder, 'package.json'), root)?.trim() ?? ''));
}

/** Finds a workspace by its path, or by its package's name with or without the scope. */
function findWorkspace(workspace: string, start: string, root: string): string | undefined {
  if (hasPackage(resolve(start, workspace))) return resolve(start, workspace);
  const folders = [root];
  for (const folder of folders) {
    const name = String(packageIn(folder, root)?.name);
    if (name === workspace || name.endsWith(`/${workspace}`)) return folder;
    if (folder !== root && hasPackage(folder)) continue;
    const inside = folderEntries(folder).filter(
      (entry) => entry.isDirectory() && !/^\.|^node_modules$/.test(entry.name),
    );
    folders.push(...inside.slice(0, MAX_FOLDERS_SEARCHED - folders.length).map((entry) => join(folder, entry.name)));
  }
  return undefined;
}
