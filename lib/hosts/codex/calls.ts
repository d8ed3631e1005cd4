// Pairs a thread's calls with their results. A command is one call, however often the model polls it.
import { type Fields, stringOf } from '../../util/json.ts';
import type { ToolCall, ToolResult } from '../activity.ts';
import type { CallRecord } from './call-records.ts';
import { asksToLeaveSandbox, SCRIPT_TOOL, type Script, startsWork, unrecordedCall } from './scripts.ts';
import { type Request, requestOf, type TurnSetting } from './tool-input.ts';
import { CANCELLED, commandOutputIn, resultOfError, resultOfExit, resultOfOutput, UNKNOWN } from './tool-result.ts';

const UNFINISHED: ToolResult = { status: 'unfinished', text: '' };
const INTERRUPT = '\u0003';
/** Such a command only opens a shell, so its output is that of whatever was typed into it. */
const BARE_SHELL = /^(?:\S*\/)?(?:bash|zsh|sh|pwsh|powershell)(?: -\S+)*$/;

/** One response of the model, whose calls ran in parallel. */
interface Batch {
  id: string;
  tokens?: ToolCall['tokens'];
}

export interface PairedCall extends Request {
  id: string;
  turn: string;
  at: string;
  batch: Batch;
  result: ToolResult;
}

interface OpenCall extends PairedCall {
  /** What a running command has printed so far. */
  printed: string;
  isRunning?: boolean;
  wasInterrupted?: boolean;
  /** The result in the host's own record, which may come before the output that the model sees, or after. */
  recorded?: ToolResult;
  script?: Script;
  /** The process that this call polls. */
  polls?: string;
}

export class CallPairing {
  setting: TurnSetting;
  turn: string;
  #recordsCommands: boolean;
  readonly #emit: (call: PairedCall) => void;
  readonly #open = new Map<string, OpenCall>();
  readonly #processes = new Map<string, OpenCall>();
  readonly #ended = new Set<string>();
  /** Finished calls wait here for their response's token count, which is written after their results. */
  readonly #finished: PairedCall[] = [];
  #batch: Batch | undefined;
  #isBatchOver = true;
  #scriptLeavesSandbox = false;

  constructor(setting: TurnSetting, turn: string, recordsCommands: boolean, emit: (call: PairedCall) => void) {
    this.setting = setting;
    this.turn = turn;
    this.#recordsCommands = recordsCommands;
    this.#emit = emit;
  }

