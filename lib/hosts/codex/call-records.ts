// Reads the record that Codex writes when a command, a patch or an MCP call ends. Current versions write an item for
// each, also where a script made the call. Some older ones write an event with the same fields.
import { type Fields, fieldsOf, numberOf, stringOf, tableAt, textAt, textBlocks } from '../../util/json.ts';
import type { ToolResult } from '../activity.ts';
import { actionOfChanges } from './patch.ts';
import { type Request, requestOf, type TurnSetting } from './tool-input.ts';
import { CANCELLED, failedPatch, resultOfExit, resultOfMcp, stoppedResult, UNKNOWN } from './tool-result.ts';

export interface CallRecord extends Request {
  /** The host's id for the call, which is also a hook's `tool_use_id`. */
  id: string;
  result: ToolResult;
}

/** Undefined for any other record, and for a command that the user ran. */
export function callRecordOf(record: Fields, setting: TurnSetting): CallRecord | undefined {
  const id = stringOf(record.call_id) ?? stringOf(record.id);
  if (!id) return undefined;
  switch (record.type) {
    case 'CommandExecution':
    case 'exec_command_end':
      return record.source === 'user_shell' || record.source === 'unified_exec_interaction'
        ? undefined
        : { id, ...commandIn(record, setting) };
    case 'FileChange':
    case 'patch_apply_end':
      return { id, ...patchIn(record, setting) };
    case 'McpToolCall':
    case 'mcp_tool_call_end':
      return { id, ...mcpCallIn(record, setting) };
    default:
      return undefined;
  }
}

function commandIn(record: Fields, setting: TurnSetting): Omit<CallRecord, 'id'> {
  const request = requestOf('exec_command', { command: record.command, workdir: record.cwd }, setting);
  const text = stringOf(record.aggregated_output) || [record.stdout, record.stderr].filter(Boolean).join('\n');
  const exitCode = numberOf(record.exit_code);
  if (record.status === 'declined') return { ...request, result: stoppedResult(text) ?? CANCELLED };
  return { ...request, result: exitCode === undefined ? UNKNOWN : resultOfExit(request.action, exitCode, text) };
}

function patchIn(record: Fields, { cwd }: TurnSetting): Omit<CallRecord, 'id'> {
  const action = actionOfChanges(tableAt(record, 'changes'));
  const text = stringOf(record.stderr) ?? '';
  const status = record.status ?? (record.success === true ? 'completed' : record.success === false && 'failed');
  const request = { tool: 'apply_patch', action, inputs: [], cwd };
  if (status === 'completed') return { ...request, result: { status: 'ok', text: '' } };
  if (status === 'declined') return { ...request, result: stoppedResult(text) ?? CANCELLED };
  return { ...request, result: status === 'failed' ? failedPatch(action, text) : UNKNOWN };
}

function mcpCallIn(record: Fields, setting: TurnSetting): Omit<CallRecord, 'id'> {
  const { server, tool, arguments: input } = fieldsOf(record.invocation) ?? record;
  const request = requestOf(`mcp__${server}__${tool}`, fieldsOf(input) ?? {}, setting);
  const error = textAt(record, 'error', 'message') ?? textAt(record, 'result', 'Err');
  const answer = fieldsOf(tableAt(record, 'result').Ok) ?? fieldsOf(record.result);
  const isError = error !== undefined || record.status === 'failed' || answer?.isError === true;
  const text = error ?? textBlocks(answer?.content).join('\n');
  return { ...request, result: answer || isError ? resultOfMcp(request.action, text, isError) : UNKNOWN };
}
