// Tells which host started a hook, and for what. The launcher compiles this at every start, so it stays small.
import type { Fields } from '../util/json.ts';
import { hookRowFor as claudeCodeRow } from './claude-code/hook-events.ts';
import { isFromOtherProgram } from './claude-code/other-programs.ts';
import { hookRowFor as codexRow, isCodexPayload } from './codex/hook-events.ts';
import { HOST_FLAG, type HostName } from './host-names.ts';

interface StartedHook {
  /** Left out for the default host. */
  host?: HostName;
  argument?: string;
  /** One of a few fixed names, whatever the payload holds. */
  name: string;
}

/** `args` follow the script on the command line. Undefined where a program that we do not serve this way started it. */
export function startedHook(payload: Fields | undefined, [first, second]: readonly string[]): StartedHook | undefined {
  const nameOf = (row?: { event: string; job: string }): string => (row ? `${row.event}-${row.job}` : 'unknown');
  if (first === `${HOST_FLAG}codex`)
    return { host: 'codex', argument: second, name: `codex-${nameOf(codexRow(payload, second))}` };
  if (first?.startsWith(HOST_FLAG) || isFromOtherProgram(payload) || isCodexPayload(payload)) return undefined;
  return { argument: first, name: nameOf(claudeCodeRow(payload, first)) };
}
