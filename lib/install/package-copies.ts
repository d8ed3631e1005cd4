// Plans installing and removing our package, as the user's plugin or as a copy in the project. Each copy is complete,
// so it works after its source is gone.

import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import isLater from 'semver/functions/gt.js';
import validVersion from 'semver/functions/valid.js';
import { marketplaceFolder } from '../hosts/claude-code/marketplace-install.ts';
import {
  LAUNCHER,
  LAUNCHER_GUARD,
  ourHooksIn,
  PLUGIN_HOOKS,
  PLUGIN_NAME,
  PROJECT_COPY,
  PROJECT_SETTINGS,
  PROJECT_SKILLS,
  pluginFolder,
  type RegisteredHook,
  readSettings,
  withCurrentHookForm,
  withOurHooks,
  withoutOurHooks,
} from '../hosts/claude-code/settings.ts';
import { SKILLS_PLUGIN } from '../hosts/claude-code/skills-plugin.ts';
import {
  listingText,
  skillsPluginFolder,
  skillsPluginRecord,
  withHiddenDescription,
  withListingHooks,
  withShownDescription,
} from '../hosts/claude-code/unlisted-skills.ts';
import { listingCost } from '../library/lint/collection.ts';
import { packagedSkills } from '../library/packaged-skills.ts';
import type { Skill } from '../library/skill.ts';
import { atlasHome } from '../project/paths.ts';
import { SKILL_LISTING_FILE } from '../session/list-skills.ts';
import { changeTo, type FileChange } from '../storage/changes.ts';
import { listFiles, listFolder, readBytes, readCache, readText, statOf, TEMP_FILE_ENDING } from '../storage/files.ts';
import { leadsOutside } from '../storage/symlink-guard.ts';
import { UserError } from '../util/errors.ts';
import { fieldsOf } from '../util/json.ts';
import { packageRoot, VERSION } from '../util/package.ts';
import { lastingNodePath } from './node-path.ts';
import { type OwnedFilesPlan, ownedFiles, planOwnedFiles } from './owned-files.ts';

const PLUGIN_RECORD = '.claude-plugin/plugin.json';
const PACKAGE_PARTS = [
  PLUGIN_RECORD,
  'LICENSE',
  'bin',
  'dist',
  PLUGIN_HOOKS,
  'sample',
  'settings.template.json',
  'skills',
];
const MANIFEST = 'manifest.json';
const CODE_CACHE = 'dist/cache';
const SKILL_PATH = /^skills\/[^/]+\/SKILL\.md$/;
const NOTHING = new Map<string, Buffer>();

const PROJECT_COPY_EXTRAS = {
  '.gitignore': '# Committed even where the project ignores bin/ or dist/.\n!/bin/\n!/dist/\n!/dist/*\n/dist/cache/\n',
  '.gitattributes': '* text eol=lf linguist-generated\n',
};

/** The files of a copy, by path. `node` is the command that starts its hooks, as JSON. */
function packageFiles(node: string): Map<string, Buffer> {
  const root = packageRoot();
  const namesIn = (folder: string): string[] => readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' });
  const expand = (part: string): string[] =>
    statOf(join(root, part))?.isDirectory()
      ? namesIn(part).map((name) => `${part}/${name.replaceAll('\\', '/')}`)
      : [part];
  const paths = PACKAGE_PARTS.flatMap(expand).filter(
    (path) => !path.startsWith(CODE_CACHE) && statOf(join(root, path))?.isFile(),
  );
  const files = new Map<string, Buffer>(paths.map((path) => [path, readFileSync(join(root, path))]));
  // This command may itself be the plugin's, whose skills are unlisted.
  for (const [path, content] of files)
    if (SKILL_PATH.test(path)) files.set(path, Buffer.from(withShownDescription(String(content))));
  // A copy is always built, so its hooks start the launcher directly.
  const hooks = withListingHooks(String(files.get(PLUGIN_HOOKS)), false).replaceAll(LAUNCHER_GUARD, LAUNCHER);
  return files.set(PLUGIN_HOOKS, Buffer.from(hooks.replace(/("command": )".*"/g, (_, label) => label + node)));
}

/** The skills that the model may load by itself. */
function listedSkills(): Skill[] {
  return packagedSkills().filter((skill) => listingCost(skill) > 0);
}

/** Picks the files of the second plugin, which has the host list our skills in the projects that enable it. */
function skillsPluginFiles(files: ReadonlyMap<string, Buffer>): Map<string, Buffer> {
  const folders = listedSkills().map(({ name }) => `skills/${name}/`);
  const skills = [...files].filter(([path]) => folders.some((folder) => path.startsWith(folder)));
  return new Map([[PLUGIN_RECORD, Buffer.from(skillsPluginRecord(VERSION))], ...skills]);
}