  start(id: string, tool: string, input: Fields, at: string): void {
    const polls = tool === 'write_stdin' ? String(input.session_id) : undefined;
    if (this.#isBatchOver || !this.#batch) {
      if (polls === undefined) this.flush();
      this.#batch = { id: `${this.turn}:${id}` };
      this.#isBatchOver = false;
    }
    if (tool === 'request_permissions') this.setting.leavesSandbox = true;
    const source =
      tool === SCRIPT_TOOL ? stringOf(input.input) : 'cell_id' in input && tool === 'wait' ? '' : undefined;
    if (source && startsWork(source)) this.#scriptLeavesSandbox = asksToLeaveSandbox(source);
    const polled = this.#processes.get(polls ?? '');
    if (polled && stringOf(input.chars)?.includes(INTERRUPT)) polled.wasInterrupted = true;
    const script = source === undefined ? undefined : { source, recorded: [] };
    const origin = { id, turn: this.turn, at, batch: this.#batch };
    this.#ended.delete(id);
    this.#open.set(id, {
      ...origin,
      ...requestOf(tool, input, this.setting),
      result: UNFINISHED,
      printed: '',
      script,
      polls,
    });
  }

  record({ id, result, ...request }: CallRecord, at: string): void {
    const call = this.#open.get(id);
    if (call) {
      call.recorded = result;
      // A hook may have rewritten the command, and only the record names the shell. Only the call asks to leave the sandbox.
      if (call.action.type === 'shell' && request.action.type === 'shell')
        call.action = { ...request.action, leavesSandbox: call.action.leavesSandbox };
      else if (request.tool.startsWith('mcp__')) Object.assign(call, request);
      return;
    }
    // A command that the sandbox stopped may be recorded just after its output.
    const unread = this.#finished.find((one) => one.id === id && one.result.status === 'unknown');
    if (unread) unread.result = result;
    if (this.#ended.has(id)) return;
    for (const { script } of this.#open.values()) script?.recorded.push(request);
    if (request.action.type === 'shell') {
      this.#recordsCommands = true;
      request.action.leavesSandbox ||= this.#scriptLeavesSandbox || undefined;
    }
    this.#finish({ ...request, id, turn: this.turn, at, batch: this.#batch ?? { id }, result }, result);
  }

  output(id: string, text: string | undefined): void {
    this.#isBatchOver = true;
    const call = this.#open.get(id);
    if (!call || call.isRunning) return;
    if (text === undefined) this.#finish(call, call.recorded ?? UNKNOWN);
    else if (call.script) this.#endScript(call, call.script, text);
    else if (call.polls !== undefined) this.#endPoll(call, call.polls, text);
    else if (!this.#advance(call, text)) {
      const said = resultOfOutput(call.tool, call.action, text);
      // Only the text says why a call never ran.
      const saysMore = said.status === 'cancelled' || said.blockedBySandbox || call.recorded?.status === 'unknown';
      this.#finish(call, saysMore ? said : (call.recorded ?? said));
    }
  }

  countTokens(tokens: ToolCall['tokens']): void {
    if (this.#batch) this.#batch.tokens ??= tokens;
  }

  /** Hands on the finished calls, and the commands that ended while nobody polled them. */
  flush(): void {
    for (const call of this.#open.values()) if (call.isRunning && call.recorded) this.#finish(call, call.recorded);
    for (const call of this.#finished.splice(0)) this.#emit(call);
  }

  /** Hands on everything, at the end of the file. */
  close(): void {
    for (const call of this.#open.values()) {
      const isOnlyWaiting = call.polls !== undefined || call.script?.recorded.length || call.script?.source === '';
      if (!isOnlyWaiting) this.#finish(call, call.recorded ?? UNFINISHED);
    }
    this.flush();
  }

  /** Adds output to a command. Returns false for text that is no command's output. */
  #advance(call: OpenCall, text: string): boolean {
    const output = call.tool.startsWith('mcp__') ? undefined : commandOutputIn(text);
    if (!output) return false;
    call.printed += output.text;
    if (output.exitCode === undefined) {
      call.isRunning = true;
      this.#processes.set(output.process ?? '', call);
      return true;
    }
    // The model may have been shown only a part of the output.
    const recorded = call.recorded?.text ?? '';
    const fullest = recorded.length > call.printed.length ? recorded : call.printed;
    this.#finish(call, resultOfExit(call.action, output.exitCode, fullest));
    return true;
  }

  #endPoll(poll: OpenCall, process: string, text: string): void {
    this.#open.delete(poll.id);
    this.#ended.add(poll.id);
    const command = this.#processes.get(process);
    const hasEnded = command && this.#open.get(command.id) !== command;
    if (command && (hasEnded ? commandOutputIn(text) : this.#advance(command, text))) return;
    const error = resultOfError(poll.action, text);
    if (error?.status !== 'cancelled') this.#finish(poll, error ?? UNKNOWN);
  }

  #endScript(call: OpenCall, script: Script, text: string): void {
    this.#open.delete(call.id);
    const rest = unrecordedCall(script, text, this.setting, this.#recordsCommands);
    if (rest) this.#finish({ ...call, ...rest }, rest.result);
  }

  #finish(call: PairedCall & Partial<OpenCall>, result: ToolResult): void {
    const { id, turn, at, batch, tool, action, inputs, cwd } = call;
    this.#open.delete(id);
    this.#ended.add(id);
    const wasTypedInto = call.isRunning && action.type === 'shell' && BARE_SHELL.test(action.command);
    const outcome = call.wasInterrupted ? CANCELLED : wasTypedInto ? UNKNOWN : result;
    this.#finished.push({ id, turn, at, batch, tool, action, inputs, cwd, result: outcome });
  }
}
