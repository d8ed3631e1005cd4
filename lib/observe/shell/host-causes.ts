// Tells whether a command's failure may come from the host's sandbox or its choice of shell, and so not meet another host.
import type { ToolAction, ToolResult } from '../../hosts/activity.ts';
import type { CallSignals } from '../event.ts';

/** What programs say when they have no network, or may not write outside the checkout. */
const SANDBOX_WORDING =
  /operation not permitted|\bEPERM\b|read-?only (?:file ?system|database)|\bEROFS\b|\b(?:seatbelt|landlock|seccomp|bwrap|sandbox-exec)\b|sandbox (?:denied|violation|blocked)|(?:could not|couldn't|failed to|unable to) (?:resolve (?:host|proxy|address)|lookup address)|no such host|\bENOTFOUND\b|\bEAI_AGAIN\b|name resolution|name or service not known|nodename nor servname|UnknownHostException|dns error|network (?:is unreachable|access)|\bENETUNREACH\b|error connecting to|couldn't connect to server|failed to establish a new connection|permission denied while trying to connect|forbidden by its access permissions|cache.{0,200}(?:permission denied|access is denied)|\bEACCES\b.{0,200}(?:cache|\.npm)/i;
const SEARCHED_CHARACTERS = 50_000;

export function soundsLikeSandbox(output: string): boolean {
  return SANDBOX_WORDING.test(output.slice(0, SEARCHED_CHARACTERS) + output.slice(SEARCHED_CHARACTERS).slice(-5000));
}

export function hostCauseOf(
  action: Extract<ToolAction, { type: 'shell' }>,
  result: ToolResult,
  { error, refusal, deadPath }: CallSignals,
): CallSignals['hostCause'] {
  if (error === undefined || deadPath) return undefined;
  // On Windows one host runs Git Bash and another PowerShell, and each shell lacks the other's commands.
  if (refusal) return action.dialect === 'powershell' && refusal.cause === 'program' ? 'shell' : undefined;
  if (action.leavesSandbox || action.hasNoSandbox) return undefined;
  return result.blockedBySandbox || soundsLikeSandbox(result.text) ? 'sandbox' : undefined;
}
