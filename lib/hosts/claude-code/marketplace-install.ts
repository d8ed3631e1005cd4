// Finds our plugin where `claude plugin install` has put it.

import { join } from 'node:path';
import { readCache } from '../../storage/files.ts';
import { fieldsOf } from '../../util/json.ts';
import { isSamePath } from '../../util/portable-path.ts';
import { hostConfigFolder } from './environment.ts';
import { PLUGIN_NAME, readSettings, settingsFiles } from './settings.ts';

/** The host's key for our plugin, `<plugin>@<marketplace>`. Our marketplace has the same name as the plugin. */
const MARKETPLACE_PLUGIN = `${PLUGIN_NAME}@${PLUGIN_NAME}`;

const hostRecord = (name: string) => fieldsOf(readCache(join(hostConfigFolder(), 'plugins', name)));

/** The folder that the host loads our plugin from, if a marketplace installed it and this project enables it. */
export function marketplaceFolder(root: string): string | undefined {
  const switches = settingsFiles(root).map((file) => fieldsOf(readSettings(file).enabledPlugins)?.[MARKETPLACE_PLUGIN]);
  const installs = fieldsOf(hostRecord('installed_plugins.json')?.plugins)?.[MARKETPLACE_PLUGIN];
  if (switches.findLast((value) => value !== undefined) !== true || !Array.isArray(installs)) return undefined;
  const install = installs.map(fieldsOf).findLast((entry) => isSamePath(String(entry?.projectPath ?? root), root));
  // A marketplace that is a local folder is run in place, not from the host's copy.
  const source = fieldsOf(fieldsOf(hostRecord('known_marketplaces.json')?.[PLUGIN_NAME])?.source);
  const folder = source?.source === 'directory' ? source.path : install?.installPath;
  return typeof folder === 'string' ? folder : undefined;
}
