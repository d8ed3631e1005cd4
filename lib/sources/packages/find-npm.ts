// Finds npm's script, to run with this Node. That needs no shell on Windows, and no version manager's shim.
import { existsSync, realpathSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join } from 'node:path';

/** Flags that stop npm from checking the registry for a newer npm, and from writing logs. */
export const QUIET_FLAGS = ['--no-update-notifier', '--logs-max=0'];

/** Finds a program on the PATH. Relative entries are skipped, since they would let a checkout supply the program. */
export function onPath(program: string): string[] {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute);
  return folders.map((folder) => join(folder, program)).filter(existsSync);
}

export function npmScript(): string | undefined {
  const besideNode = ['../lib', '.'].map((up) =>
    join(dirname(process.execPath), up, 'node_modules/npm/bin/npm-cli.js'),
  );
  const found = [...onPath('npm'), ...besideNode.filter(existsSync)].map((file) => realpathSync(file));
  return found.find((file) => file.endsWith('npm-cli.js'));
}
