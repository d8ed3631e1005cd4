import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { HOOK_EVENTS, hookRowFor } from '../../lib/hosts/claude-code/hook-events.ts';

test.each(['hooks/hooks.json', 'settings.template.json'])('%s registers exactly the rows of the table', (file) => {
  const { hooks } = JSON.parse(readFileSync(new URL(`../../${file}`, import.meta.url), 'utf8'));
  const registered = Object.keys(hooks).flatMap((event) =>
    hooks[event].flatMap(({ matcher, hooks: group }) =>
      group.map((hook) => [
        event,
        (hook.args ?? hook.command.split(' ').slice(1))[1],
        hook.async,
        hook.timeout,
        matcher,
        hook.if,
      ]),
    ),
  );
  const rows = HOOK_EVENTS.flatMap(({ event, argument, isAsync, timeoutSeconds, filters }) => {
    const row = [event, argument, isAsync, timeoutSeconds];
    if (!filters) return [[...row, undefined, undefined]];
    return Object.entries(filters).flatMap(([tool, rules]) => rules.map((rule) => [...row, tool, rule]));
  });
  expect(registered.toSorted()).toEqual(rows.toSorted());
});

test('every row is found again from its event and its argument', () => {
  for (const row of HOOK_EVENTS) expect(hookRowFor({ hook_event_name: row.event }, row.argument)).toBe(row);
});
