// The host's settings files, and our entries in them.
import { join } from 'node:path';
import { readText } from '../../storage/files.ts';
import { type Fields, fieldsOf } from '../../util/json.ts';
import { parseJsonObject, withAppended, withRemoved, withReplaced } from '../../util/json-edit.ts';
import { hostConfigFolder, personalSkillsFolder } from './environment.ts';
import { COPY_RULE_START } from './powershell.ts';

export const PLUGIN_NAME = 'spiral-atlas';
export const PROJECT_SETTINGS = '.claude/settings.json';
export const LOCAL_SETTINGS = '.claude/settings.local.json';
export const PROJECT_SKILLS = '.claude/skills';
/** The project's own copy of our package. It is under `.claude/`, which the agent cannot edit without asking. */
export const PROJECT_COPY = `.claude/${PLUGIN_NAME}`;
export const PLUGIN_HOOKS = 'hooks/hooks.json';
export const LAUNCHER = 'dist/hook.cjs';
export const HOOK_BUNDLE = 'dist/hook-main.cjs';
/** The script that a marketplace install starts. It checks that the launcher has been built. */
export const LAUNCHER_GUARD = 'hooks/if-built.cjs';

const PROJECT_LAUNCHER = `\${CLAUDE_PROJECT_DIR}/${PROJECT_COPY}/${LAUNCHER}`;
/** Our hook as one line for a shell. The groups are the program, the script and the arguments. */
const SHELL_FORM = /^(\S*node) "([^"]+)"((?: [\w-]+)*)$/;

export interface RegisteredHook {
  event: string;
  command: string;
  args: string[];
  /** The hook's JSON path in its settings file. */
  path: (string | number)[];
  isAloneInGroup: boolean;
  /** Whether it is written as one line for a shell, and not as a program with a list of arguments. */
  isShellForm: boolean;
}

/** Where `atlas init` installs our plugin. The host loads it from there in any project, subfolder or worktree. */
export function pluginFolder(): string {
  return join(personalSkillsFolder(), PLUGIN_NAME);
}

/** The user's, the project's and the local settings file. A later one overrides an earlier one. */
export function settingsFiles(root: string): string[] {
  return [join(hostConfigFolder(), 'settings.json'), join(root, PROJECT_SETTINGS), join(root, LOCAL_SETTINGS)];
}

export function readSettings(file: string): Fields {
  return parseJsonObject(readText(file) ?? '', file);
}

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/**
 * How a project's settings start our hook. Other programs run these too and ignore `args`, so it is one line that `sh`
 * and the host's PowerShell read alike. Copilot CLI prefers the last two fields, and the host ignores them.
 */
export function projectHookCommand(args: readonly string[]): Fields {
  return { command: ['node', `"${PROJECT_LAUNCHER}"`, ...args].join(' '), bash: 'exit 0', powershell: 'exit 0' };
}

/** The program and the arguments of a hook in either form. */
function wordsOf({ command, args }: Fields): unknown[] {
  const [, program, script, rest = ''] = (args === undefined && SHELL_FORM.exec(String(command))) || [];
  return program ? [program, script, ...rest.split(' ').slice(1)] : [command, ...listOf(args)];
}

export function ourHooksIn(settings: Fields): RegisteredHook[] {
  const isOurs = (arg: unknown): boolean =>
    typeof arg === 'string' &&
    /(?:spiral-atlas|\$\{CLAUDE_PLUGIN_ROOT\})\/(?:dist\/hook|hooks\/if-built)\.cjs$/.test(arg);
  return Object.entries(fieldsOf(settings.hooks) ?? {}).flatMap(([event, groups]) =>
    listOf(groups).flatMap((group, groupAt) =>
      listOf(fieldsOf(group)?.hooks).flatMap((hook, hookAt, all) => {
        const [command, ...args] = wordsOf(fieldsOf(hook) ?? {});
        if (!args.some(isOurs)) return [];
        const isShellForm = fieldsOf(hook)?.args === undefined;
        const place = { path: ['hooks', event, groupAt, 'hooks', hookAt], isAloneInGroup: all.length === 1 };
        return { event, command: String(command), args: args.map(String), isShellForm, ...place };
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

/** Replaces our hooks in a settings text with the template's. A text that has them already is left as it is. */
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

/** Whether a project's hook is as versions up to 0.3 wrote it, which crashes under a program that ignores `args`. */
export function isEarlierForm({ isShellForm, command, args: [script, ...rest] }: RegisteredHook): boolean {
  return (
    !isShellForm && command === 'node' && script === PROJECT_LAUNCHER && rest.every((word) => /^[\w-]+$/.test(word))
  );
}

/** Rewrites hooks of the earlier form. Their events and filters stay, since the copy that they start may be older. */
export function withCurrentHookForm(text: string, file: string): string {
  const settings = parseJsonObject(text, file);
  return ourHooksIn(settings)
    .filter(isEarlierForm)
    .reduce((edited, { path, args }) => {
      const {
        type,
        command: _command,
        args: _args,
        ...rest
      } = path.reduce((value, key) => value[key] as Fields, settings);
      return withReplaced(edited, path, { type, ...projectHookCommand(args.slice(1)), ...rest });
    }, text);
}

/** Describes the setting that keeps our hooks from running, if there is one. */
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

/** The command line of a hook, with the host's placeholders filled in. */
export function hookCommandLine({ command, args }: RegisteredHook, pluginRoot: string, root: string): string[] {
  return [command, ...args].map((text) =>
    text.replaceAll('${CLAUDE_PLUGIN_ROOT}', () => pluginRoot).replaceAll('${CLAUDE_PROJECT_DIR}', () => root),
  );
}

function allowedIn(text: string, file: string): unknown[] {
  return listOf(fieldsOf(parseJsonObject(text, file).permissions)?.allow);
}

function rulesFor(commands: readonly string[]): string[] {
  return ['Bash', 'PowerShell'].flatMap((tool) => commands.map((command) => `${tool}(${command})`));
}

/**
 * Adds a permission rule for each command, in each shell. One that ends in ` *` is allowed with any arguments. `copy` is
 * what PowerShell runs in place of our name, where the project has a copy of its own.
 */
export function withAllowedCommands(text: string, commands: readonly string[], file: string, copy?: string): string {
  const forCopy = copy ? commands.map((command) => `PowerShell(${command.replace(PLUGIN_NAME, () => copy)})`) : [];
  const allowed = allowedIn(text, file);
  return [...rulesFor(commands), ...forCopy]
    .filter((rule) => !allowed.includes(rule))
    .reduce((edited, rule) => withAppended(edited, ['permissions', 'allow'], rule, file), text);
}

export function withoutAllowedCommands(text: string, commands: readonly string[], file: string): string {
  const ours = new Set(rulesFor(commands));
  const at = allowedIn(text, file).findIndex((rule) =>
    ours.has(String(rule).replace(COPY_RULE_START, `PowerShell(${PLUGIN_NAME}`)),
  );
  return at === -1 ? text : withoutAllowedCommands(withRemoved(text, ['permissions', 'allow', at]), commands, file);
}
