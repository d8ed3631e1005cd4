import { type Fields, fieldsOf, stringOf } from '../../util/json.ts';
import { type Activity, type ActivityOrigin, MAIN_AGENT } from '../activity.ts';
import { idIn, reject } from '../hook-payload.ts';
import type { HookInput } from '../host.ts';
import { hookRowFor, LISTS_SKILLS } from './hook-events.ts';
import { skipsInstructions } from './instructions.ts';
import { promptId, typedSkillId, typedText } from './prompts.ts';
import { requestOf, skillName } from './tool-input.ts';
import { resultOfError, resultOfResponse } from './tool-result.ts';

/** Whether a subagent is known to have the Skill tool. One that the user defined may lack it. */
const hasSkillTool = (type: unknown): boolean => type === 'general-purpose' || type === 'Explore' || type === 'Plan';

/** Turns a hook's payload into our own shapes, checking each field that it uses. */
export function parseHookInput(value: unknown, now: Date, argument?: string): HookInput {
  const payload = fieldsOf(value) ?? {};
  const { event, job, carries, isAsync = false } = hookRowFor(payload, argument) ?? reject('hook_event_name');
  const session = idIn(payload, 'session_id') ?? reject('session_id');
  const agent = idIn(payload, 'agent_id') ?? MAIN_AGENT;
  const cwd = stringOf(payload.cwd) ?? reject('cwd');
  const origin = { session, agent, at: now.toISOString() };
  const isCall = carries === 'result' || carries === 'error';
  const isTyped = carries === 'typed-skill' && agent === MAIN_AGENT;
  return {
    event,
    job,
    isAsync,
    listsSkills:
      (argument === LISTS_SKILLS && (job === 'session-start' || hasSkillTool(payload.agent_type))) || undefined,
    session,
    agent,
    cwd,
    transcript: stringOf(payload.transcript_path) || undefined,
    occasion: [session, agent, stringOf(payload.source), idIn(payload, 'prompt_id')].join(' '),
    continues: payload.source === 'resume' ? 'resumed' : payload.source === 'compact' ? 'compacted' : undefined,
    approving: isTyped ? wordsAfter('approve', payload)?.split(/\s/, 1)[0] : undefined,
    remembering: isTyped ? wordsAfter('remember', payload) : undefined,
    skipsInstructions: job === 'subagent-start' && skipsInstructions(stringOf(payload.agent_type)),
    activity: isCall
      ? callIn(payload, origin, cwd, carries === 'result')
      : carries && typedIn(payload, origin, carries),
  };
}

function callIn(payload: Fields, origin: ActivityOrigin, cwd: string, succeeded: boolean): Activity {
  const id = idIn(payload, 'tool_use_id') ?? reject('tool_use_id');
  const tool = idIn(payload, 'tool_name') ?? reject('tool_name');
  const request = requestOf(tool, fieldsOf(payload.tool_input) ?? reject('tool_input'));
  const { action } = request;
  const result = succeeded
    ? resultOfResponse(action, payload.tool_response)
    : resultOfError(action, stringOf(payload.error) ?? reject('error'), payload.is_interrupt === true);
  return { type: 'call', id, ...origin, ...request, result, cwd, cwdIsAfter: succeeded };
}

/** What follows a typed `/atlas <verb>`. Undefined for any other slash command. */
function wordsAfter(verb: string, { command_name: name, command_args: args }: Fields): string | undefined {
  const [, typed = '', rest] = /^(\w*):?\s*(.*)/s.exec((stringOf(args) ?? '').trim()) ?? [];
  return skillName(stringOf(name) ?? '') === 'atlas' && typed.toLowerCase() === verb ? rest : undefined;
}

function typedIn(payload: Fields, origin: ActivityOrigin, carries: 'prompt' | 'typed-skill'): Activity | undefined {
  const prompt = stringOf(payload.prompt) ?? reject('prompt');
  // A prompt with no id gets one from its text and the minute, so that two installs' hooks agree on it.
  const id = promptId(idIn(payload, 'prompt_id'), origin.session + origin.at.slice(0, 16), prompt);
  if (carries === 'typed-skill') {
    const name = skillName(stringOf(payload.command_name) ?? reject('command_name'));
    return { type: 'skill', id: typedSkillId(id), ...origin, name };
  }
  const text = typedText(prompt);
  return text === undefined ? undefined : { type: 'prompt', id, ...origin, text };
}
