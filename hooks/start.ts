// SessionStart and SubagentStart.

import { join, sep } from 'node:path';
import { extendAgentPath } from '../lib/hosts/claude-code/environment.ts';
import type { Staged } from '../lib/hosts/claude-code/hook-bundle.ts';
import type { Reply } from '../lib/hosts/claude-code/hook-reply.ts';
import type { Payload } from '../lib/hosts/claude-code/payload.ts';
import { continuesSession } from '../lib/hosts/claude-code/start-source.ts';
import { bestEffort } from '../lib/project/best-effort.ts';
import { listAsPluginUser } from '../lib/project/plugin-users.ts';
import type { HookContext } from '../lib/session/hook-context.ts';
import { startSession, startSubagent } from '../lib/session/session-start.ts';
import { realPath } from '../lib/storage/links.ts';
import { packageRoot } from '../lib/util/package.ts';
import { runHook } from './run-hook.ts';

/** The alternative is the project's own copy, which needs no plugin. */
function isRunFromPlugin({ project }: HookContext): boolean {
  return !packageRoot().startsWith(realPath(project.checkout.root) + sep);
}

async function start(context: HookContext, payload: Payload): Promise<Reply> {
  const isSubagent = context.input.event === 'SubagentStart';
  // The host does this for a plugin, but not for a copy in the project.
  if (!isSubagent) bestEffort(context, () => extendAgentPath(join(packageRoot(), 'bin')));
  if (!isSubagent && isRunFromPlugin(context)) bestEffort(context, () => listAsPluginUser(context.project));
  // Where the claim cannot be stored, two installs both answer. A brief given twice beats none.
  if (bestEffort(context, () => context.isFirstDelivery('start')) === false) return {};
  return isSubagent ? startSubagent(context) : startSession(context, continuesSession(payload));
}

export function main(payload: Payload, staged?: Staged): Promise<void> {
  return runHook(payload, { handle: (context) => start(context, payload), isAsync: () => false }, staged);
}
