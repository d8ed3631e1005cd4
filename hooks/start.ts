// SessionStart and SubagentStart.
import { join } from 'node:path';
import { packageRoot } from '../lib/base/package.ts';
import type { HookContext } from '../lib/heal/hook-context.ts';
import { startSession, startSubagent } from '../lib/heal/session-start.ts';
import { extendAgentPath } from '../lib/host/environment.ts';
import type { Staged } from '../lib/host/hook-bundle.ts';
import type { Reply } from '../lib/host/hook-reply.ts';
import type { Payload } from '../lib/host/payload.ts';
import { runHook } from './run-hook.ts';

async function handle(context: HookContext): Promise<Reply> {
  if (context.input.event === 'SubagentStart') return context.isFirstDelivery('start') ? startSubagent(context) : {};
  // The host does this for a plugin, but not for a copy in the project.
  extendAgentPath(join(packageRoot(), 'bin'));
  return context.isFirstDelivery('start') ? startSession(context) : {};
}

export function main(payload: Payload, staged?: Staged): Promise<void> {
  return runHook(payload, { handle, isAsync: () => false }, staged);
}
