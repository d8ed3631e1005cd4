import { expect, test } from 'vitest';
import { bash, bashFails, writeTranscript } from '../support/calls.ts';
import { call, codexSession, exec } from '../support/codex.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { brief, NO_TRIALS } from '../support/sessions.ts';

const MISSING = 'cat: lib/auth.ts: No such file or directory';
const READ_ONLY = 'open /home/user/.cache/go-build/ab: read-only file system';
const wrongPath = () => [exec('cat lib/auth.ts', 1, MISSING), exec('cat src/auth.ts', 0, 'code')];
const coldCache = () => [exec('go vet ./...', 1, READ_ONLY), exec('GOCACHE=/tmp/go go vet ./...')];

function claudeSession(box, day, steps = [bashFails('cat lib/auth.ts', MISSING), bash('cat src/auth.ts', 'code')]) {
  const session = `claude-${day}`;
  writeTranscript(box.transcriptPath(session), steps, { session, cwd: box.root, start: Date.UTC(2026, 0, day) });
}

test('a mistake made once under each host is one pain, whose evidence names the host', async () => {
  const box = sandbox();
  claudeSession(box, 1);
  expect((await box.atlas(['scan'])).stdout).not.toMatch(/codex/i);
  codexSession(box, wrongPath(), { day: 2, folder: '.codex/archived_sessions' });
  codexSession(box, wrongPath(), { cwd: `${box.root}-other` });
  expect((await box.atlas(['scan'])).stdout).toContain(
    'Read 2 sessions (1 from Claude Code, 1 from Codex): 4 tool calls',
  );
  const { pains } = await box.json(['scan']);
  expect(pains).toMatchObject([{ sessions: 2, hosts: ['claude-code', 'codex'], hostPart: null, fixable: true }]);
  expect((await box.json(['scan', '--host', 'codex'])).sessionsByHost).toEqual({ 'claude-code': 0, codex: 1 });
  expect((await box.json(['scan', box.home])).sessionsByHost).toEqual({ 'claude-code': 1, codex: 2 });
  expect(await box.json(['scan', '--all-projects'])).toMatchObject({ projects: [{ sessions: 2 }], unreadSessions: 1 });
  expect((await box.atlas(['scan', '--host', 'other'])).stderr).toContain('claude-code, codex');

  await box.init();
  const why = await box.json(['why', pains[0].id]);
  expect(why).toMatchObject({
    recorded: true,
    hosts: pains[0].hosts,
    episodes: [{ host: 'codex' }, { host: 'claude-code' }],
  });
  expect((await box.json(['scan', '--import'])).imported).toBe(0);
});

test('CODEX_HOME is followed, a fork’s copy counts once, and what cannot be read is shown', async () => {
  const box = sandbox();
  const [steps, folder] = [wrongPath(), 'elsewhere/sessions'];
  codexSession(box, steps, { folder, id: 'first' });
  const script = call('exec', 'await tools.shell_command({command})', 'Script failed\nScript error:\nExit code: 1');
  codexSession(box, [...steps, script], { folder, day: 2, forked_from_id: 'first' });
  box.write(`${box.home}/${folder}/old.jsonl.zst`, '');
  const options = { env: { CODEX_HOME: `${box.home}/elsewhere` } };
  expect(await box.json(['scan'], options)).toMatchObject({
    sessions: 2,
    calls: 3,
    pains: [{ sessions: 1 }],
    unreadCalls: [{ tool: 'exec', count: 1 }],
  });
  expect((await box.atlas(['scan'], options)).stdout).toContain('Not read: 1 compressed transcript');
});

test('a deleted worktree is known by its name and the commit that its session began on', async () => {
  const box = sandbox(undefined, 'shop');
  const git = { commit_hash: box.git('rev-parse', 'HEAD').trim() };
  codexSession(box, [exec('ls')], { cwd: `${box.home}/.codex/worktrees/a1/shop`, git });
  codexSession(box, [exec('ls')], { cwd: `${box.home}/.codex/worktrees/b2/shop`, git: { commit_hash: 'abcdef12' } });
  expect(await box.json(['scan'])).toMatchObject({ sessions: 1, likelyFolders: [{ sessions: 1 }] });
});

