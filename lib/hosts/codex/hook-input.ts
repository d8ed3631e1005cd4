import { type Fields, fieldsOf, stringOf } from '../../util/json.ts';
import { type Activity, type ActivityOrigin, MAIN_AGENT } from '../activity.ts';
import { idIn, reject } from '../hook-payload.ts';
import type { HookInput } from '../host.ts';
import { hookRowFor } from './hook-events.ts';
import { type ReportedCall, readReportedCall } from './live-calls.ts';
import { typedText } from './prompts.ts';

/** Turns a hook's payload into our own shapes, checking each field that it uses. */
export function parseHookInput(value: unknown, now: Date, argument?: string): HookInput {
  const payload = fieldsOf(value) ?? {};
  const { event, job, isAsync = false } = hookRowFor(payload, argument) ?? reject('hook_event_name');
  const session = idIn(payload, 'session_id') ?? reject('session_id');
  const agent = idIn(payload, 'agent_id') ?? MAIN_AGENT;
  const cwd = stringOf(payload.cwd) ?? reject('cwd');
  const transcript = stringOf(payload.transcript_path) || undefined;
  const source = stringOf(payload.source);
  const origin = { host: 'codex', session, agent, at: now.toISOString() } as const;
  const call = event === 'PostToolUse' ? callIn(payload, cwd) : undefined;
  return {
    ...{ event, job, isAsync, session, agent, cwd, transcript },
    occasion: [session, agent, source, idIn(payload, 'turn_id')].join(' '),
    continues: source === 'resume' || source === 'fork' ? 'resumed' : source === 'compact' ? 'compacted' : undefined,
    activity: event === 'UserPromptSubmit' ? promptIn(payload, origin) : undefined,
    readActivity: call && (() => readReportedCall(call, origin, transcript)),
  };
}

function callIn(payload: Fields, cwd: string): ReportedCall {
  return {
    id: idIn(payload, 'tool_use_id') ?? reject('tool_use_id'),
    parentId: idIn(payload, 'parent_tool_use_id'),
    turn: idIn(payload, 'turn_id') ?? reject('turn_id'),
    tool: idIn(payload, 'tool_name') ?? reject('tool_name'),
    input: fieldsOf(payload.tool_input) ?? {},
    output: stringOf(payload.tool_response),
    cwd,
  };
}

/** A subagent's prompt is another agent's words, and only marks where its next task starts. */
function promptIn(payload: Fields, origin: ActivityOrigin): Activity | undefined {
  const prompt = stringOf(payload.prompt) ?? reject('prompt');
  const id = idIn(payload, 'turn_id') ?? reject('turn_id');
  const text = origin.agent === MAIN_AGENT ? typedText(prompt) : '';
  return text === undefined ? undefined : { type: 'prompt', id, ...origin, text };
}
