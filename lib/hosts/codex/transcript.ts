// Reads one of Codex's transcripts as activity, in the current format or an older one.
import { statOf } from '../../storage/files.ts';
import { forEachLine } from '../../storage/read-lines.ts';
import { shortHash } from '../../util/hash.ts';
import { type Fields, fieldsOf, numberOf, parseJson, stringOf, tableAt, textAt, textBlocks } from '../../util/json.ts';
import { toPortable } from '../../util/portable-path.ts';
import { type Activity, laterPromptId, MAIN_AGENT, type ToolCall } from '../activity.ts';
import type { TranscriptVisitor } from '../host.ts';
import { callRecordOf } from './call-records.ts';
import { CallPairing, type PairedCall } from './calls.ts';
import { plainPath } from './environment.ts';
import { typedText } from './prompts.ts';
import { readThread, type Thread } from './thread.ts';
import { toolName } from './tool-input.ts';

/** Matches the opening of a line that is not needed. Messages repeat the typed prompts, among text that the host adds. */
const NOT_NEEDED =
  /^\{[^{]*"type": ?"(?:compacted|world_state|session_meta)"|^\{[^{]*"payload": ?\{"type": ?"(?:message|reasoning|agent_\w+)"/;
const OPENING_BYTES = 160;
/** A shorter call id is a counter, as some providers give, and comes again in other sessions. */
const UNIQUE_ID_LENGTH = 20;
/** How much of a file's end is searched for a call, before all of it is. */
const RECENT_BYTES = 256 * 1024;

/** The id of a call's activity. A fork copies turns and calls with their ids, so a copy gets its original's. */
function activityId(turn: string, callId: string): string {
  return callId.length < UNIQUE_ID_LENGTH || /[:.]\d+$/.test(callId) ? `${turn}:${callId}` : callId;
}

/** `from` is a byte offset. A line that it cuts is skipped, and so is a result whose call lies before it. */
export function readTranscript(
  file: string,
  session: string,
  agent: string,
  visitor: TranscriptVisitor,
  from = 0,
): void {
  const thread = readThread(file);
  if (!thread) return;
  const reader = new LineReader(thread, session, agent, visitor);
  let mayBeCut = from > 0;
  const line = (bytes: Buffer, terminated: boolean): boolean => {
    const text = NOT_NEEDED.test(bytes.toString('latin1', 0, OPENING_BYTES)) ? '' : bytes.toString('utf8').trim();
    const fields = text === '' ? undefined : fieldsOf(parseJson(text));
    if (fields) reader.read(fields);
    // A last line with no newline is not damaged: a running session may be writing it.
    else if (text !== '' && terminated && !mayBeCut) visitor.damaged();
    mayBeCut = false;
    return true;
  };
  forEachLine(file, { line, oversized: () => visitor.damaged(), onBytes: visitor.onBytes }, from);
  reader.calls.close();
}

/**
 * Finds one call by the ids that a hook is given, for the exit code that it is not. Undefined if the call is not in the
 * file yet, and `unfinished` if its result is not.
 */
export function readCall(
  file: string,
  { session, agent, turn, callId }: { session: string; agent: string; turn: string; callId: string },
): ToolCall | undefined {
  const id = activityId(turn, callId);
  const size = statOf(file)?.size;
  if (size === undefined) return undefined;
  for (const from of new Set([Math.max(0, size - RECENT_BYTES), 0])) {
    let found: ToolCall | undefined;
    const activity = (call: Activity): void => {
      if (call.type === 'call' && call.id === id) found = call;
    };
    let knowsTurn = from === 0;
    const turnStarted = (started: string): void => {
      knowsTurn ||= started === turn;
    };
    readTranscript(file, session, agent, { activity, turnStarted, wantsText: () => false, damaged() {} }, from);
    // Only the turn's opening says whether a sandbox was on.
    if (found && (knowsTurn || found.result.status === 'ok')) return found;
  }
  return undefined;
}

class LineReader {
  readonly calls: CallPairing;
  readonly #visitor: TranscriptVisitor;
  readonly #origin: { host: 'codex'; session: string; agent: string };
  /** The texts that were typed in this turn. Some versions write each twice. */
  readonly #typed = new Set<string>();
  #hasTurnIds = false;
  #at: string;

  constructor(thread: Thread, session: string, agent: string, visitor: TranscriptVisitor) {
    this.#visitor = visitor;
    this.#origin = { host: 'codex', session, agent };
    this.#at = thread.at;
    const [setting, turn] = [{ cwd: thread.startFolder }, thread.forkedFrom ?? thread.id];
    this.calls = new CallPairing(setting, turn, thread.recordsCommands, (call) => this.#emitCall(call));
  }

  read(line: Fields): void {
    this.#at = stringOf(line.timestamp) ?? this.#at;
    // The earliest format has bare items.
    const payload = fieldsOf(line.payload) ?? line;
    if (line.type === 'turn_context') this.#readContext(payload);
    else if (line.type === 'event_msg') this.#readEvent(payload);
    else if (line.type === 'token_usage_record') this.#countTokens(fieldsOf(payload.usage));
    else this.#readItem(payload);
  }

  #readContext(context: Fields): void {
    this.#enterTurn(context.turn_id);
    const cwd = stringOf(context.cwd);
    const policy = textAt(context, 'sandbox_policy', 'type') ?? textAt(context, 'sandbox_policy', 'mode');
    const hasNoSandbox =
      policy === 'danger-full-access' || textAt(context, 'permission_profile', 'type') === 'disabled';
    const { setting } = this.calls;
    this.calls.setting = { ...setting, cwd: cwd ? toPortable(plainPath(cwd)) : setting.cwd, hasNoSandbox };
  }

  #enterTurn(id: unknown): void {
    if (typeof id !== 'string' || id === this.calls.turn) return;
    this.#hasTurnIds = true;
    this.#typed.clear();
    this.calls.turn = id;
    this.calls.setting.leavesSandbox = undefined;
    this.#visitor.turnStarted?.(id);
  }

  #readEvent(event: Fields): void {
    const item = event.type === 'item_completed' ? tableAt(event, 'item') : event;
    if (item.type === 'task_started') this.#enterTurn(item.turn_id);
    else if (item.type === 'token_count') this.#countTokens(fieldsOf(tableAt(item, 'info').last_token_usage));
    else if (item.type === 'user_message') this.#readPrompt(stringOf(item.message) ?? '');
    else if (item.type === 'UserMessage') this.#readPrompt(textBlocks(item.content).join('\n'));
    else if (item.type === 'turn_aborted') this.#readAbort(item);
    else {
      const record = callRecordOf(item, this.calls.setting);
      if (record) this.calls.record(record, this.#at);
    }
  }

  #readAbort({ reason }: Fields): void {
    this.calls.flush();
    if (reason === 'interrupted' && this.#origin.agent === MAIN_AGENT) this.#visitor.interrupted?.(this.#at);
  }

  #readItem(item: Fields): void {
    const [type = '', id] = [stringOf(item.type), stringOf(item.call_id)];
    if (!id) return;
    if (type.endsWith('_output')) {
      const blocks = fieldsOf(item.output)?.content ?? item.output;
      this.calls.output(
        id,
        typeof blocks === 'string' || Array.isArray(blocks) ? textBlocks(blocks).join('\n') : undefined,
      );
    } else if (type.endsWith('_call') && type !== 'tool_search_call') {
      const tool = toolName(stringOf(item.name) ?? type.replace(/_call$/, ''), stringOf(item.namespace));
      const given = typeof item.arguments === 'string' ? parseJson(item.arguments) : (item.arguments ?? item.action);
      this.calls.start(id, tool, fieldsOf(given) ?? { input: item.input }, this.#at);
    }
  }

  #countTokens(usage: Fields | undefined): void {
    const count = (name: string): number => Math.max(0, numberOf(usage?.[`${name}_tokens`]) ?? 0);
    // The cached tokens are a part of the input.
    if (usage) this.calls.countTokens({ all: count('input') + count('output'), cached: count('cached_input') });
  }

  /** A subagent's prompts are another agent's words. They only mark where its next task starts. */
  #readPrompt(message: string): void {
    const text = this.#origin.agent === MAIN_AGENT ? typedText(message) : '';
    if (text === undefined || (this.#hasTurnIds && this.#typed.has(text))) return;
    this.calls.flush();
    // Where the format has no turn ids, the prompts so far make one, which a fork's copy shares.
    if (!this.#hasTurnIds) this.calls.turn = `turn-${shortHash(`${this.calls.turn}\n${message}`, 13)}`;
    const isLater = this.#hasTurnIds && this.#typed.size > 0;
    this.#typed.add(text);
    const id = isLater ? laterPromptId(this.calls.turn, text) : this.calls.turn;
    const midTurn = isLater ? 'queued' : undefined;
    this.#visitor.activity({ type: 'prompt', id, ...this.#origin, at: this.#at, text, midTurn });
  }

  #emitCall({ id, turn, batch, ...call }: PairedCall): void {
    const response = { batch: batch.id, tokens: batch.tokens };
    this.#visitor.activity({ type: 'call', id: activityId(turn, id), ...this.#origin, ...call, ...response });
  }
}
