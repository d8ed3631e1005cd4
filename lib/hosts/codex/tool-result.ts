// Makes a `ToolResult` from the text that the model saw. Codex keeps no error flag, so the host's wording decides.
import { fieldsOf, numberOf, parseJson, stringOf, textBlocks, valueAt } from '../../util/json.ts';
import type { ToolAction, ToolFailure, ToolResult } from '../activity.ts';
import { remoteText } from '../outside-tools.ts';

export const UNKNOWN: ToolResult = { status: 'unknown', text: '' };
export const CANCELLED: ToolResult = { status: 'cancelled', text: '' };

/** The host's lines above a command's output. What the command prints can never be taken for them. */
const HEADER =
  /^((?:(?:Command|Chunk ID|Wall time|Process|Original token count|Exit code|Total output lines)\b.*\r?\n)+)Output:(?:\r?\n|$)/;
const HOOK_DENIAL = /^(?:Command|Tool call) blocked by \w+ hook:\s*/;
const STOPPED_BY_USER =
  /^(?:Wall time.*\n)?(?:aborted(?: by user.*)?|(?:exec command |patch )?rejected by user|user (?:rejected|cancelled) MCP tool call)\s*$/;
const NEVER_STARTED = /^(?:\w+ failed(?: for `[\s\S]*?`)?|execution error): /;
/** The host reports this as a rejection, though the usual cause is a `workdir` that is not there. */
const NO_PROCESS = /^Failed to create unified exec process/;
const REFUSED_BY_HOST =
  /^(?:approval policy is|patch rejected|rejected by configuration|automatic approval review denied|This action was rejected|`[\s\S]*` rejected: |approval required by policy)/;
const TOOL_ERROR =
  /^(?:[\w/ ]{1,40} failed(?::| for )|failed to |unable to |tool call (?:error|failed)|err(?:or)?: |invalid |unsupported |\w+ is (?:unavailable|not (?:allowed|supported)))/i;
const TOOL_FAILURES: readonly [ToolFailure, RegExp][] = [
  ['unknown-tool', /^unsupported (?:custom tool )?call/],
  ['slip', /^(?:failed to parse function arguments|write_stdin failed)/],
  ['missing-path', /^(?:unable to locate image|failed to read file).*(?:No such file|cannot find)/],
];

export interface CommandOutput {
  text: string;
  exitCode?: number;
  /** Set while the command is still running. The model polls it by this number. */
  process?: string;
}

/** Undefined for text that is in none of the host's formats for a command that ran. */
export function commandOutputIn(output: string): CommandOutput | undefined {
  if (output.startsWith('{')) {
    const json = parseJson(output);
    const exitCode = numberOf(valueAt(json, 'metadata', 'exit_code'));
    return exitCode === undefined ? undefined : { text: stringOf(valueAt(json, 'output')) ?? '', exitCode };
  }
  const [whole = '', header = ''] = HEADER.exec(output) ?? [];
  const code = /^(?:Process exited with code|Exit code:) (-?\d+)/m.exec(header)?.[1];
  const process = /^Process running with session ID (\S+)/m.exec(header)?.[1];
  const text = output.slice(whole.length).replace(/^Total output lines: \d+\n+/, '');
  return code !== undefined ? { text, exitCode: Number(code) } : process ? { text, process } : undefined;
}

export function resultOfExit(action: ToolAction, exitCode: number, text: string): ToolResult {
  if (exitCode === 0) return { status: 'ok', text };
  if (action.type === 'edit') return failedPatch(action, text);
  if (exitCode === 124 && /^command timed out/m.test(text)) return { status: 'timeout', text };
  // 130 is an interrupt, and -1 a process that the host killed or never started.
  if (exitCode === 130 || exitCode < 0) return stoppedResult(text) ?? (exitCode < -1 ? failed(text) : CANCELLED);
  return { ...failed(text), exitCode };
}

function failed(text: string, failure?: ToolFailure): ToolResult {
  return { status: 'failed', text, failure };
}

export function failedPatch(action: ToolAction, text: string): ToolResult {
  const missing = /Failed to read (?:file to update )?(.+?): (?:No such file|The system cannot find)/.exec(text)?.[1];
  const isMissing =
    action.type === 'edit' && missing?.replaceAll('\\', '/').endsWith(action.path.replaceAll('\\', '/'));
  return failed(text, isMissing ? 'missing-path' : 'slip');
}

