// Made-up Codex transcripts, in the older format unless a test adds the current one's records.
import { randomUUID } from 'node:crypto';

export const item = (payload) => ({ type: 'response_item', payload });
export const event = (payload) => ({ type: 'event_msg', payload });
export const typed = (message) => event({ type: 'user_message', message });

export function call(name, input, output, between = []) {
  const id = { call_id: `call_${randomUUID()}` };
  const request =
    typeof input === 'string'
      ? { type: 'custom_tool_call', input }
      : { type: 'function_call', arguments: JSON.stringify(input) };
  return [item({ ...request, name, ...id }), ...between, item({ type: `${request.type}_output`, ...id, output })];
}

export const exited = (code, text = '') => `Wall time: 0.1 seconds\nProcess exited with code ${code}\nOutput:\n${text}`;
export const exec = (cmd, code = 0, text = '', more = {}) => call('exec_command', { cmd, ...more }, exited(code, text));

export function rollout(steps, { cwd = '/project', day = 1, policy = 'workspace-write', ...meta } = {}) {
  const start = Date.UTC(2026, 0, day);
  const instructions = { text: 'You are a coding agent. '.repeat(800) };
  const lines = [
    {
      type: 'session_meta',
      payload: { id: randomUUID(), cwd, source: 'cli', base_instructions: instructions, ...meta },
    },
    { type: 'turn_context', payload: { turn_id: randomUUID(), cwd, sandbox_policy: { type: policy } } },
    ...steps.flat(),
  ];
  const stamped = lines.map((line, at) => ({ timestamp: new Date(start + 1000 * at).toISOString(), ...line }));
  return `${stamped.map((line) => JSON.stringify(line)).join('\n')}\n`;
}

export function codexSession(box, steps, { folder = '.codex/sessions/2026/01/01', ...options } = {}) {
  const path = `${box.home}/${folder}/rollout-${randomUUID()}.jsonl`;
  box.write(path, rollout(steps, { cwd: box.root, ...options }));
  return path;
}