/** Takes our skills out of the host's listing, so that only projects that take part pay for it. */
function withUnlistedSkills(files: ReadonlyMap<string, Buffer>): Map<string, Buffer> {
  const skills = listedSkills();
  const texts: [path: string, text: string][] = [
    ...skills.map(({ name, text }): [string, string] => [`skills/${name}/SKILL.md`, withHiddenDescription(text)]),
    [PLUGIN_HOOKS, withListingHooks(String(files.get(PLUGIN_HOOKS)), true)],
    [SKILL_LISTING_FILE, listingText(skills)],
  ];
  return new Map([...files, ...texts.map(([path, text]) => [path, Buffer.from(text)] as const)]);
}

function versionIn(copy: string): string | undefined {
  const { name, version } = fieldsOf(readCache(join(copy, PLUGIN_RECORD))) ?? {};
  const isOurs = name === PLUGIN_NAME || name === SKILLS_PLUGIN;
  return isOurs && typeof version === 'string' ? (validVersion(version) ?? undefined) : undefined;
}

/** The version of the plugin, or of the project's copy, if it has a launcher and is later than this command. */
export function newerCopy(root: string, inProject = false): string | undefined {
  return newerVersionIn(inProject ? join(root, PROJECT_COPY) : pluginFolder());
}

export function newerVersionIn(copy: string): string | undefined {
  const version = versionIn(copy);
  return version && isLater(version, VERSION) && statOf(join(copy, LAUNCHER)) ? version : undefined;
}

/** Plans deleting a copy's code cache, if these changes replace or remove its launcher. */
function staleCodeCache(copy: string, changes: readonly FileChange[]): FileChange[] {
  if (!changes.some(({ file }) => file === join(copy, LAUNCHER))) return [];
  return listFolder(join(copy, CODE_CACHE))
    .map((name) => join(copy, CODE_CACHE, name))
    .flatMap((file) => (leadsOutside(file) ? [] : changeTo(file, undefined)));
}

function syncPlugin(folder: string, wanted: ReadonlyMap<string, Buffer>): OwnedFilesPlan {
  const sync = planOwnedFiles(folder, join(folder, MANIFEST), wanted, { isCode: () => true, mayOwn: () => true });
  return { ...sync, changes: [...sync.changes, ...staleCodeCache(folder, sync.changes)] };
}

function joined(...plans: OwnedFilesPlan[]): OwnedFilesPlan {
  return { changes: plans.flatMap(({ changes }) => changes), kept: plans.flatMap(({ kept }) => kept) };
}

function refuseForeignFiles(folder: string): void {
  const isOurs = ownedFiles(join(folder, MANIFEST)) || statOf(join(folder, LAUNCHER)) || versionIn(folder);
  // Temporary files do not count as foreign, since an install that was killed early leaves only one of those.
  if (!isOurs && listFiles(folder).some((path) => !TEMP_FILE_ENDING.test(path))) {
    throw new UserError(`${folder} holds files that are not ours. Move it away and try again.`);
  }
}

