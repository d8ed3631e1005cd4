// Adds our hooks to Codex's hooks.json and takes them out. Trust is kept by position, so no hook is ever moved.
import { type Fields, fieldsOf, stringOf } from '../../util/json.ts';
import { parseJsonObject, withAppended, withRemoved, withReplaced } from '../../util/json-edit.ts';
import { HOST_FLAG } from '../host-names.ts';
import { HOOK_EVENTS, type HookRow } from './hook-events.ts';
import { hooksFile, OUR_COMMAND } from './hooks-file.ts';

export interface OurHook {
  event: string;
  argument?: string;
  groupAt: number;
  hookAt: number;
  fields: Fields;
  matcher?: string;
  isAloneInGroup: boolean;
  isInLastGroup: boolean;
}

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export function ourHooksIn(text: string): OurHook[] {
  return Object.entries(fieldsOf(parseJsonObject(text, hooksFile()).hooks) ?? {}).flatMap(([event, groups]) =>
    listOf(groups).flatMap((group, groupAt, allGroups) =>
      listOf(fieldsOf(group)?.hooks).flatMap((hook, hookAt, all) => {
        const fields = fieldsOf(hook) ?? {};
        const match = OUR_COMMAND.exec(stringOf(fields.command) ?? '');
        if (!match) return [];
        const place = {
          groupAt,
          hookAt,
          isAloneInGroup: all.length === 1,
          isInLastGroup: groupAt === allGroups.length - 1,
        };
        return { event, argument: match[1], fields, matcher: stringOf(fieldsOf(group)?.matcher), ...place };
      }),
    ),
  );
}

export function hookOf(row: HookRow, hooks: readonly OurHook[]): OurHook | undefined {
  return hooks.find(({ event, argument }) => event === row.event && argument === row.argument);
}

/** `launcher` is the shell's words that start our hook. A hook that has them already stays as the user left it. */
export function withOurHooks(text: string, launcher: string): string {
  return HOOK_EVENTS.reduce((edited, row) => {
    const command = [launcher, `${HOST_FLAG}codex`, row.argument].filter(Boolean).join(' ');
    const present = hookOf(row, ourHooksIn(edited));
    const hook = { type: 'command', command, timeout: row.timeoutSeconds, async: row.isAsync };
    if (!present) return withAppended(edited, ['hooks', row.event], { hooks: [hook] }, hooksFile());
    if (stringOf(present.fields.command)?.includes(launcher)) return edited;
    return withReplaced(edited, ['hooks', row.event, present.groupAt, 'hooks', present.hookAt, 'command'], command);
  }, text);
}

/** Leaves an empty group where the user's hooks follow ours, since they would lose their trust by moving up. */
export function withoutOurHooks(text: string): string {
  const hook = ourHooksIn(text).at(-1);
  if (!hook) return text;
  const group = ['hooks', hook.event, hook.groupAt];
  if (!hook.isAloneInGroup) return withoutOurHooks(withRemoved(text, [...group, 'hooks', hook.hookAt]));
  return withoutOurHooks(hook.isInLastGroup ? withRemoved(text, group) : withReplaced(text, [...group, 'hooks'], []));
}
