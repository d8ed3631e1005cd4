// Made-up tool calls, which can be written as hook payloads or as transcript lines in the host's shapes.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

let counter = 0;
const nextId = () => `toolu_${process.pid}_${++counter}`;

export const tool = (name, input, response, text = '') => ({ id: nextId(), name, input, response, text });
export const failing = (name, input, error) => ({ id: nextId(), name, input, error });

export const bash = (command, stdout = '', extra = {}) =>
  tool(
    'Bash',
    { command },
    { stdout, stderr: '', interrupted: false, ...extra },
    stdout || '(Bash completed with no output)',
  );
export const bashFails = (command, output = '', code = 1) =>
  failing('Bash', { command }, `Exit code ${code}${output && `\n${output}`}`);
export const miss = (command) => bash(command, '', { exitMeaning: 'no_match' });
export const read = (path, content = '') =>
  tool('Read', { file_path: path }, { type: 'text', file: { content } }, content);
export const readMissing = (path) => failing('Read', { file_path: path }, 'File does not exist.');
export const edit = (path, before = 'a', after = 'b') =>
  tool('Edit', { file_path: path, old_string: before, new_string: after }, {});
export const write = (path) => tool('Write', { file_path: path, content: '' }, {});
export const prompt = (text) => ({ id: nextId(), prompt: text });

/** Calls that the model made in one turn. */
export const together = (...calls) => calls.map((call) => ({ ...call, batch: calls[0].id }));

export function payloadOf(step, fields = {}) {
  const base = { session_id: 'session-1', cwd: '/project', ...fields, ...(step.cwd && { cwd: step.cwd }) };
  if (step.prompt !== undefined)
    return { ...base, hook_event_name: 'UserPromptSubmit', prompt_id: step.id, prompt: step.prompt };
  const call = { ...base, tool_use_id: step.id, tool_name: step.name, tool_input: step.input };
  return step.error === undefined
    ? { ...call, hook_event_name: 'PostToolUse', tool_response: step.response }
    : { ...call, hook_event_name: 'PostToolUseFailure', error: step.error, is_interrupt: false };
}

export function transcriptLines(
  steps,
  { session = 'session-1', cwd = '/project', start = Date.UTC(2026, 0, 1), agent = undefined } = {},
) {
  return steps.flat().flatMap((step, index) => {
    const timestamp = new Date(start + index * 1000).toISOString();
    const line = (type, message, more = {}) => ({
      agentId: agent,
      type,
      message,
      timestamp,
      cwd: step.cwd ?? cwd,
      sessionId: session,
      ...more,
    });
    if (step.prompt !== undefined) return [line('user', { role: 'user', content: step.prompt }, { promptId: step.id })];
    const use = { type: 'tool_use', id: step.id, name: step.name, input: step.input };
    const result = {
      tool_use_id: step.id,
      type: 'tool_result',
      content: step.error ?? step.text,
      is_error: step.error !== undefined,
    };
    return [
      line('assistant', { id: `msg_${step.batch ?? step.id}`, role: 'assistant', content: [use] }),
      line(
        'user',
        { role: 'user', content: [result] },
        agent ? {} : { toolUseResult: step.response ?? `Error: ${step.error}` },
      ),
    ];
  });
}

export function writeTranscript(file, steps, options = {}) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(
    file,
    transcriptLines(steps, options)
      .map((line) => `${JSON.stringify(line)}\n`)
      .join(''),
  );
  return file;
}
