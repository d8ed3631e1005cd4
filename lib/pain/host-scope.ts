// Which hosts a pain has struck, and whether it is about one host's own tools or sandbox.
import { DEFAULT_HOST } from '../hosts/host-names.ts';
import { soundsLikeSandbox } from '../observe/shell/host-causes.ts';
import type { PainSubject } from './kinds/definition.ts';
import { PAIN_KINDS, type PainKind } from './kinds/table.ts';
import type { Pain } from './ledger/tally.ts';

export type HostPart = 'sandbox' | 'shell' | 'tools';

export function hostsOf({ count, otherHosts = {} }: Pain): string[] {
  const others = Object.entries(otherHosts).filter(([, episodes]) => episodes > 0);
  const rest = others.reduce((left, [, episodes]) => left - episodes, count);
  return [...(rest > 0 || others.length === 0 ? [DEFAULT_HOST] : []), ...others.map(([host]) => host)];
}

export function hostPartIn(kind: PainKind, subject: PainSubject): HostPart | undefined {
  return subject.hostCause ?? PAIN_KINDS[kind].hostPart?.(subject);
}

/** The part of a host that a pain is about. Undefined if it is about the repository or the machine. */
export function hostPartOf(pain: Pain): HostPart | undefined {
  const stated = hostPartIn(pain.kind, pain.subject);
  if (stated || pain.otherHosts || !PAIN_KINDS[pain.kind].mayComeFromSandbox) return stated;
  // An earlier version stored no cause, so the error line has to tell.
  return pain.error && soundsLikeSandbox(pain.error) ? 'sandbox' : undefined;
}

/** Whether a pain's lesson holds under this host. One that is about a host holds only where it was learnt. */
export function holdsUnder(pain: Pain, host: string = DEFAULT_HOST): boolean {
  return hostsOf(pain).includes(host) || !hostPartOf(pain);
}