test('a sandbox’s lesson stays with its host, in the backtest, the brief and fix', async () => {
  const box = sandbox();
  for (const day of [1, 2, 4]) codexSession(box, [...coldCache(), ...wrongPath()], { day });
  claudeSession(box, 3, [bash('go vet ./...')]);
  const { pains, backtest } = await box.json(['scan', '--backtest']);
  const pain = pains.find(({ kind }) => kind === 'failed-command');
  expect(pain).toMatchObject({ hostPart: 'sandbox', hosts: ['codex'], fixable: false });
  expect(backtest.briefs.map(({ text }) => [text.includes('GOCACHE'), text.includes('lib/auth.ts')]).slice(2)).toEqual([
    [false, true],
    [true, true],
  ]);
  const refused = await box.atlas(['fix', pain.id, '--yes']);
  expect(refused.stdout + refused.stderr).toContain('only under Codex');

  await box.init();
  box.write('.atlas/config.yaml', NO_TRIALS);
  const told = await brief(box);
  expect(told).toContain('lib/auth.ts');
  expect(told).not.toContain('GOCACHE');
});

test('the same failure with no sandbox is about the machine, and serves both hosts', async () => {
  const box = sandbox();
  for (const day of [1, 2]) codexSession(box, coldCache(), { day, policy: 'danger-full-access' });
  claudeSession(box, 3, [bash('ls')]);
  expect((await box.json(['scan', '--backtest'])).backtest.briefs[2].text).toContain('GOCACHE');
});

test('Claude Code’s sandbox teaches Codex nothing, and a written lesson says whose it is', async () => {
  const box = sandbox();
  for (const day of [1, 2])
    claudeSession(box, day, [bashFails('go vet ./...', READ_ONLY), bash('GOCACHE=/tmp/go go vet ./...')]);
  codexSession(box, [exec('ls')], { day: 3 });
  expect((await box.json(['scan', '--backtest'])).backtest.briefs[2].text).toBe('');
  expect((await box.atlas(['fix', '--dry-run'])).stdout).toContain('Only in Claude Code: `go vet`');
});

test.each([
  ['an argument', () => exec('npm ci --verbose', 0, '', { sandbox_permissions: 'require_escalated' })],
  ['an older argument', () => exec('npm ci --verbose', 0, '', { with_escalated_permissions: true })],
  ['a tool', () => [...call('request_permissions', {}, '{}'), ...exec('npm ci --verbose')]],
])('leaving the sandbox by %s is no repair', async (_, retry) => {
  const box = sandbox();
  for (const day of [1, 2])
    codexSession(box, [exec('npm ci', 1, 'npm error the registry refused it'), retry()], { day });
  expect((await box.json(['scan'])).pains).toMatchObject([
    { hostPart: 'sandbox', fix: null, lesson: null, bypass: { sessions: 2 } },
  ]);
});

test('a search with no match, and a look for git’s lock or upstream, are no failures', async () => {
  const box = sandbox();
  codexSession(box, [
    exec('rg login src', 1),
    exec('ls .git/index.lock', 1, 'ls: .git/index.lock: No such file or directory'),
    exec('git rev-parse @{u}', 128, "fatal: no upstream configured for branch 'a'"),
  ]);
  expect((await box.json(['scan'])).failures.failed).toBe(0);
});

test('map suggest sees what Codex reads first', async () => {
  const box = await sandbox({ 'src/auth/login.ts': 'a', 'src/auth/token.ts': 'b' }).init();
  const reads = () => ['login', 'token'].map((name) => exec(`sed -n 1,80p src/auth/${name}.ts`, 0, 'code'));
  for (const day of [1, 2, 3]) codexSession(box, reads(), { day });
  expect((await box.atlas(['map', 'suggest'])).stdout).toContain('src/auth');
});
