// Code mode: the model writes JavaScript that calls the tools. Calls that ran have records of their own, if the version
// writes any. This finds what a script did that has no record. The script is only searched, never run.
import { numberOf, parseJson, stringOf, textAt, valueAt } from '../../util/json.ts';
import type { ToolResult } from '../activity.ts';
import { type Request, requestOf, type TurnSetting } from './tool-input.ts';
import { CANCELLED, resultOfError, resultOfExit, UNKNOWN } from './tool-result.ts';

export const SCRIPT_TOOL = 'exec';

const TOOL_CALL = /\btools(?:\.|\[["'])(\w+)/g;
const COMMAND_TOOL = /^(?:exec_command|shell_command|shell)$/;
const COMMAND_LITERAL = /\b(?:cmd|command)"?\s*:\s*("(?:[^"\\]|\\.)*")\s*[,}]/g;
const PATCH_LITERAL = /"\*\*\* Begin Patch(?:[^"\\]|\\.)*"/g;
const STILL_RUNNING = /^Script running|session_id|SESSION_ID/;

export interface Script {
  source: string;
  /** The calls that ended while it ran. */
  recorded: Request[];
}

export function asksToLeaveSandbox(source: string): boolean {
  return /require_escalated|with_(?:additional|escalated)_permissions|request_permissions/.test(source);
}

/** Whether the script starts something, and does not only wait for what an earlier one started. */
export function startsWork(source: string): boolean {
  return toolsIn(source).some((tool) => tool !== 'write_stdin');
}

function toolsIn(source: string): string[] {
  return [...source.matchAll(TOOL_CALL)].map(([, tool = '']) => tool);
}

/** The call that stands for what has no record. Undefined if the records say it all, or will once a command ends. */
export function unrecordedCall(
  { source, recorded }: Script,
  output: string,
  setting: TurnSetting,
  recordsCommands: boolean,
): (Request & { result: ToolResult }) | undefined {
  const whole: Request = { tool: SCRIPT_TOOL, action: { type: 'other', mayEdit: true }, inputs: [], cwd: setting.cwd };
  const tools = toolsIn(source);
  const runsCommands = tools.some((tool) => COMMAND_TOOL.test(tool));
  const error = output.startsWith('Script failed') ? (output.split(/^Script error:\s*/m).at(-1) ?? '') : undefined;
  const culprit = error === undefined ? undefined : onlyCallLeft(source, recorded, setting);
  const refusal = error === undefined ? undefined : resultOfError((culprit ?? whole).action, error);
  // A call that never started may have a record as well as an error.
  if (refusal && !culprit && recorded.length >= tools.length && tools.length > 0) return undefined;
  if (refusal && culprit) return { ...culprit, result: refusal };
  // An older version's script throws when a command fails, and does not say which.
  if (runsCommands && !recordsCommands) return { ...whole, result: UNKNOWN };
  if (error !== undefined) {
    if (refusal?.status === 'cancelled') return { ...whole, result: refusal.stoppedBy ? UNKNOWN : CANCELLED };
    const hasOwnRecord = recorded.length > 0 && !refusal && !/^\w*Error\b/.test(error);
    return hasOwnRecord ? undefined : { ...whole, result: { status: 'failed', text: error, failure: 'slip' } };
  }
  if (/^(?:aborted|Script terminated)/.test(output))
    return recorded.length > 0 ? undefined : { ...whole, result: CANCELLED };
  if (runsCommands && STILL_RUNNING.test(output)) return undefined;
  // A command that the sandbox stopped has no record, even in a current version.
  const commands = recorded.filter(({ tool }) => COMMAND_TOOL.test(tool));
  if (commands.length < tools.filter((tool) => COMMAND_TOOL.test(tool)).length) {
    const command = tools.length === 1 ? onlyCallLeft(source, recorded, setting) : undefined;
    const result = command && printedResult(command, output);
    return result ? { ...command, result } : { ...whole, result: UNKNOWN };
  }
  if (recorded.length > 0 || !startsWork(source)) return undefined;
  const isReadable = output.startsWith('Script completed') && !/apply_patch|mcp__/.test(tools.join());
  return { ...whole, result: isReadable ? { status: 'ok', text: '' } : UNKNOWN };
}

/** The result of a script's only command, if the script printed it whole. */
function printedResult({ action }: Request, output: string): ToolResult | undefined {
  const printed = parseJson(/^\{"chunk_id".*/m.exec(output)?.[0] ?? '');
  const exitCode = numberOf(valueAt(printed, 'exit_code'));
  return exitCode === undefined ? undefined : resultOfExit(action, exitCode, textAt(printed, 'output') ?? '');
}

/** The call at which a script stopped, if it spells out all of its calls and just one of them has no record. */
function onlyCallLeft(source: string, recorded: readonly Request[], setting: TurnSetting): Request | undefined {
  const textOf = (literal = ''): string => stringOf(parseJson(literal)) ?? '';
  const workdir = textOf(/\bworkdir"?\s*:\s*("(?:[^"\\]|\\.)*")/.exec(source)?.[1]);
  const asked = { ...setting, leavesSandbox: setting.leavesSandbox || asksToLeaveSandbox(source) };
  const spelt = [
    ...[...source.matchAll(COMMAND_LITERAL)].map(([, cmd]) =>
      requestOf('exec_command', { cmd: textOf(cmd), workdir }, asked),
    ),
    ...[...source.matchAll(PATCH_LITERAL)].map(([patch]) =>
      requestOf('apply_patch', { input: textOf(patch) }, setting),
    ),
  ];
  const isRecorded = ({ action }: Request): boolean =>
    recorded.some(({ action: other }) =>
      action.type === 'shell' ? other.type === 'shell' && other.command === action.command : other.type === action.type,
    );
  const left = spelt.filter((request) => !isRecorded(request));
  return spelt.length === toolsIn(source).length && left.length === 1 ? left[0] : undefined;
}
