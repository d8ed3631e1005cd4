import { join } from 'node:path';
import { packageRoot } from '../lib/base/package.ts';
import { catchUpOthers } from '../lib/heal/catch-up.ts';
import type { HookContext } from '../lib/heal/hook-context.ts';
import { startSession } from '../lib/heal/session-start.ts';
import { extendAgentPath } from '../lib/host/environment.ts';
import type { Reply } from '../lib/host/hook-reply.ts';

export async function onSessionStart(context: HookContext): Promise<Reply> {
  // The host does this for a plugin, but not for a copy in the project.
  extendAgentPath(join(packageRoot(), 'bin'));
  return context.isFirstDelivery('start') ? startSession(context) : {};
}

/** Registered as a second, async hook, so that reading transcripts never delays a start. */
export async function onSessionStartInBackground(context: HookContext): Promise<Reply> {
  if (context.isFirstDelivery('catch up')) await catchUpOthers(context);
  return {};
}
