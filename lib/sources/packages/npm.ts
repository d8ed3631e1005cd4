// Finding npm. It is run as a script by this Node, which needs no shell on Windows and no shim of a version manager.
import { existsSync, realpathSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join } from 'node:path';

/** Left alone, npm asks the registry for a newer npm, and writes logs. */
export const QUIET_FLAGS = ['--no-update-notifier', '--logs-max=0'];

/** A relative entry of the PATH is passed over, since it would let a checkout supply the program. */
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
