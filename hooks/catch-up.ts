// SessionEnd, and a second, async SessionStart hook, so that reading transcripts never delays a start.

import type { Staged } from '../lib/hosts/claude-code/hook-bundle.ts';
import type { Reply } from '../lib/hosts/claude-code/hook-reply.ts';
import type { Payload } from '../lib/hosts/claude-code/payload.ts';
import { catchUpEnded, catchUpOthers } from '../lib/session/catch-up.ts';
import type { HookContext } from '../lib/session/hook-context.ts';
import { runHook } from './run-hook.ts';

async function handle(context: HookContext): Promise<Reply> {
  const { event } = context.input;
  if (context.isFirstDelivery(`catch up ${event}`))
    await (event === 'SessionEnd' ? catchUpEnded : catchUpOthers)(context);
  return {};
}

export function main(payload: Payload, staged?: Staged): Promise<void> {
  return runHook(payload, { handle, isAsync: () => true }, staged);
}
