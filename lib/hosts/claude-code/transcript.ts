// Reads one transcript as activity. Most of its bytes are file contents and bookkeeping, so each line's raw bytes are
// searched first, and only lines that matter are parsed. Parsing them all makes a scan a third slower.

import { forEachLine } from '../../storage/read-lines.ts';
import { type Fields, fieldsOf, numberOf, parseJson, stringOf, textBlocks } from '../../util/json.ts';
import { MAIN_AGENT, type ToolAction, type ToolCall, type ToolResult } from '../activity.ts';
import type { TranscriptVisitor } from '../host.ts';
import { isInterruption } from './prompts.ts';
import { requestOf } from './tool-input.ts';
import { deniedByHook, resultOfError, resultOfModelText, resultOfResponse } from './tool-result.ts';
import { PromptReader, rejectionIn } from './transcript-prompts.ts';

// Parts of `"tool_use_id"`, `"is_error"` and `"tool_use"`. They cannot occur in a JSON string, where quotes are escaped.
// Each starts at its rare `_`, which makes the search fast.
const RESULT_ID = Buffer.from('_use_id"');
const ERROR_FLAG = Buffer.from('_error"');
const CALL_BLOCK = Buffer.from('_use"');
const USER_LINE = Buffer.from('"user"');
const QUEUED_PROMPT = Buffer.from('_command"');
const QUEUE_LINE = Buffer.from('-operation"');
/** Matches the host's own records. Some repeat whole messages, which must not be read twice. */
const BOOKKEEPING = /^\{"type":"(?:api-request|file-history|last-prompt|summary)/;
const ATTACHMENT = '{"type":"attachment"';

const UNFINISHED: ToolResult = { status: 'unfinished', text: '' };

export function readTranscript(file: string, session: string, fileAgent: string, visitor: TranscriptVisitor): void {
  const pending = new Map<string, ToolCall>();
  const prompts = new PromptReader();
  let cwd = '';

  const finish = (call: ToolCall, result: ToolResult): void => {
    pending.delete(call.id);
    call.result = result;
    visitor.activity(call);
  };

  /** Finishes a call without parsing its result line, if it succeeded and its text is not needed, as after an edit. */
  const finishUnparsed = (bytes: Buffer, idAt: number): boolean => {
    const id = /^_use_id":\s*"([^"\\]+)"/.exec(bytes.toString('latin1', idAt, idAt + 128))?.[1];
    const call = id === undefined ? undefined : pending.get(id);
    if (!call || needsResult(call.action, visitor) || (pending.size > 1 && bytes.includes(RESULT_ID, idAt + 1)))
      return false;
    const flagAt = bytes.indexOf(ERROR_FLAG);
    if (flagAt !== -1 && !/^_error":\s*false/.test(bytes.toString('latin1', flagAt, flagAt + 24))) return false;
    finish(call, { status: 'ok', text: '' });
    return true;
  };

  const readMessage = (line: Fields, outer: Fields, agent: string): void => {
    const message = fieldsOf(line.message);
    if (!message || (line.type !== 'assistant' && line.type !== 'user')) return;
    const at = stringOf(line.timestamp) ?? stringOf(outer.timestamp) ?? '';
    const blocks: Fields[] = Array.isArray(message.content) ? message.content.filter(fieldsOf) : [];
    cwd = stringOf(line.cwd) ?? stringOf(outer.cwd) ?? cwd;
    if (line.type === 'assistant') {
      for (const { type, id, name: tool, input } of blocks) {
        if (type !== 'tool_use' || typeof id !== 'string' || typeof tool !== 'string') continue;
        const request = requestOf(tool, fieldsOf(input) ?? {});
        const turn = { batch: stringOf(message.id), tokens: tokensOf(fieldsOf(message.usage)) };
        pending.set(id, { type: 'call', id, session, agent, at, ...request, result: UNFINISHED, cwd, ...turn });
      }
      return;
    }
    const results = blocks.filter((block) => block.type === 'tool_result');
    for (const block of results) {
      const call = pending.get(stringOf(block.tool_use_id) ?? '');
      if (!call) continue;
      finish(call, resultOf(call.action, block, results.length === 1 ? line : {}));
      const rejection = rejectionIn(block, call, at);
      if (rejection) visitor.activity(rejection);
    }
    if (visitor.interrupted && agent === MAIN_AGENT && textBlocks(message.content).some(isInterruption))
      visitor.interrupted(at);
    if (results.length === 0 && agent === MAIN_AGENT) {
      for (const activity of prompts.inMessage(line, message, { session, agent, at })) visitor.activity(activity);
    }
  };

  /** A subagent's message is either a line of its own, or nested in a progress line of the main transcript. */
  const readLine = (line: Fields): void => {
    const progress = line.type === 'progress' ? fieldsOf(line.data) : undefined;
    const nested = progress?.type === 'agent_progress' ? fieldsOf(progress.message) : undefined;
    const agent = nested
      ? (stringOf(progress?.agentId) ?? stringOf(line.parentToolUseID) ?? 'subagent')
      : (stringOf(line.agentId) ?? (line.isSidechain && fileAgent === MAIN_AGENT ? 'subagent' : fileAgent));
    readMessage(nested ?? line, line, agent);
    if (agent !== MAIN_AGENT) return;
    const queued = prompts.queuedIn(line, { session, agent, at: stringOf(line.timestamp) ?? '' });
    if (queued) visitor.activity(queued);
  };

  forEachLine(file, {
    oversized: () => visitor.damaged(),
    onBytes: visitor.onBytes,
    line(bytes, terminated) {
      const opening = bytes.toString('latin1', 0, 32);
      if (BOOKKEEPING.test(opening) || (opening.startsWith(ATTACHMENT) && !isAboutQueue(bytes))) return true;
      const idAt = bytes.indexOf(RESULT_ID);
      const mayHoldMessage =
        idAt !== -1 || bytes.includes(CALL_BLOCK) || bytes.includes(USER_LINE) || isAboutQueue(bytes);
      if (!mayHoldMessage || (idAt !== -1 && finishUnparsed(bytes, idAt))) return true;
      const line = fieldsOf(parseJson(bytes.toString('utf8').trim()));
      if (line) readLine(line);
      // A last line with no newline is not damaged: a running session may be writing it.
      else if (terminated) visitor.damaged();
      return true;
    },
  });
  for (const call of [...pending.values()]) finish(call, UNFINISHED);
}

function isAboutQueue(line: Buffer): boolean {
  return line.includes(QUEUED_PROMPT) || line.includes(QUEUE_LINE);
}

function tokensOf(usage: Fields | undefined): ToolCall['tokens'] {
  if (!usage) return undefined;
  const count = (name: string): number => Math.max(0, numberOf(usage[`${name}_tokens`]) ?? 0);
  const cached = count('cache_read_input');
  return { all: cached + count('input') + count('cache_creation_input') + count('output'), cached };
}

function needsResult(action: ToolAction, visitor: TranscriptVisitor): boolean {
  return (
    action.type === 'shell' || action.type === 'search' || (action.type === 'read' && visitor.wantsText(action.path))
  );
}

function resultOf(action: ToolAction, block: Fields, line: Fields): ToolResult {
  const text = textBlocks(block.content).join('\n');
  if (block.is_error === true) {
    if (fieldsOf(line.permissionDecision)?.source === 'hook') return deniedByHook(text);
    return resultOfError(action, text, line.toolDenialKind !== undefined);
  }
  const { toolUseResult: response } = line;
  return response === undefined ? resultOfModelText(action, text) : resultOfResponse(action, response);
}
