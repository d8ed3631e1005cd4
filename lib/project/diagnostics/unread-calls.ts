// Counts the calls that we could not read, so that seeing nothing is not taken for nothing going wrong.
import * as z from 'zod/mini';
import { defineLog } from '../../storage/define-log.ts';
import { quoted } from '../../util/quoted.ts';
import { toStorableText } from '../../util/redact.ts';
import { plural } from '../../util/text.ts';
import { DAY_MS } from '../../util/time.ts';
import type { Project } from '../project.ts';

const RECENT_MS = 7 * DAY_MS;
const GROUPS_NAMED = 5;

/** What was not understood: a tool that seems to run commands, a command's syntax or size, or a result's shape. */
export type UnreadReason = 'tool' | 'command' | 'result';

export interface UnreadCalls {
  tool: string;
  reason: UnreadReason;
  count: number;
}

const WORDING: Record<UnreadReason, (tool: string) => string> = {
  tool: (tool) => `of ${tool}, which seems to run commands but is not a shell that this version knows`,
  command: (tool) => `of ${tool} whose command could be parsed only in part`,
  result: (tool) => `of ${tool} whose result has an unknown shape`,
};

const unreadLog = defineLog({
  file: (project: Project) => project.local('unread-calls.jsonl'),
  schema: () => z.object({ at: z.string(), tool: z.string(), reason: z.enum(['tool', 'command', 'result']) }),
  rotateBytes: 128 * 1024,
});

export function recordUnreadCall(project: Project, tool: string, reason: UnreadReason, now: Date): void {
  unreadLog(project).append([{ at: now.toISOString(), tool: toStorableText(tool, 120), reason }]);
}

/** Counts calls by tool and reason, the commonest first. */
export function countUnread(calls: readonly Omit<UnreadCalls, 'count'>[]): UnreadCalls[] {
  const groups = new Map<string, UnreadCalls>();
  for (const { tool, reason } of calls)
    groups.set(reason + tool, { tool, reason, count: (groups.get(reason + tool)?.count ?? 0) + 1 });
  return [...groups.values()].sort((a, b) => b.count - a.count);
}

/** What the hooks could not read in the last week. */
export function recentUnreadCalls(project: Project, now: Date): UnreadCalls[] {
  const calls = unreadLog(project).read();
  return countUnread(calls.filter(({ at }) => now.getTime() - Date.parse(at) <= RECENT_MS));
}

/** One sentence on unread calls, or undefined if there are none. `when` follows "could not be read". */
export function unreadCallsText(groups: readonly UnreadCalls[], when = ''): string | undefined {
  if (groups.length === 0) return undefined;
  const total = groups.reduce((sum, { count }) => sum + count, 0);
  const parts = groups
    .slice(0, GROUPS_NAMED)
    .map(({ tool, reason, count }) => `${count} ${WORDING[reason](quoted(tool))}`);
  if (groups.length > GROUPS_NAMED) parts.push('and others');
  return `${plural(total, 'call')} could not be read${when}, so pain may be missed: ${parts.join('; ')}.`;
}
