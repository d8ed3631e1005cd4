// What the host would send for things that never happened, less the fields that every payload has.
import type { Fields } from '../../util/json.ts';

const call = (tool: string, input: Fields, response: Fields): Fields => ({
  hook_event_name: 'PostToolUse',
  tool_name: tool,
  tool_input: input,
  tool_response: response,
});
const failure = (tool: string, input: Fields, error: string): Fields => ({
  hook_event_name: 'PostToolUseFailure',
  tool_name: tool,
  tool_input: input,
  error,
});

export const madeUp = {
  start: (): Fields => ({ hook_event_name: 'SessionStart', source: 'startup' }),
  end: (): Fields => ({ hook_event_name: 'SessionEnd' }),
  shell: (command: string, stdout: string) => call('Bash', { command }, { stdout, stderr: '' }),
  failedShell: (command: string, output: string) => failure('Bash', { command }, `Exit code 1\n${output}`),
  read: (file: string) => call('Read', { file_path: file }, { type: 'text', file: { content: '' } }),
  missedRead: (file: string) => failure('Read', { file_path: file }, 'File does not exist.'),
  write: (file: string, content: string) => call('Write', { file_path: file, content }, {}),
};

export function inSession(payload: Fields, session: string, cwd: string, callId: string): Fields {
  return { ...payload, session_id: session, cwd, tool_use_id: callId };
}
