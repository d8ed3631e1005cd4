// Makes the two files that register our hooks with Claude Code, from the table of hook events.
import { HOOK_EVENTS, type HookRow } from '../lib/hosts/claude-code/hook-events.ts';
import { LAUNCHER_GUARD, PLUGIN_HOOKS, projectHookCommand } from '../lib/hosts/claude-code/settings.ts';

interface HookGroup {
  matcher?: string;
  hooks: object[];
}

function settingsText(commandWith: (args: string[]) => object): string {
  const events: Record<string, HookGroup[]> = {};
  for (const { event, argument, isAsync, timeoutSeconds, filters } of HOOK_EVENTS as readonly HookRow[]) {
    const hook = (rule?: string): object => ({
      type: 'command',
      ...commandWith(argument ? [argument] : []),
      if: rule,
      async: isAsync,
      timeout: timeoutSeconds,
    });
    events[event] ??= [{ hooks: [] }];
    if (!filters) events[event][0]?.hooks.push(hook());
    for (const [matcher, rules] of Object.entries(filters ?? {}))
      events[event].push({ matcher, hooks: rules.map(hook) });
  }
  return `${JSON.stringify({ hooks: events }, null, 2)}\n`;
}

/** Both are committed, since a plugin that is installed from a git clone is never built. */
export const HOOK_SETTINGS: Record<string, string> = {
  [PLUGIN_HOOKS]: settingsText((args) => ({
    command: 'node',
    args: [`\${CLAUDE_PLUGIN_ROOT}/${LAUNCHER_GUARD}`, ...args],
  })),
  'settings.template.json': settingsText(projectHookCommand),
};
