// The host's settings files, and our entries in them.
import { join } from 'node:path';
import { readText } from '../../storage/files.ts';
import { type Fields, fieldsOf } from '../../util/json.ts';
import { parseJsonObject, withAppended, withRemoved } from '../../util/json-edit.ts';
import { hostConfigFolder } from './environment.ts';

export const PLUGIN_NAME = 'spiral-atlas';
export const PROJECT_SETTINGS = '.claude/settings.json';
export const LOCAL_SETTINGS = '.claude/settings.local.json';
export const PROJECT_SKILLS = '.claude/skills';
/** Under `.claude/`, where the agent cannot edit hook code unasked. */
export const PROJECT_COPY = `.claude/${PLUGIN_NAME}`;
export const PLUGIN_HOOKS = 'hooks/hooks.json';
export const LAUNCHER = 'dist/hook.cjs';
export const HOOK_BUNDLE = 'dist/hook-main.cjs';
/** Stands before the launcher in a marketplace install, which may lack it. */
export const LAUNCHER_GUARD = 'hooks/if-built.cjs';

export interface RegisteredHook {
  event: string;
  command: string;
  args: string[];
  /** Where it stands in its file. */
  path: (string | number)[];
  isAloneInGroup: boolean;
}

/** A plugin here loads by itself, from any subfolder or worktree. */
export function pluginFolder(): string {
  return join(hostConfigFolder(), 'skills', PLUGIN_NAME);
}

/** From the widest scope to the narrowest, which wins. */
export function settingsFiles(root: string): string[] {
  return [join(hostConfigFolder(), 'settings.json'), join(root, PROJECT_SETTINGS), join(root, LOCAL_SETTINGS)];
}

export function readSettings(file: string): Fields {
  return parseJsonObject(readText(file) ?? '', file);
}

export function ourHooksIn(settings: Fields): RegisteredHook[] {
  const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
  const isOurs = (arg: unknown): boolean =>
    typeof arg === 'string' &&
    /(?:spiral-atlas|\$\{CLAUDE_PLUGIN_ROOT\})\/(?:dist\/hook|hooks\/if-built)\.cjs$/.test(arg);
  return Object.entries(fieldsOf(settings.hooks) ?? {}).flatMap(([event, groups]) =>
    listOf(groups).flatMap((group, groupAt) =>
      listOf(fieldsOf(group)?.hooks).flatMap((hook, hookAt, all) => {
        const args = listOf(fieldsOf(hook)?.args);
        if (!args.some(isOurs)) return [];
        const path = ['hooks', event, groupAt, 'hooks', hookAt];
        return [
          {
            event,
            command: String(fieldsOf(hook)?.command),
            args: args.map(String),
            path,
            isAloneInGroup: all.length === 1,
          },
        ];
      }),
    ),
  );
}

export function withoutOurHooks(text: string, file: string): string {
  const [hook] = ourHooksIn(parseJsonObject(text, file));
  return hook
    ? withoutOurHooks(withRemoved(text, hook.isAloneInGroup ? hook.path.slice(0, -2) : hook.path), file)
    : text;
}

/** Leaves the text as it is when it has the template's hooks already. */
export function withOurHooks(text: string, template: Fields, file: string): string {
  const entriesOf = (settings: Fields): string =>
    ourHooksIn(settings)
      .map(({ event, path }) =>
        JSON.stringify([event, path.reduce<unknown>((value, key) => (value as Fields)[key], settings)]),
      )
      .sort()
      .join();
  if (entriesOf(parseJsonObject(text, file)) === entriesOf(template)) return text;
  return Object.entries(template.hooks as Record<string, unknown[]>).reduce(
    (merged, [event, groups]) =>
      groups.reduce<string>((result, group) => withAppended(result, ['hooks', event], group, file), merged),
    withoutOurHooks(text, file),
  );
}

/** The setting, if any, that keeps our hooks from running. */
export function hookSwitchedOff(root: string): string | undefined {
  let reason: string | undefined;
  for (const file of settingsFiles(root)) {
    const { disableAllHooks, enabledPlugins } = readSettings(file);
    const plugin = Object.entries(fieldsOf(enabledPlugins) ?? {}).find(([name]) => name.startsWith(`${PLUGIN_NAME}@`));
    if (disableAllHooks === true) reason = `"disableAllHooks" is set in ${file}`;
    else if (plugin?.[1] === false) reason = `the plugin is disabled in ${file}`;
    else if (disableAllHooks === false || plugin?.[1] === true) reason = undefined;
  }
  return reason;
}

/** How the host would start this hook, in a scratch project. */
export function trialRun(hook: RegisteredHook, folders: { plugin: string; project: string; scratch: string }) {
  const expand = (text: string): string =>
    text
      .replaceAll('${CLAUDE_PLUGIN_ROOT}', () => folders.plugin)
      .replaceAll('${CLAUDE_PROJECT_DIR}', () => folders.project);
  return {
    command: expand(hook.command),
    args: hook.args.map(expand),
    env: { CLAUDE_PROJECT_DIR: folders.scratch },
  };
}

function allowedIn(text: string, file: string): unknown[] {
  const allowed = fieldsOf(parseJsonObject(text, file).permissions)?.allow;
  return Array.isArray(allowed) ? allowed : [];
}

/** A command that ends in ` *` is allowed with any arguments. */
export function withAllowedCommands(text: string, commands: readonly string[], file: string): string {
  const allowed = allowedIn(text, file);
  return commands
    .map((command) => `Bash(${command})`)
    .filter((rule) => !allowed.includes(rule))
    .reduce((edited, rule) => withAppended(edited, ['permissions', 'allow'], rule, file), text);
}

export function withoutAllowedCommands(text: string, commands: readonly string[], file: string): string {
  const ours = new Set<unknown>(commands.map((command) => `Bash(${command})`));
  const at = allowedIn(text, file).findIndex((rule) => ours.has(rule));
  return at === -1 ? text : withoutAllowedCommands(withRemoved(text, ['permissions', 'allow', at]), commands, file);
}
