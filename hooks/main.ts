// The entry of the hook bundle, which the launcher runs.
import { writeSync } from 'node:fs';
import type { HookPayload } from '../lib/hosts/host.ts';
import { hostNamed } from '../lib/hosts/registry.ts';
import { runHook } from '../lib/session/run-hook.ts';

export async function main(payload: HookPayload, argument?: string, hostName?: string): Promise<void> {
  const host = await hostNamed(hostName);
  if (host) await runHook(host, payload, { argument, now: new Date(), send: (output) => writeSync(1, output) });
}
