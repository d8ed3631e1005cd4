import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  bash,
  bashFails,
  failing,
  miss,
  read,
  readMissing,
  together,
  transcriptLines,
  writeTranscript,
} from '../support/calls.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { PACKAGE } from '../support/sandbox.ts';

const stumble = (root) => [readMissing(`${root}/src/routes.ts`), read(`${root}/server/routes.ts`)];
const misses = () => ['rg', 'rg -i', 'rg -l'].map((search) => miss(`${search} refreshToken`));
const day = (number) => Date.UTC(2026, 0, number);

function exported(box, sessions) {
  for (const [at, [cwd, steps]] of sessions.entries())
    writeTranscript(join(box.base, `logs/s${at}.jsonl`), steps, { session: `s${at}`, cwd, start: day(at + 1) });
  return join(box.base, 'logs');
}

test('it prints the recurring pain with its cost and fix, and writes nothing', async () => {
  const box = sandbox();
  const logs = exported(box, [
    ['/gone/app', [stumble('/gone/app'), misses()]],
    ['/gone/app/src', stumble('/gone/app')],
    ['/gone/app/.worktrees/user/fix', stumble('/gone/app/.worktrees/user/fix')],
    ['C:\\work\\app', [readMissing('C:\\work\\app\\src\\routes.ts')]],
  ]);
  const before = box.snapshot();
  expect((await box.atlas(['scan', logs])).stdout).toMatch(
    /1\. Looked for `src\/routes\.ts`, which was not there\n {3}Error: `File does not exist\.`\n {3}Worked: `server\/routes\.ts`\n {3}Lesson: .*; use `server\/routes\.ts`\.\n {3}4 sessions, 4 calls wasted[\s\S]*1 seen in one session/,
  );
  expect(await box.json(['scan', logs])).toMatchObject({
    sessions: 4,
    calls: 10,
    searches: 3,
    pains: [
      {
        id: expect.stringMatching(/^[0-9a-f]{10}$/),
        kind: 'dead-path',
        key: 'src/routes.ts',
        sessions: 4,
        count: 4,
        fix: 'server/routes.ts',
        level: 3,
      },
      { kind: 'empty-search', sessions: 1, count: 1, fix: null },
    ],
  });
  expect(box.snapshot()).toEqual(before);
});

test("with no paths it finds this repository's sessions, worktrees and subfolders included, and no others", async () => {
  const box = sandbox();
  const worktree = join(box.base, 'tree');
  box.git('worktree', 'add', '-q', worktree);
  mkdirSync(`${box.root}-sibling`);
  const starts = [
    [box.root, box.root],
    [box.path('src'), box.root],
    [worktree, worktree],
    [box.path('.claude/worktrees/gone'), box.path('.claude/worktrees/gone')],
    [`${box.root}-sibling`, box.root],
  ];
  for (const [at, [cwd, root]] of starts.entries())
    writeTranscript(box.transcriptPath(`s${at}`, cwd), stumble(root), { session: `s${at}`, cwd });
  for (const cwd of [box.root, worktree])
    expect(await box.json(['scan'], { cwd })).toMatchObject({
      sessions: 4,
      pains: [{ key: 'src/routes.ts', sessions: 4 }],
    });
});

test('calls copied into a later session count once', async () => {
  const box = sandbox();
  const shared = stumble('/app');
  const logs = exported(box, [
    ['/app', shared],
    ['/app', [shared, bash('ls')]],
  ]);
  expect(await box.json(['scan', logs])).toMatchObject({ sessions: 2, calls: 3, pains: [{ sessions: 1, count: 1 }] });
});

test('subagents are read from their own files and from progress lines, each with its own window', async () => {
  const box = sandbox();
  const main = writeTranscript(join(box.base, 'logs/s.jsonl'), misses().slice(0, 2), { session: 's' });
  writeTranscript(join(box.base, 'logs/s/subagents/agent-a.jsonl'), misses(), { session: 's', agent: 'a' });
  for (const message of transcriptLines(misses(), { session: 's', agent: 'b' })) {
    appendFileSync(
      main,
      `${JSON.stringify({ type: 'progress', sessionId: 's', data: { type: 'agent_progress', agentId: 'b', message } })}\n`,
    );
  }
  expect(await box.json(['scan', main])).toMatchObject({ sessions: 1, searches: 8, pains: [{ count: 2, wasted: 6 }] });
});