/** Plans the plugin's install. With `pinNode`, hooks start Node by its full path; an earlier pin that works stays. */
export function installPlugin(pinNode: boolean): OwnedFilesPlan {
  const folder = pluginFolder();
  for (const each of [folder, skillsPluginFolder()]) refuseForeignFiles(each);
  const pinned = /"command": ("(?!node")(?:[^"\\]|\\.)*")/.exec(readText(join(folder, PLUGIN_HOOKS)) ?? '')?.[1];
  const node = pinNode ? lastingNodePath() : pinned && lastingNodePath(JSON.parse(pinned));
  const files = packageFiles(JSON.stringify(node && statOf(node) ? node : 'node'));
  return joined(
    syncPlugin(skillsPluginFolder(), skillsPluginFiles(files)),
    syncPlugin(folder, withUnlistedSkills(files)),
  );
}

/** Whether a marketplace has installed a plugin that works, so that a copy of ours would only be a second one. */
export function isServedByMarketplace(root: string): boolean {
  const folder = marketplaceFolder(root);
  return folder !== undefined && !!statOf(join(folder, LAUNCHER)) && !statOf(pluginFolder());
}

export function removePlugin(): OwnedFilesPlan {
  return joined(syncPlugin(pluginFolder(), NOTHING), syncPlugin(skillsPluginFolder(), NOTHING));
}

/** The copy that hosts without a plugin of ours start. Their command lines name it, so it never moves. */
export function hooksCopyFolder(): string {
  return resolve(atlasHome(), 'hooks', PLUGIN_NAME);
}

/** Plans that copy: the built code, and the script at `path` that starts it. */
export function installHooksCopy(path: string, script: string): FileChange[] {
  const code = [...packageFiles('"node"')].filter(([name]) => name === PLUGIN_RECORD || name.startsWith('dist/'));
  return syncPlugin(hooksCopyFolder(), new Map([...code, [path, Buffer.from(script)]])).changes;
}

export function removeHooksCopy(): FileChange[] {
  return syncPlugin(hooksCopyFolder(), NOTHING).changes;
}

export function isAsShipped(copy: string, path: string): boolean {
  const textIn = (folder: string): string => String(readBytes(join(folder, path))).trim();
  return textIn(copy) === textIn(packageRoot());
}

function syncProjectCopy(
  root: string,
  wanted: ReadonlyMap<string, Buffer>,
  editSettings: (text: string, file: string) => string | undefined,
): OwnedFilesPlan {
  const copy = join(root, PROJECT_COPY);
  const isOurArea = (path: string): boolean => path.startsWith(`${PROJECT_COPY}/`);
  const mayOwn = (path: string): boolean => isOurArea(path) || path.startsWith(`${PROJECT_SKILLS}/`);
  const sync = planOwnedFiles(root, join(copy, MANIFEST), wanted, { isCode: isOurArea, mayOwn });
  const settings = join(root, PROJECT_SETTINGS);
  const text = wanted.size === 0 && leadsOutside(settings) ? undefined : readText(settings);
  const settingsChange =
    text === undefined && wanted.size === 0 ? [] : changeTo(settings, editSettings(text ?? '', settings));
  // Hooks are registered after their code is in place, and unregistered before it goes.
  const files = [...sync.changes, ...staleCodeCache(copy, sync.changes)];
  return { ...sync, changes: wanted.size > 0 ? [...files, ...settingsChange] : [...settingsChange, ...files] };
}

/** The files that `init --settings` copies into a project, by path from its root. */
export function projectCopyFiles(): Map<string, Buffer> {
  const wanted = new Map<string, Buffer>();
  // This copy is committed, so it never names one machine's Node by its path.
  for (const [path, content] of packageFiles('"node"')) {
    wanted.set(`${PROJECT_COPY}/${path}`, content);
    if (path.startsWith('skills/')) wanted.set(PROJECT_SKILLS + path.slice('skills'.length), content);
  }
  for (const [name, text] of Object.entries(PROJECT_COPY_EXTRAS))
    wanted.set(`${PROJECT_COPY}/${name}`, Buffer.from(text));
  return wanted;
}

export function installInProject(root: string): OwnedFilesPlan {
  return syncProjectCopy(root, projectCopyFiles(), withTemplateHooks);
}

/** Plans rewriting the project's hooks that are in the earlier form. */
export function planHookFormUpgrade(root: string): FileChange[] {
  const file = join(root, PROJECT_SETTINGS);
  const text = readText(file) ?? '';
  const upgraded = withCurrentHookForm(text, file);
  return upgraded === text ? [] : changeTo(file, upgraded);
}

function withTemplateHooks(text: string, file: string): string {
  return withOurHooks(text, readSettings(join(packageRoot(), 'settings.template.json')), file);
}

/** Whether the project's settings register our hooks exactly as `init --settings` does. */
export function hasTemplateHooks(root: string): boolean {
  const file = join(root, PROJECT_SETTINGS);
  const text = readText(file) ?? '';
  return withTemplateHooks(text, file) === text;
}

export function removeFromProject(root: string): OwnedFilesPlan {
  return syncProjectCopy(root, NOTHING, (text, file) => {
    const rest = withoutOurHooks(text, file);
    return rest !== text && rest === '{}\n' ? undefined : rest;
  });
}

export function copyFolders(root: string): string[] {
  return [pluginFolder(), join(root, PROJECT_COPY), skillsPluginFolder(), hooksCopyFolder()];
}

export function pluginHooks(folder: string): RegisteredHook[] {
  return ourHooksIn(readSettings(join(folder, PLUGIN_HOOKS)));
}

export function registeredHooks(root: string): Record<'plugin' | 'settings', RegisteredHook[]> {
  return { plugin: pluginHooks(pluginFolder()), settings: ourHooksIn(readSettings(join(root, PROJECT_SETTINGS))) };
}

/** Whether any of our hooks is registered. True if the settings do not parse, which `atlas doctor` explains. */
export function hasHooks(root: string): boolean {
  try {
    const { plugin, settings } = registeredHooks(root);
    return plugin.length + settings.length > 0 || marketplaceFolder(root) !== undefined;
  } catch (error) {
    if (error instanceof UserError) return true;
    throw error;
  }
}
