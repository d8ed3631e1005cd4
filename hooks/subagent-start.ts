import type { HookContext } from '../lib/heal/hook-context.ts';
import type { Reply } from '../lib/host/hook-reply.ts';

/** A subagent may start in a worktree of its own, whose map has not been looked at yet. */
export async function onSubagentStart(context: HookContext): Promise<Reply> {
  if (context.project.checkout.root !== context.log.note()?.root) await context.checkMap();
  return {};
}
