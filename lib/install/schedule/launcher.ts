// Writes the shell script that the scheduler starts. It sets PATH, which may not fit in cron's 1,000 characters.
import { homedir, userInfo } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { CONFIG_FOLDER_VARIABLE } from '../../hosts/claude-code/environment.ts';
import { marketplaceFolder } from '../../hosts/claude-code/marketplace-install.ts';
import { atlasHome } from '../../project/paths.ts';
import { isPluginUser } from '../../project/plugin-projects.ts';
import type { Project } from '../../project/project.ts';
import { statOf } from '../../storage/files.ts';
import { UserError } from '../../util/errors.ts';
import { shortHash } from '../../util/hash.ts';
import { atlasScriptIn } from '../../util/package.ts';
import { shellQuote } from '../../util/text.ts';
import { lastingNodePath } from '../node-path.ts';
import { copyFolders } from '../package-copies.ts';
import type { ScheduledJob } from './scheduler.ts';

/** The variables that are copied into the script. They name locations, and hold no secret. */
const COPIED_VARIABLES = ['ATLAS_HOME', CONFIG_FOLDER_VARIABLE, 'XDG_CONFIG_HOME', 'TZ'];

export function scheduledJobOf({ checkout: { mainRoot } }: Project): ScheduledJob {
  const name = basename(mainRoot).slice(0, 40);
  const id = [...(name.match(/[A-Za-z0-9]+/g) ?? []), shortHash(mainRoot)].join('-');
  return {
    id,
    launcher: resolve(atlasHome(), 'schedule', `${id}.sh`),
    errorLog: resolve(atlasHome(), 'schedule', `${id}.log`),
  };
}

export function hasLauncher(project: Project): boolean {
  return statOf(scheduledJobOf(project).launcher) !== undefined;
}

/**
 * Finds an installed atlas for the job to run, since the running one may sit in a cache that gets cleared. The plugin's
 * copy comes first if this project is listed as its user, because the plugin then stays installed.
 */
function installedCommand(root: string): string {
  const commands = copyFolders(root).map(atlasScriptIn);
  const market = marketplaceFolder(root);
  const preferred = isPluginUser(root) ? commands : commands.reverse();
  const found = [...preferred, ...(market ? [atlasScriptIn(market)] : [])].find((file) => statOf(file));
  if (!found)
    throw new UserError('The job runs an installed copy of atlas, and there is none. Run `atlas init` first.');
  return found;
}

/** Builds the job's PATH: the shell's, for the project's tools, plus Node's real folder, in case a shim goes away. */
function jobPath(): string {
  const folders = [...(process.env.PATH ?? '').split(delimiter), dirname(lastingNodePath())];
  return [...new Set(folders.filter((folder) => isAbsolute(folder)))].join(delimiter);
}

export function launcherText({ checkout: { mainRoot } }: Project, withEvolve: boolean): string {
  const copied = COPIED_VARIABLES.flatMap((name) => (process.env[name] ? [[name, process.env[name]] as const] : []));
  // The host finds its login in the macOS keychain by USER, which cron does not set.
  const variables = [...Object.entries({ HOME: homedir(), USER: userInfo().username, PATH: jobPath() }), ...copied];
  return [
    '# Written by `atlas skill-discovery-loop --routine-create`. Run that again to change it.',
    ...variables.map(([name, value]) => `export ${name}=${shellQuote(value)}`),
    `cd ${shellQuote(mainRoot)} || exit`,
    `exec node ${shellQuote(installedCommand(mainRoot))} nightly${withEvolve ? ' --with-evolve' : ''} "$@"`,
    '',
  ].join('\n');
}

/** The file where the user puts variables for the job, such as API keys. Sandboxed commands cannot read it. */
export function variablesFile(): string {
  return join(atlasHome(), 'schedule.env');
}
