// The hosts whose hooks we serve. histories.ts has those whose past sessions we read.
import { claudeCode } from './claude-code/claude-code.ts';
import type { Host, HostInstructions } from './host.ts';
import { DEFAULT_HOST, type HostName } from './host-names.ts';

/** Any other than the default host is set up only when it is asked for, so that it costs that host's hooks nothing. */
const HOSTS: Record<HostName, () => Promise<Host>> = {
  'claude-code': async () => claudeCode,
  codex: async () => (await import('./codex/codex.ts')).codex,
};

/** The host that a command works for. A hook is given its own. */
export function currentHost(): Host & { instructions: HostInstructions } {
  return claudeCode;
}

/** Undefined for a host that only a later version knows. */
export async function hostNamed(name: string = DEFAULT_HOST): Promise<Host | undefined> {
  return Object.hasOwn(HOSTS, name) ? HOSTS[name as HostName]() : undefined;
}
