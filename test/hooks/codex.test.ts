import { randomUUID } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { codex } from '../../lib/hosts/codex/codex.ts';
import { startedHook } from '../../lib/hosts/started-hook.ts';
import { runHook } from '../../lib/session/run-hook.ts';
import { codexSession, exec, rollout } from '../support/codex.ts';
import { inProcess } from '../support/in-process.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { PACKAGE } from '../support/sandbox.ts';
import { brief, inSessions, NO_TRIALS, wrongTurn } from '../support/sessions.ts';

const RECORDED = `${PACKAGE}test/fixtures/codex`;
const recordedPayloads = () =>
  readFileSync(`${RECORDED}/payloads-code-mode.jsonl`, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).payload);
const missing = (path = 'lib/auth.ts') => exec(`cat ${path}`, 1, `cat: ${path}: No such file or directory`);

async function project(files = {}) {
  const box = await sandbox({ 'src/auth.ts': '', ...files }).init();
  box.write('.atlas/config.yaml', NO_TRIALS);
  return box;
}

async function hook(box, hook_event_name, fields = {}, argument = undefined) {
  const payload = { hook_event_name, session_id: randomUUID(), cwd: box.root, transcript_path: null, ...fields };
  const options = { argument, now: new Date(), send: (output) => process.stdout.write(output) };
  return (await inProcess(() => runHook(codex, { fields: payload }, options), { cwd: box.root, env: box.env })).stdout;
}

function afterCall(box, [{ payload }], session) {
  const call = { tool_name: 'Bash', tool_use_id: payload.call_id, turn_id: 'turn', tool_response: 'No such file' };
  return hook(box, 'PostToolUse', { ...call, ...session });
}

const pains = async (box) => (await box.json(['status', '--all'])).pains;

test('recorded payloads get the ids and results that the transcript has', async () => {
  const transcript_path = `${RECORDED}/session-code-mode.jsonl`;
  const payloads = recordedPayloads().filter(({ hook_event_name: name }) => /PostToolUse|Prompt/.test(name));
  const inputs = payloads.map((payload) => codex.parseHookInput({ ...payload, transcript_path }, new Date()));
  const live = await Promise.all(inputs.map((input) => input.activity ?? input.readActivity()));
  expect(live.map(({ result }) => result?.exitCode ?? result?.status)).toEqual([undefined, 'ok', 2, 'ok', 3]);
  const ids = [];
  codex.readTranscript(transcript_path, 's', 'main', { activity: ({ id }) => ids.push(id), damaged() {} });
  expect(ids).toEqual(expect.arrayContaining(live.map(({ id }) => id)));
});

test('the command line tells the host, and a hook that Codex copied from another host stays silent', () => {
  const [start] = recordedPayloads();
  expect(startedHook(start, ['--host=codex', 'catch-up'])).toEqual({
    host: 'codex',
    argument: 'catch-up',
    name: 'codex-SessionStart-catch-up',
  });
  expect(startedHook(start, [])).toBeUndefined();
  expect(startedHook(start, ['--host=later'])).toBeUndefined();
  expect(startedHook({ ...start, transcript_path: '/a/rollout-b/c.jsonl' }, [])).toEqual({
    name: 'SessionStart-session-start',
  });
});

test('a result that is not in the file yet is not guessed, and either host’s catch-up counts it once', async () => {
  const box = await project();
  const [early, late] = [missing('lib/early.ts'), missing('lib/late.ts')];
  const session = { session_id: 'one', transcript_path: codexSession(box, [early, late[0]], { id: 'one' }) };
  for (const call of [early, early, late]) await afterCall(box, call, session);
  expect(await pains(box)).toMatchObject([{ count: 1, hosts: ['codex'] }]);

  box.write(session.transcript_path, rollout([early, late], { cwd: box.root, id: 'one' }));
  await box.runHook(box.payload('SessionStart'), { args: ['catch-up'] });
  expect(await pains(box)).toMatchObject([{ count: 1 }, { count: 1 }]);
  await hook(box, 'SessionEnd', session);
  expect((await box.json(['scan', '--import'])).imported).toBe(0);
  expect(await pains(box)).toMatchObject([{ count: 1 }, { count: 1 }]);
  expect(box.read('.git/spiral-atlas/errors.jsonl')).toBe('');
});

test('neither the agent nor the user is sent to a skill or a command that Codex lacks', async () => {
  const box = await project();
  const calls = ['', ' -i', ' -w', ' -F'].map((flag) => exec(`rg${flag} refreshToken src`, 1));
  const session = { session_id: 'one', transcript_path: codexSession(box, calls, { id: 'one' }) };
  let said = '';
  for (const call of calls) said += await afterCall(box, call, session);
  expect(said).toContain('(pain ');
  said += await hook(box, 'SessionStart');
  expect(said).not.toMatch(/\/atlas|spiral-bootstrap|`spiral-atlas/);
});

test('a fixed pain leaves Codex’s brief only while Codex loads the file', async () => {
  const box = await project({ 'CLAUDE.md': '# Shop\n' });
  await inSessions(box, 2, () => wrongTurn(box));
  await box.atlas(['fix', '--yes']);
  expect(await brief(box)).not.toContain('lib/auth.ts');
  expect(await hook(box, 'SessionStart')).toContain('lib/auth.ts');

  await box.atlas(['fix', '--undo']);
  box.folder('.codex');
  await box.atlas(['fix', '--yes']);
  expect(await hook(box, 'SessionStart')).not.toContain('lib/auth.ts');
  box.write('AGENTS.override.md', '# Mine\n');
  expect(await hook(box, 'SubagentStart', { agent_id: 'helper' })).toContain('lib/auth.ts');
  rmSync(box.path('AGENTS.override.md'));
  box.write('AGENTS.md', 'Words.\n'.repeat(5000) + box.read('AGENTS.md'));
  expect(await hook(box, 'SessionStart')).toContain('lib/auth.ts');
});
