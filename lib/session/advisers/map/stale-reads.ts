// Warns an agent that read a stale section and saw no tag. A clean checkout has no tags, and grep shows no heading.

import type { Activity, ToolCall } from '../../../hosts/activity.ts';
import type { AgentEvent, CallEvent } from '../../../observe/event.ts';
import { isMap, MAP_NAME, mentionsMap } from '../../../observe/stale-sections.ts';
import { parseSections, readableMap } from '../../../remedies/map/sections.ts';
import type { MapCheckOptions } from '../../../remedies/map/staleness.ts';
import { splitLines } from '../../../util/markdown.ts';
import { isAbsolute } from '../../../util/portable-path.ts';
import { quoted } from '../../../util/quoted.ts';
import { toStorableText } from '../../../util/redact.ts';
import { includesAny } from '../../../util/text.ts';
import type { HookContext } from '../../hook-context.ts';

const TITLES_NAMED = 5;
/** The prefix that a search over many files puts before a line of the map. */
const HIT_IN_MAP = [`${MAP_NAME}:`, `${MAP_NAME.toLowerCase()}:`];

/** Returns the warning if this call showed stale sections. Those whose heading it showed are added to the event. */
export async function noteStaleRead(
  context: HookContext,
  activity: Activity,
  event: AgentEvent,
  options?: Partial<MapCheckOptions>,
): Promise<string | undefined> {
  if (activity.type !== 'call' || event.type !== 'call') return undefined;
  const output = linesOfMap(activity, event);
  const check = output.length > 0 ? await context.checkMap(options) : undefined;
  const stale = new Set(check?.sections.filter(({ state }) => state === 'stale').map(({ line }) => line - 1));
  const opened = event.opened?.filter(isMap) ?? [];
  const isAnotherMap =
    opened.length > 0 && opened.every((path) => !isAbsolute(path) && path.toLowerCase() !== check?.file.toLowerCase());
  if (!check || stale.size === 0 || isAnotherMap) return undefined;

  const map = readableMap(context.project.checkout.root, context.project.tracked(check.file));
  const lines = splitLines(map).map(comparable);
  const shown = new Set(output.flatMap(withoutPrefixes).map(comparable));
  const sections = parseSections(map);
  // A line that also occurs in a fresh section is no evidence that a stale one was read.
  const elsewhere = new Set(sections.flatMap(({ line, end }) => (stale.has(line) ? [] : lines.slice(line, end))));
  const isShown = (text: string): boolean =>
    shown.has(text) && !elsewhere.has(text) && /^(?!```|~~~).*[\p{L}\d]/u.test(text);
  const read = sections.filter(
    ({ line, end, title }) =>
      stale.has(line) &&
      !event.staleSections?.includes(toStorableText(title, 120)) &&
      lines.slice(line, end).some(isShown),
  );
  if (read.length === 0) return undefined;

  const headed = read.filter(({ line }) => shown.has(lines[line] ?? '')).map(({ title }) => toStorableText(title, 120));
  if (headed.length > 0) {
    event.staleSections = [...new Set([...(event.staleSections ?? []), ...headed])];
    event.summary ??= `${event.tool} ${check.file}`;
  }
  const titles = read.slice(0, TITLES_NAMED).map(({ title }) => quoted(title, 60));
  const listing = context.host.words.hasOurCommands ? ' (`spiral-atlas map show` lists them)' : '';
  const more = read.length > TITLES_NAMED ? ` and ${read.length - TITLES_NAMED} more${listing}` : '';
  return read.length === 1
    ? `The map section ${titles[0]} is stale, so its sources may no longer be as it says.`
    : `The map sections ${titles.join(', ')}${more} are stale, so their sources may no longer be as they say.`;
}

/** The lines of a call's output that may have come from the map. */
function linesOfMap({ action, result: { text } }: ToolCall, event: CallEvent): string[] {
  if (text === '') return [];
  const namesMap = action.type === 'shell' ? mentionsMap(action.command) : 'path' in action && isMap(action.path ?? '');
  if (namesMap) return text.split('\n');
  return event.searches && includesAny(text, HIT_IN_MAP) ? text.split('\n').filter(mentionsMap) : [];
}

/** A line as it is, and without the file name and line number that grep or `cat -n` put in front. */
function withoutPrefixes(line: string): string[] {
  const unnamed = line.replace(/^.*?architecture_map\.md[:-]/i, '');
  return [line, unnamed, unnamed.replace(/^\s*\d+[:\t→-]/, '')];
}

/** A line without its tag, which may have been set or cleared since the call. */
function comparable(line: string): string {
  return line.replace(/ ?\[stale\]/i, '').trim();
}
