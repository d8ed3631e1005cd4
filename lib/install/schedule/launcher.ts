// The script that the scheduler starts. A crontab line has no room for a PATH: cron cuts it at 1,000 characters.
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { CONFIG_FOLDER_VARIABLE } from '../../hosts/claude-code/environment.ts';
import { marketplaceFolder } from '../../hosts/claude-code/marketplace-install.ts';
import { atlasHome, homeFolder } from '../../project/paths.ts';
import { isPluginUser } from '../../project/plugin-users.ts';
import type { Project } from '../../project/project.ts';
import { statOf } from '../../storage/files.ts';
import { UserError } from '../../util/errors.ts';
import { shortHash } from '../../util/hash.ts';
import { commandIn } from '../../util/package.ts';
import { shellWord } from '../../util/text.ts';
import { copyFolders } from '../copies.ts';
import type { Job } from './scheduler.ts';

/** They say where things are, and hold no secret. */
const CARRIED = ['ATLAS_HOME', CONFIG_FOLDER_VARIABLE, 'XDG_CONFIG_HOME', 'TZ'];

export function jobOf({ checkout: { mainRoot } }: Project): Job {
  const words =
    basename(mainRoot)
      .slice(0, 40)
      .match(/[A-Za-z0-9]+/g) ?? [];
  const id = [...words, shortHash(mainRoot)].join('-');
  return { id, launcher: resolve(atlasHome(), 'schedule', `${id}.sh`) };
}

export function hasLauncher(project: Project): boolean {
  return statOf(jobOf(project).launcher) !== undefined;
}

/** The command that is running may sit in a cache that gets cleared. The plugin lasts as long as a listed user does. */
function lastingCommand(root: string): string {
  const commands = copyFolders(root).map(commandIn);
  const market = marketplaceFolder(root);
  const found = [...(isPluginUser(root) ? commands : commands.reverse()), ...(market ? [commandIn(market)] : [])].find(
    (file) => statOf(file),
  );
  if (!found)
    throw new UserError('The job runs an installed copy of atlas, and there is none. Run `atlas init` first.');
  return found;
}

/** All of the shell's, since cases run the project's own tools. This Node's folder outlasts a version manager's link. */
function jobPath(): string {
  const folders = [...(process.env.PATH ?? '').split(delimiter), dirname(process.execPath)];
  return [...new Set(folders.filter((folder) => isAbsolute(folder)))].join(delimiter);
}

export function launcherText({ checkout: { mainRoot } }: Project, withEvolve: boolean): string {
  const carried = CARRIED.flatMap((name) => (process.env[name] ? [[name, process.env[name]] as const] : []));
  const variables = [['HOME', homeFolder()] as const, ['PATH', jobPath()] as const, ...carried];
  return [
    '# Written by `atlas skill-discovery-loop --routine-create`. Run that again to change it.',
    ...variables.map(([name, value]) => `export ${name}=${shellWord(value)}`),
    `cd ${shellWord(mainRoot)} || exit`,
    `exec node ${shellWord(lastingCommand(mainRoot))} nightly${withEvolve ? ' --with-evolve' : ''} "$@"`,
    '',
  ].join('\n');
}

/** The user writes it, for what a scheduler's environment lacks. No sandboxed command can read this folder. */
export function variablesFile(): string {
  return join(atlasHome(), 'schedule.env');
}
