import { type Fields, fieldsOf, stringOf } from '../../util/json.ts';
import { isoTime } from '../../util/time.ts';
import { type Activity, MAIN_AGENT } from '../activity.ts';
import { promptId, typedSkillId, typedText } from './prompts.ts';
import { actionOf, skillName } from './tool-input.ts';
import { resultOfError, resultOfResponse } from './tool-result.ts';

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
  isResumed: boolean;
  /** The id in a typed `/atlas approve <id>`, which may be blank. */
  approving?: string;
  activity?: Activity;
}

export class BadInput extends Error {}

/** Checked field by field, since loading a schema library would take a quarter of a hook's time budget. */
export function parseHookInput(value: unknown, now: Date): HookInput {
  const payload = fieldsOf(value) ?? {};
  const event = HOOK_EVENTS.find((known) => known === payload.hook_event_name) ?? reject('hook_event_name');
  const session = idIn(payload, 'session_id') ?? reject('session_id');
  const agent = idIn(payload, 'agent_id') ?? MAIN_AGENT;
  const cwd = stringOf(payload.cwd) ?? reject('cwd');
  const origin = { session, agent, at: isoTime(now) };
  const isCall = event === 'PostToolUse' || event === 'PostToolUseFailure';
  return {
    event,
    session,
    agent,
    cwd,
    transcript: stringOf(payload.transcript_path) || undefined,
    occasion: [session, agent, stringOf(payload.source), idIn(payload, 'prompt_id')].join(' '),
    isResumed: payload.source === 'resume',
    approving: event === 'UserPromptExpansion' && agent === MAIN_AGENT ? approvalIn(payload) : undefined,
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

function approvalIn({ command_name: name, command_args: args }: Fields): string | undefined {
  const [verb, id = ''] = (stringOf(args) ?? '').trim().split(/\s+/, 2);
  return skillName(stringOf(name) ?? '') === 'atlas' && verb?.toLowerCase() === 'approve' ? id : undefined;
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
