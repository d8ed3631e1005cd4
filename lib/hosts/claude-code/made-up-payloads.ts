// Builds hook payloads for made-up events, for the demo and `atlas doctor`. `inSession` adds the common fields.
import { join } from 'node:path';
import type { Fields } from '../../util/json.ts';
import type { HookEvent } from './hook-events.ts';

const payloadOf = (event: HookEvent, fields?: Fields): Fields => ({ hook_event_name: event, ...fields });
const call = (tool_name: string, tool_input: Fields, tool_response: Fields): Fields =>
  payloadOf('PostToolUse', { tool_name, tool_input, tool_response });
const failure = (tool_name: string, tool_input: Fields, error: string): Fields =>
  payloadOf('PostToolUseFailure', { tool_name, tool_input, error });

export const madeUp = {
  start: () => payloadOf('SessionStart', { source: 'startup' }),
  end: () => payloadOf('SessionEnd'),
  prompt: (prompt: string) => payloadOf('UserPromptSubmit', { prompt }),
  skill: (skill: string) => call('Skill', { skill }, {}),
  shell: (command: string, stdout: string) => call('Bash', { command }, { stdout, stderr: '' }),
  failedShell: (command: string, output: string) => failure('Bash', { command }, `Exit code 1\n${output}`),
  read: (file: string, content = '') => call('Read', { file_path: file }, { type: 'text', file: { content } }),
  missedRead: (file: string) => failure('Read', { file_path: file }, 'File does not exist.'),
  write: (file: string, content: string) => call('Write', { file_path: file, content }, {}),
};

export function inSession(payload: Fields, session: string, cwd: string, callId: string, transcript?: string): Fields {
  return {
    ...payload,
    session_id: session,
    cwd,
    tool_use_id: callId,
    ...(transcript && { transcript_path: transcript }),
  };
}

/** The lines that the host would add to the transcript for a payload from `inSession`. */
export function transcriptLines(payload: Fields, at: Date): string {
  const { session_id: sessionId, cwd, tool_use_id: id, tool_name: name, tool_input: input, prompt, error } = payload;
  const line = (type: string, content: unknown): string =>
    `${JSON.stringify({ type, sessionId, cwd, uuid: `${type}-${id}`, timestamp: at, message: { id, content } })}\n`;
  if (typeof prompt === 'string') return line('user', prompt);
  if (!name) return '';
  const result = { type: 'tool_result', tool_use_id: id, content: error ?? 'Done.', is_error: error !== undefined };
  return line('assistant', [{ type: 'tool_use', id, name, input }]) + line('user', [result]);
}

/** The payloads on which `atlas doctor` tries a hook that is registered for this event. */
export function probePayloads(event: string, root: string): Fields[] {
  const file = join(root, 'probe.txt');
  const byEvent: Record<HookEvent, Fields[]> = {
    PostToolUse: [madeUp.shell('grep -rn probe .', ''), madeUp.read(file)],
    PostToolUseFailure: [madeUp.failedShell('probe', 'bash: probe: command not found'), madeUp.missedRead(file)],
    SessionStart: [madeUp.start()],
    SubagentStart: [{ agent_id: 'probe' }],
    UserPromptSubmit: [{ prompt: 'Probe.' }],
    UserPromptExpansion: [{ prompt: '/probe', command_name: 'probe' }],
    SessionEnd: [madeUp.end()],
  };
  return (byEvent[event as HookEvent] ?? []).map((payload, at) =>
    inSession({ ...payload, hook_event_name: event }, 'doctor', root, `${event}-${at}`),
  );
}
