import { claudeCode } from './claude-code/claude-code.ts';
import type { Host, HostName } from './host.ts';

export const HOSTS: Record<HostName, Host> = { 'claude-code': claudeCode };

/** The host whose session this process runs in, or would run in. */
export function currentHost(): Host {
  return HOSTS['claude-code'];
}
