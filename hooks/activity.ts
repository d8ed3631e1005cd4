// PostToolUse, PostToolUseFailure, UserPromptSubmit and UserPromptExpansion.
import type { HookContext } from '../lib/heal/hook-context.ts';
import { respond } from '../lib/heal/respond.ts';
import type { Reply } from '../lib/host/hook-reply.ts';

export async function onActivity(context: HookContext): Promise<Reply> {
  const { activity } = context.input;
  return activity ? { toModel: await respond(context, activity) } : {};
}
