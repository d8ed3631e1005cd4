import { changeTo, type FileChange } from '../base/changes.ts';
import { UserError } from '../base/errors.ts';
import { readText } from '../base/files.ts';
import { excludeFile, withIgnoreRules } from '../base/private-files.ts';
import { homeFolder, type Project } from '../base/project.ts';
import { readSettings, settingsFiles } from '../host/settings.ts';
import { installInProject, installPlugin, isServedByMarketplace } from './copies.ts';
import type { Sync } from './owned-files.ts';
import { listAsPluginUser } from './plugin-users.ts';
import { missingStarterFiles } from './starter-files.ts';

export interface InitOptions {
  /** Copy into the project and its settings, in place of the user-level plugin. */
  settings?: boolean;
  pinNode?: boolean;
}

function planCopy(root: string, { settings, pinNode = false }: InitOptions): Sync {
  if (settings) return installInProject(root);
  return !pinNode && isServedByMarketplace(root) ? { changes: [], kept: [] } : installPlugin(pinNode);
}

export function planInit(project: Project, options: InitOptions): Sync {
  const { root, mainRoot } = project.checkout;
  if (root === homeFolder()) throw new UserError('This is your home folder. Run `atlas init` inside a project.');
  if (options.settings && options.pinNode)
    throw new UserError('--pin-node would put a path of this machine into shared settings. Use it without --settings.');
  // The host ignores a settings file that does not parse, so it would be installed on false premises.
  for (const file of settingsFiles(root)) readSettings(file);

  const install = planCopy(root, options);
  const exclude = excludeFile(project);
  const changes: FileChange[] = [
    ...(exclude ? changeTo(exclude, withIgnoreRules(readText(exclude) ?? '')) : []),
    ...[...missingStarterFiles(project)].flatMap(([path, text]) => changeTo(project.tracked(path), text)),
    ...changeTo(project.local('.gitignore'), '*\n'),
    ...changeTo(project.local('uninstalled'), undefined),
    ...install.changes,
    ...(options.settings ? [] : listAsPluginUser(mainRoot, true)),
  ];
  return { changes, kept: install.kept };
}
