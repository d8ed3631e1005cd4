import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { readCall, readTranscript } from '../../lib/hosts/codex/transcript.ts';
import { sessionsAt } from '../../lib/hosts/histories.ts';
import { call, event, exec, exited, item, rollout, typed } from '../support/codex.ts';
import { PACKAGE } from '../support/sandbox.ts';

const FIXTURES = join(PACKAGE, 'test/fixtures/codex');
const folder = mkdtempSync(join(tmpdir(), 'atlas-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

function read(file) {
  const found = [];
  readTranscript(file, 's', 'main', { activity: (one) => found.push(one), damaged: () => found.push('damaged') });
  return found;
}
function saved(text) {
  writeFileSync(join(folder, 'one.jsonl'), text);
  return join(folder, 'one.jsonl');
}
const activityOf = (steps, options) => read(saved(rollout(steps, options)));
const outline = ({ text, tool, action, result }) =>
  text ?? [action.command ?? tool, result.stoppedBy ?? result.failure ?? result.exitCode ?? result.status].join(': ');

test.each([
  [
    'session.jsonl',
    [
      'List the files',
      'cat a.txt: ok',
      'ls missing: 2',
      'grep -rn zzz src: 1',
      'echo DENYME: hook',
      'echo REWRITEME: ok',
      'echo MK_rewritten: ok',
      'cat b.go: ok',
    ],
  ],
  [
    'session-code-mode.jsonl',
    [
      'List the files',
      'cat a.txt: ok',
      'ls missing: 2',
      'echo DENYME: hook',
      'apply_patch: slip',
      'apply_patch: ok',
      'sleep 2; echo late; exit 3: 3',
    ],
  ],
  [
    'threads/main.jsonl',
    [
      'Start here',
      'touch b.txt: 1',
      'spawn_agent: ok',
      'touch b.txt: cancelled',
      'ls: slip',
      'mcp__docs__search_docs: ok',
      'mcp__docs__get_page: failed',
      'nosuch: unknown-tool',
      'sleep 2: ok',
      'sleep 1; echo late; exit 3: 3',
      'Go on',
      'cat resumed.txt: 1',
    ],
  ],
])('the recording %s is read, also with CRLF and a BOM', (name, expected) => {
  expect(read(join(FIXTURES, name)).map(outline)).toEqual(expected);
  const text = readFileSync(join(FIXTURES, name), 'utf8');
  expect(read(saved(`\ufeff\r\n${text.replaceAll('\n', '\r\n\r\n')}`)).map(outline)).toEqual(expected);
});

test('a named session brings its subagent, and a fork is a session of its own', () => {
  const agents = (path) => sessionsAt([join(FIXTURES, path)]).map(({ files }) => files.length);
  expect([agents('threads/main.jsonl'), agents('threads')]).toEqual([[2], [2, 1]]);
});

test('one call is found by the ids that a hook has, with its exit code, folder and tokens', () => {
  const file = join(FIXTURES, 'session.jsonl');
  const find = (callId) => readCall(file, { session: 's', agent: 'main', turn: read(file)[0].id, callId });
  expect(find('call_2')).toMatchObject({ host: 'codex', result: { exitCode: 2 }, tokens: { all: 110 } });
  expect([find('call_7').cwd, find('call_9')]).toEqual(['/home/user/project/src', undefined]);
});

test('a call is found near the end of a long file, and at its start', () => {
  const [early, late] = [exec('make', 2), exec('make check', 3)];
  const file = saved(rollout([early, exec('cat big', 0, 'x'.repeat(300_000)), late]));
  const codeOf = ([{ payload }]) =>
    readCall(file, { session: 's', agent: 'main', turn: '', callId: payload.call_id }).result.exitCode;
  expect([codeOf(early), codeOf(late)]).toEqual([2, 3]);
});

const running = 'Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\nfirst\n';
const script = (source, output) => call('exec', source, `Script completed\nWall time 1 seconds\nOutput:\n${output}`);
const MAKE = 'text(await tools.exec_command({cmd: "make"}))';

test.each([
  [
    'shell_command',
    call('shell_command', { command: 'make' }, 'Exit code: 2\nWall time: 1 seconds\nOutput:\nno'),
    'make: 2',
  ],
  [
    'an argv',
    call('shell', { command: ['bash', '-lc', 'make'] }, '{"output":"no","metadata":{"exit_code":2}}'),
    'make: 2',
  ],
  ['output that quotes the host', exec('cat log', 0, exited(1)), 'cat log: ok'],
  [
    'a poll',
    [...call('exec_command', { cmd: 'make' }, running), ...call('write_stdin', { session_id: 7 }, exited(2))],
    'make: 2',
  ],
  [
    'an interrupt',
    [
      ...call('exec_command', { cmd: 'make' }, running),
      ...call('write_stdin', { session_id: 7, chars: '\u0003' }, exited(1)),
    ],
    'make: cancelled',
  ],
  ['a command that never ends', call('exec_command', { cmd: 'make' }, running), 'make: unfinished'],
  ['a timeout', exec('make', 124, 'command timed out after 10000 milliseconds'), 'make: timeout'],
  ['a refusal', call('shell_command', { command: 'make' }, 'exec command rejected by user'), 'make: cancelled'],
  [
    'a policy',
    call(
      'exec_command',
      { cmd: 'rm -f a' },
      'exec_command failed for `rm -f a`: CreateProcess { message: "Rejected(\\"blocked by policy\\")" }',
    ),
    'rm -f a: host',
  ],
  ['an unknown result', call('exec_command', { cmd: 'make' }, 'status=2'), 'make: unknown'],
  [
    'a script of a version with no records',
    script(MAKE, '{"chunk_id":"a","exit_code":2,"output":""}'),
    'exec: unknown',
  ],
  [
    'a patch to a missing file',
    call(
      'apply_patch',
      '*** Begin Patch\n*** Update File: a.ts\n',
      'apply_patch verification failed: Failed to read file to update /project/a.ts: No such file or directory',
    ),
    'apply_patch: missing-path',
  ],
])('%s is one call', (_, steps, expected) => {
  expect(activityOf([steps]).map(outline)).toEqual([expected]);
});

test('a current script’s command with no record is read from what was printed, or else is unknown', () => {
  const steps = [script(MAKE, '{"chunk_id":"a","exit_code":2,"output":"no"}'), script(MAKE, 'no')];
  expect(activityOf(steps, { history_mode: 'paginated' }).map(outline)).toEqual(['make: 2', 'exec: unknown']);
});

test('a patch names each file, and says which are new', () => {
  const patch = '*** Begin Patch\n*** Update File: a.ts\n@@\n-old\n+new\n*** Add File: b.ts\n+b\n*** End Patch';
  expect(activityOf([call('apply_patch', patch, 'Success. Updated the following files:')])).toMatchObject([
    {
      action: { path: 'a.ts', before: 'old', after: 'new', others: [{ path: 'b.ts', before: '' }] },
      result: { status: 'ok' },
    },
  ]);
});

test('on Windows the shell is PowerShell, unless the call names another', () => {
  const record = {
    type: 'CommandExecution',
    id: 'a',
    command: ['C:\\x\\pwsh.exe', '-NoProfile', '-Command', 'dir'],
    cwd: 'file:///C:/my%20app',
    exit_code: 0,
  };
  const steps = [
    exec('dir', 0, '', { workdir: 'src\\a' }),
    exec('ls', 0, '', { shell: 'bash' }),
    exec('dir', 0, '', { shell: 'cmd.exe' }),
    event({ type: 'item_completed', item: record }),
  ];
  expect(
    activityOf(steps, { cwd: '\\\\?\\c:\\app' }).map(({ cwd, action }) => [cwd, action.dialect ?? action.type]),
  ).toEqual([
    ['C:/app/src/a', 'powershell'],
    ['C:/app', 'shell'],
    ['C:/app', 'other'],
    ['C:/my app', 'powershell'],
  ]);
});

test('only typed words are prompts, and a damaged line is counted', () => {
  const steps = [
    item({ type: 'message', role: 'user', content: [{ text: '# AGENTS.md instructions\nNever use npm.' }] }),
    typed('<environment_context>x</environment_context>'),
    typed('# Context from my IDE setup:\n\n## Open tabs:\n- a\n\n## My request for Codex:\nUse pnpm.'),
  ];
  expect(read(saved(`${rollout(steps)}{"broken\n`))).toMatchObject([{ text: 'Use pnpm.' }, 'damaged']);
});
