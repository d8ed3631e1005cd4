// The entry of the hook bundle, which the launcher runs.
import { writeSync } from 'node:fs';
import type { HookPayload } from '../lib/hosts/host.ts';
import { currentHost } from '../lib/hosts/registry.ts';
import { runHook } from '../lib/session/run-hook.ts';

export function main(payload: HookPayload, argument: string | undefined): Promise<void> {
  return runHook(currentHost(), payload, { argument, now: new Date(), send: (output) => writeSync(1, output) });
}
