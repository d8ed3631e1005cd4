// SessionEnd, and a second, async SessionStart hook, so that reading transcripts never delays a start.
import { catchUpEnded, catchUpOthers } from '../lib/heal/catch-up.ts';
import type { HookContext } from '../lib/heal/hook-context.ts';
import type { Staged } from '../lib/host/hook-bundle.ts';
import type { Reply } from '../lib/host/hook-reply.ts';
import type { Payload } from '../lib/host/payload.ts';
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
