import { catchUpEnded } from '../lib/heal/catch-up.ts';
import type { HookContext } from '../lib/heal/hook-context.ts';
import type { Reply } from '../lib/host/hook-reply.ts';

export async function onSessionEnd(context: HookContext): Promise<Reply> {
  if (context.isFirstDelivery('end')) await catchUpEnded(context);
  return {};
}
