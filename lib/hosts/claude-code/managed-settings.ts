// The settings that an administrator puts above the user's. Only the files are read: a policy that comes from a device
// profile, the registry or the server is not seen.
import { join } from 'node:path';
import { listFolder } from '../../storage/files.ts';
import { type Fields, fieldsOf } from '../../util/json.ts';
import { PLUGIN_NAME, readSettings } from './settings.ts';

/** The ways in which our hooks are installed. */
export type InstallKind = 'plugin' | 'marketplace' | 'settings';

const FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};

export function managedSettingsFolder(): string {
  return FOLDERS[process.platform] ?? '/etc/claude-code';
}

/** The main file and then the drop-ins, merged as the host does: lists and objects add up, and else the last wins. */
export function readManagedSettings(folder: string): Fields {
  const dropIns = listFolder(join(folder, 'managed-settings.d')).filter((name) => /^[^.].*\.json$/.test(name));
  const merged: Fields = {};
  for (const path of ['managed-settings.json', ...dropIns.sort().map((name) => `managed-settings.d/${name}`)]) {
    for (const [key, value] of Object.entries(readSettings(join(folder, path)))) {
      const before = merged[key];
      if (Array.isArray(value)) merged[key] = Array.isArray(before) ? [...before, ...value] : value;
      else merged[key] = fieldsOf(value) ? { ...fieldsOf(before), ...fieldsOf(value) } : value;
    }
  }
  return merged;
}

/** Describes the managed setting that keeps the hooks of this kind of install from running, if there is one. */
export function managedBlock(managed: Fields, kind: InstallKind): string | undefined {
  const {
    strictKnownMarketplaces: allowed,
    blockedMarketplaces: blocked,
    strictPluginOnlyCustomization: only,
  } = managed;
  const hasSkillsFolder = (sources: unknown): boolean =>
    Array.isArray(sources) && sources.some((source) => fieldsOf(source)?.source === 'skills-dir');
  const id = `${PLUGIN_NAME}@${kind === 'plugin' ? 'skills-dir' : PLUGIN_NAME}`;
  const enabled = kind === 'settings' ? undefined : fieldsOf(managed.enabledPlugins)?.[id];
  const lockedPart = { plugin: 'skills', settings: 'hooks', marketplace: undefined }[kind];

  if (managed.disableAllHooks === true) return '"disableAllHooks" is set';
  if (enabled === false) return `"enabledPlugins" disables ${id}`;
  if (managed.allowManagedHooksOnly === true && enabled !== true) return '"allowManagedHooksOnly" is set';
  if (lockedPart && (only === true || (Array.isArray(only) && only.includes(lockedPart))))
    return `"strictPluginOnlyCustomization" covers ${lockedPart}`;
  if (kind === 'marketplace' && Array.isArray(allowed) && allowed.length === 0)
    return '"strictKnownMarketplaces" is empty';
  if (kind !== 'plugin') return undefined;
  if (Array.isArray(allowed) && !hasSkillsFolder(allowed))
    return '"strictKnownMarketplaces" lacks {"source": "skills-dir"}';
  return hasSkillsFolder(blocked) ? '"blockedMarketplaces" has {"source": "skills-dir"}' : undefined;
}

export function ignoresOurPermissionRules(managed: Fields): boolean {
  return managed.allowManagedPermissionRulesOnly === true;
}
