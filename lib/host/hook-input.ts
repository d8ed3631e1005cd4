import { readSync } from 'node:fs';
import { errorCode } from '../base/errors.ts';
import { parseJson } from '../base/log.ts';
import { type Activity, MAIN_AGENT } from './activity.ts';
import { type Fields, fieldsOf, stringOf } from './json.ts';
import { promptId, typedSkillId, typedText } from './prompts.ts';
import { actionOf, skillName } from './tool-input.ts';
import { resultOfError, resultOfResponse } from './tool-result.ts';

/** An edit's payload carries the whole old file. A larger call is left to the catch-up from the transcript. */
const MAX_PAYLOAD_BYTES = 8 << 20;
/** An oversized payload is still read this far and dropped, so that the host's write does not fail. */
const MAX_DRAINED_BYTES = 256 << 20;

const HOOK_EVENTS = [
  'PostToolUse',
  'PostToolUseFailure',
  'SessionStart',
  'SubagentStart',
  'UserPromptSubmit',
  'UserPromptExpansion',
  'SessionEnd',
] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

const MAX_ID_LENGTH = 256;

export interface HookInput {
  event: HookEvent;
  session: string;
  agent: string;
  cwd: string;
  transcript?: string;
  /** The same for two deliveries of one start, and different after a compaction. */
  occasion: string;
  activity?: Activity;
}

export class BadInput extends Error {}

/** Reads one JSON value, without waiting for the end of input once it is whole. */
export function readPayload(descriptor: number): unknown {
  const chunks: Buffer[] = [];
  let size = 0;
  while (size < MAX_DRAINED_BYTES) {
    const chunk = readChunk(descriptor);
    if (chunk.length === 0) break;
    size += chunk.length;
    if (size > MAX_PAYLOAD_BYTES) continue;
    chunks.push(chunk);
    if (
      !chunk
        .toString('latin1', Math.max(0, chunk.length - 8))
        .trimEnd()
        .endsWith('}')
    )
      continue;
    const value = parseJson(Buffer.concat(chunks).toString('utf8').trim());
    if (value !== undefined) return value;
  }
  if (size > MAX_PAYLOAD_BYTES) throw new BadInput('the payload is larger than 8 MB');
  throw new BadInput(size === 0 ? 'the payload is empty' : 'the payload is cut off, or is not a JSON object');
}

function readChunk(descriptor: number): Buffer {
  const buffer = Buffer.allocUnsafe(64 * 1024);
  for (let waitedMs = 0; ; waitedMs += 5) {
    try {
      return buffer.subarray(0, readSync(descriptor, buffer));
    } catch (error) {
      // A non-blocking pipe has nothing yet; on Windows the end of a pipe is an error.
      if (errorCode(error) !== 'EAGAIN' || waitedMs > 2000) return buffer.subarray(0, 0);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    }
  }
}

/** Checked field by field, since loading a schema library would take a quarter of a hook's time budget. */
export function parseHookInput(value: unknown, now: Date): HookInput {
  const payload = fieldsOf(value) ?? {};
  const event = HOOK_EVENTS.find((known) => known === payload.hook_event_name) ?? reject('hook_event_name');
  const session = idIn(payload, 'session_id') ?? reject('session_id');
  const agent = idIn(payload, 'agent_id') ?? MAIN_AGENT;
  const cwd = stringOf(payload.cwd) ?? reject('cwd');
  const origin = { session, agent, at: now.toISOString() };
  const isCall = event === 'PostToolUse' || event === 'PostToolUseFailure';
  return {
    event,
    session,
    agent,
    cwd,
    transcript: stringOf(payload.transcript_path) || undefined,
    occasion: [session, agent, stringOf(payload.source), idIn(payload, 'prompt_id')].join(' '),
    activity: isCall ? callIn(payload, origin, cwd, event === 'PostToolUse') : typedIn(payload, origin, event),
  };
}

type Origin = Pick<Activity, 'session' | 'agent' | 'at'>;

function reject(field: string): never {
  throw new BadInput(`the payload has a missing or unknown ${field}`);
}

function idIn(payload: Fields, field: string): string | undefined {
  const id = payload[field] ?? '';
  return typeof id === 'string' && id.length <= MAX_ID_LENGTH ? id || undefined : reject(field);
}

function callIn(payload: Fields, origin: Origin, cwd: string, succeeded: boolean): Activity {
  const id = idIn(payload, 'tool_use_id') ?? reject('tool_use_id');
  const tool = idIn(payload, 'tool_name') ?? reject('tool_name');
  const action = actionOf(tool, fieldsOf(payload.tool_input) ?? reject('tool_input'));
  const result = succeeded
    ? resultOfResponse(action, payload.tool_response)
    : resultOfError(action, stringOf(payload.error) ?? reject('error'), payload.is_interrupt === true);
  return { type: 'call', id, ...origin, tool, action, result, cwd, cwdIsAfter: succeeded };
}

function typedIn(payload: Fields, origin: Origin, event: HookEvent): Activity | undefined {
  if (event !== 'UserPromptSubmit' && event !== 'UserPromptExpansion') return undefined;
  const prompt = stringOf(payload.prompt) ?? reject('prompt');
  // Without a stated id, the minute stands in for the time, so that two deliveries still agree.
  const id = promptId(idIn(payload, 'prompt_id'), origin.session + origin.at.slice(0, 16), prompt);
  if (event === 'UserPromptExpansion') {
    const name = skillName(stringOf(payload.command_name) ?? reject('command_name'));
    return { type: 'skill', id: typedSkillId(id), ...origin, name };
  }
  const text = typedText(prompt);
  return text === undefined ? undefined : { type: 'prompt', id, ...origin, text };
}