/** The result of a call that was kept from running, or undefined if the text does not say so. */
export function stoppedResult(output: string): ToolResult | undefined {
  if (HOOK_DENIAL.test(output)) {
    const reason = output.replace(HOOK_DENIAL, '').replace(/\. (?:Command|Tool): [\s\S]*/, '');
    return { status: 'cancelled', text: reason, stoppedBy: 'hook' };
  }
  const rejection = NEVER_STARTED.test(output) ? /\bRejected\(\\*"([\s\S]*?)\\*"\)/.exec(output)?.[1] : undefined;
  const text = rejection === undefined ? output : unescaped(rejection);
  if (STOPPED_BY_USER.test(text) || text === 'approval request failed') return CANCELLED;
  if (NO_PROCESS.test(text)) return failed(text, 'slip');
  return rejection !== undefined || REFUSED_BY_HOST.test(text)
    ? { status: 'cancelled', text, stoppedBy: 'host' }
    : undefined;
}

/** Some errors are printed as Rust values, whose strings are escaped once or twice. */
function unescaped(text: string): string {
  return text.replace(/\\+([nrt"'])/g, (_, mark: string) => ({ n: '\n', r: '', t: '\t' })[mark] ?? mark);
}

function sandboxDenial(output: string): ToolResult | undefined {
  const isWrapped = NEVER_STARTED.test(output) && /Sandbox\(?Denied/.test(output);
  if (!isWrapped && !output.startsWith('failed in sandbox')) return undefined;
  const printed = /aggregated_output: StreamOutput \{ text: \\*"([\s\S]*?)\\*", truncated/.exec(output)?.[1];
  const text = printed === undefined ? output.replace(/^failed in sandbox.*?: /, '') : unescaped(printed);
  return { ...failed(text), exitCode: Number(/exit_code: (\d+)/.exec(output)?.[1] ?? 1), blockedBySandbox: true };
}

/** The result in a text that is the host's word on a call that went wrong. Undefined for any other text. */
export function resultOfError(action: ToolAction, output: string): ToolResult | undefined {
  const known = stoppedResult(output) ?? sandboxDenial(output);
  if (known) return known;
  if (/^(?:apply_patch (?:verification failed|handler received)|invalid (?:patch|hunk))/i.test(output))
    return failedPatch(action, output);
  if (!TOOL_ERROR.test(output) && !NEVER_STARTED.test(output)) return undefined;
  const failure = TOOL_FAILURES.find(([, wording]) => wording.test(output))?.[0];
  // A command that never started, as in a folder that is not there, says nothing about that command.
  return failed(output, action.type === 'shell' || action.type === 'edit' ? 'slip' : failure);
}

/** Reads the output of a call that has ended, and gave no exit code. */
export function resultOfOutput(tool: string, action: ToolAction, output: string): ToolResult {
  if (tool.startsWith('mcp__')) return resultOfMcpOutput(action, output.replace(/^Wall time.*\nOutput:\n?/, ''));
  const error = resultOfError(action, output);
  if (error) return error;
  if (tool === 'apply_patch' || action.type === 'edit')
    return output.startsWith('Success.') ? { status: 'ok', text: '' } : UNKNOWN;
  return action.type === 'shell' ? UNKNOWN : { status: 'ok', text: '' };
}

/** A server's own text may be worded in any way, so only the host's wording and an error flag count as failure. */
function resultOfMcpOutput(action: ToolAction, output: string): ToolResult {
  if (STOPPED_BY_USER.test(output) || HOOK_DENIAL.test(output)) return stoppedResult(output) ?? CANCELLED;
  const json = /^[[{]/.test(output) ? parseJson(output) : undefined;
  const text = textBlocks(fieldsOf(json)?.content ?? json).join('\n') || output;
  if (text.startsWith('unsupported call')) return failed(text, 'unknown-tool');
  return resultOfMcp(
    action,
    text,
    fieldsOf(json)?.isError === true || /^(?:tool call (?:error|failed)|err: )/.test(text),
  );
}

export function resultOfMcp(action: ToolAction, text: string, isError: boolean): ToolResult {
  if (!isError) return action.type === 'search' ? remoteText(text) : { status: 'ok', text: '' };
  if (STOPPED_BY_USER.test(text)) return CANCELLED;
  if (action.type !== 'search') return failed(text);
  if (/timed out|timeout/i.test(text.slice(0, 300))) return { status: 'timeout', text };
  return failed(text, /invalid|validation|-32602/i.test(text) ? 'refused-input' : 'crash');
}
