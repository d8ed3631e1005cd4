// The hosts whose hooks we serve. histories.ts has those whose past sessions we read.
import { claudeCode } from './claude-code/claude-code.ts';
import type { Host } from './host.ts';

/** The host whose session this process runs in, or would run in. */
export function currentHost(): Host {
  return claudeCode;
}
