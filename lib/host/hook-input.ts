import { readSync } from 'node:fs';
import * as z from 'zod/mini';
import { errorCode } from '../base/errors.ts';
import { parseJson } from '../base/log.ts';
import { type Activity, MAIN_AGENT } from './activity.ts';
import { fieldsOf } from './json.ts';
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

const name = z.string().check(z.minLength(1), z.maxLength(256));
const text = z.nullish(z.string());
const payloadSchema = z.object({
  hook_event_name: z.enum(HOOK_EVENTS),
  session_id: name,
  cwd: z.string(),
  transcript_path: text,
  agent_id: z.nullish(name),
  prompt_id: z.nullish(name),
  tool_use_id: z.nullish(name),
  tool_name: z.nullish(name),
  tool_input: z.optional(z.unknown()),
  tool_response: z.optional(z.unknown()),
  error: text,
  is_interrupt: z.nullish(z.boolean()),
  prompt: text,
  command_name: text,
  source: text,
});
type Payload = z.output<typeof payloadSchema>;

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

export function parseHookInput(value: unknown, now: Date): HookInput {
  const parsed = payloadSchema.safeParse(value);
  if (!parsed.success) {
    const fields = parsed.error.issues.map((issue) => issue.path.join('.') || 'content');
    throw new BadInput(`the payload has a missing or unknown ${fields.join(', ')}`);
  }
  const payload = parsed.data;
  return {
    event: payload.hook_event_name,
    session: payload.session_id,
    agent: payload.agent_id ?? MAIN_AGENT,
    cwd: payload.cwd,
    transcript: payload.transcript_path || undefined,
    occasion: [payload.session_id, payload.agent_id, payload.source, payload.prompt_id].join(' '),
    activity: activityOf(payload, now.toISOString()),
  };
}

function activityOf(payload: Payload, at: string): Activity | undefined {
  const origin = { session: payload.session_id, agent: payload.agent_id ?? MAIN_AGENT, at };
  const event = payload.hook_event_name;
  if (event === 'PostToolUse' || event === 'PostToolUseFailure') {
    const { tool_use_id: id, tool_name: tool, cwd } = payload;
    const input = fieldsOf(payload.tool_input);
    if (!id || !tool || !input) throw new BadInput('the payload lacks tool_use_id, tool_name or tool_input');
    const action = actionOf(tool, input);
    const result =
      event === 'PostToolUse'
        ? resultOfResponse(action, payload.tool_response)
        : resultOfError(action, payload.error ?? '', payload.is_interrupt ?? false);
    return { type: 'call', id, ...origin, tool, action, result, cwd, cwdIsAfter: event === 'PostToolUse' };
  }
  // Without a stated id, the minute stands in for the time, so that two deliveries still agree.
  const id = promptId(payload.prompt_id ?? undefined, origin.session + at.slice(0, 16), payload.prompt ?? '');
  if (event === 'UserPromptExpansion' && payload.command_name) {
    return { type: 'skill', id: typedSkillId(id), ...origin, name: skillName(payload.command_name) };
  }
  const typed = event === 'UserPromptSubmit' ? typedText(payload.prompt ?? '') : undefined;
  return typed === undefined ? undefined : { type: 'prompt', id, ...origin, text: typed };
}
