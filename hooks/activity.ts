// PostToolUse, PostToolUseFailure, UserPromptSubmit and UserPromptExpansion.

import type { Staged } from '../lib/hosts/claude-code/hook-bundle.ts';
import type { Reply } from '../lib/hosts/claude-code/hook-reply.ts';
import type { Payload } from '../lib/hosts/claude-code/payload.ts';
import type { HookContext } from '../lib/session/hook-context.ts';
import { respond, respondForMap } from '../lib/session/respond.ts';
import { runHook } from './run-hook.ts';

async function handle(context: HookContext): Promise<Reply> {
  const { activity, approving } = context.input;
  const reply = activity ? await respond(context, activity) : {};
  if (approving === undefined || !context.isFirstDelivery('approve')) return reply;
  const { answerApproval } = await import('../lib/session/typed-approval.ts');
  return answerApproval(context.project, approving, context.now);
}

async function handleMap(context: HookContext): Promise<Reply> {
  const { activity } = context.input;
  return activity ? respondForMap(context, activity) : {};
}

export function main(payload: Payload, staged?: Staged): Promise<void> {
  if (!staged && process.argv[2] === 'map') return runHook(payload, { handle: handleMap, isAsync: () => false });
  return runHook(
    payload,
    { handle, isAsync: (event) => event === 'PostToolUse' || event === 'UserPromptSubmit' },
    staged,
  );
}