test("the host's recorded transcripts are read", async () => {
  const report = await sandbox().json(['scan', join(PACKAGE, 'test/fixtures/transcripts')]);
  expect(report).toMatchObject({
    sessions: 2,
    skippedLines: 0,
    pains: [{ kind: 'dead-path', key: 'nope', count: 2 }, { kind: 'correction' }],
  });
});

test('a transcript as other tools save it gives the same result, and damaged lines are counted', async () => {
  const box = sandbox();
  const file = writeTranscript(join(box.base, 'a.jsonl'), [
    stumble('/project'),
    bashFails('tree', 'bash: tree: command not found', 127),
  ]);
  const clean = await box.json(['scan', file]);
  const lines = readFileSync(file, 'utf8').trim().split('\n');
  const spaced = lines.map((line) => JSON.stringify(JSON.parse(line), null, 1).replace(/\n */g, ' '));
  box.write(file, `\ufeff${spaced.join('\r\n\r\n')}`);
  expect(await box.json(['scan', file])).toEqual(clean);
  box.write(file, `${lines[0].slice(0, 120)}\n${lines.join('\n')}\n`);
  expect(await box.json(['scan', file])).toEqual({ ...clean, skippedLines: 1 });
});

test('it opens with the size of the matter, and gives each pain its failed calls and its lesson', async () => {
  const box = sandbox();
  const failed = ['a', 'b'].map((session) => {
    const steps = [
      ...together(
        bashFails('gh pr diff --stat', 'unknown flag: --stat'),
        failing('Bash', { command: 'ls' }, '<tool_use_error>Sibling tool call errored</tool_use_error>'),
        bash('pwd', '/project'),
        bash('date', 'today'),
      ),
      bash('gh pr diff --name-only', 'a.go'),
      bashFails(`make ${session}`, `error: ${session} is not ready`),
    ];
    const usage = { input_tokens: 100, cache_read_input_tokens: 3800, output_tokens: 100 };
    const lines = transcriptLines(steps, { session }).map((line) => ({ ...line, message: { ...line.message, usage } }));
    box.write(`../logs/${session}.jsonl`, lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
    return steps[0].id;
  });
  const { failures, pains } = await box.json(['scan', box.path('../logs')]);
  // Each failure and its cancelled call are half of a turn of 4 seconds and 4,000 tokens.
  const cost = { calls: 4, seconds: 4, tokens: 4000, cachedTokens: 3800 };
  expect(failures).toEqual({ failed: 4, recurring: 2, withLesson: 2, cost });
  expect(pains[0]).toMatchObject({ callIds: failed, lesson: '`gh pr diff` has no flag `--stat`; use `--name-only`.' });
  const { stdout } = await box.atlas(['scan', box.path('../logs')]);
  expect(stdout).toContain('Those 2 cost 4 calls, 4 seconds and 4K tokens (95% read from the cache).');
  expect(stdout).not.toMatch(/\bL\d\b/);
});

test('--import needs init, fills the ledger and is safe to repeat', async () => {
  const box = sandbox();
  const logs = exported(box, [
    ['/app', stumble('/app')],
    ['/app', stumble('/app')],
  ]);
  expect(await box.atlas(['scan', logs, '--import'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('atlas init'),
  });
  box.write('server/routes.ts', '');
  const { imported, pains } = await (await box.init()).json(['scan', logs, '--import']);
  const ledger = box.read('.git/spiral-atlas/pain_ledger.jsonl');
  expect([imported, (await box.json(['status'])).pains]).toEqual([2, pains.map(({ callIds: _, ...pain }) => pain)]);
  expect([
    (await box.json(['scan', logs, '--import'])).imported,
    box.read('.git/spiral-atlas/pain_ledger.jsonl'),
  ]).toEqual([0, ledger]);
});

test('with nothing to scan it says so, and shows the sample only as a sample', async () => {
  const box = sandbox();
  expect(await box.atlas(['scan'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('No Claude Code sessions found'),
  });
  expect(await box.json(['scan'])).toMatchObject({ sessions: 0, pains: [], sample: false });
  expect((await box.atlas(['scan', '--sample-if-empty'])).stdout).toMatch(
    /sample of made-up sessions[\s\S]*`src\/routes`/,
  );
  expect(await box.atlas(['scan', 'nowhere'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('nowhere does not exist'),
  });
});
