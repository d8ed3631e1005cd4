// PostToolUse, PostToolUseFailure, UserPromptSubmit and UserPromptExpansion.
import type { HookContext } from '../lib/heal/hook-context.ts';
import { respond } from '../lib/heal/respond.ts';
import type { Reply } from '../lib/host/hook-reply.ts';
import type { Payload } from '../lib/host/payload.ts';
import { runHook } from './run-hook.ts';

async function handle(context: HookContext): Promise<Reply> {
  const { activity } = context.input;
  return activity ? { toModel: await respond(context, activity) } : {};
}

export function main(payload: Payload): Promise<void> {
  return runHook(payload, { handle, isAsync: (event) => event === 'PostToolUse' || event === 'UserPromptSubmit' });
}
