import { existsSync } from 'node:fs';

/** These point at one checkout. Git sets its own for a hook, and they would turn git in another folder on that one. */
export const CHECKOUT_VARIABLES =
  /^(?:GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|CONFIG_(?:COUNT|PARAMETERS|(?:KEY|VALUE)_\d+))|PWD|OLDPWD|INIT_CWD)$/;

/** Runs git with no shell and gives its output, or undefined when it fails. */
export function gitBytes(folder: string, args: readonly string[]): Buffer | undefined {
  const result = process.getBuiltinModule('node:child_process').spawnSync('git', args, {
    cwd: folder,
    maxBuffer: 64 << 20,
    timeout: 20_000,
    windowsHide: true,
    env: { ...process.env, GIT_OPTIONAL_LOCKS: '0', GIT_LITERAL_PATHSPECS: '1' },
  });
  return result.status === 0 ? result.stdout : undefined;
}

export function tryGit(folder: string, args: readonly string[]): string | undefined {
  return gitBytes(folder, args)?.toString('utf8');
}

/** Whether git tracks the path, or anything below it. Undefined in a repository where git fails. */
export function isTracked(root: string, path: string): boolean | undefined {
  const listed = tryGit(root, ['ls-files', '--', path]);
  if (listed !== undefined) return listed !== '';
  return existsSync(`${root}/.git`) ? undefined : false;
}
