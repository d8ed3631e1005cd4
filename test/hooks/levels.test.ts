import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Claims } from '../../lib/storage/claims.ts';
import { bash, bashFails, miss, prompt, read, readMissing, together, writeTranscript } from '../support/calls.ts';
import { until } from '../support/claude.ts';
import { sandbox } from '../support/in-sandbox.ts';

const misses = (term = 'refreshToken') => ['grep -rn', 'grep -rni', 'rg'].map((search) => miss(`${search} ${term} .`));
const lint = (...rules) => bashFails('make lint', rules.map((rule) => `a.go:1:1: bad (${rule})`).join('\n'));
const headings = (box) => box.plan().match(/^## Evolution Ticket #\d+/gm) ?? [];
const pains = async (box) => (await box.json(['status'])).pains.map(({ kind, key, count }) => [kind, key, count]);

async function inSessions(box, count, steps, from = 0) {
  for (let at = from; at < from + count; at++) await box.deliver(steps(), { session: `s${at}` });
}

describe('L1', () => {
  test('a search is a line of history, an episode goes to the ledger, and the model hears nothing', async () => {
    const box = await sandbox().init();
    const steps = [misses().slice(0, 2), bash('grep -rli refresh .', 'src/auth.ts'), read(box.path('src/auth.ts'))];
    expect(await box.deliver(steps)).toEqual([]);
    expect(box.history()).toMatchObject([
      {
        v: 1,
        query: 'refreshToken',
        tool: 'Bash',
        retries: 0,
        outcome: 'empty',
        timestamp: expect.stringMatching(/^20.*Z$/),
      },
      { retries: 1 },
      { query: 'refresh', retries: 2, outcome: 'hit' },
    ]);
    expect(box.records('.git/spiral-atlas/pain_ledger.jsonl')).toMatchObject([
      { v: 1, kind: 'hard-find', fix: { text: 'src/auth.ts' }, commit: box.git('rev-parse', 'HEAD').trim() },
    ]);
  });

  test('the history rotates', async () => {
    const box = await sandbox().init();
    box.write('.atlas/config.yaml', 'history:\n  rotateKb: 16\n');
    box.write('.claude/.search_history', '{}\n'.repeat(6000));
    await box.deliver(misses().slice(0, 2));
    expect([box.records('.claude/.search_history.1').length, box.history().length]).toEqual([6001, 1]);
    expect(box.git('status', '--porcelain', '-uall', '.claude', ':!.claude/skills')).toBe('');
  });
});

describe('L2', () => {
  test('a pain gets one notice a session, with its evidence and the way to heal it', async () => {
    const box = await sandbox().init();
    const notices = await box.told([misses(), miss('rg -w refreshToken'), prompt('try again'), misses()]);
    expect(notices).toEqual([
      expect.stringMatching(
        /`refreshToken`.*3 calls.*`rg refreshToken \.`.*spiral-bootstrap.*now if it blocks the task, otherwise once/,
      ),
    ]);
    expect(notices[0].length).toBeLessThan(400);
    expect(await box.told(misses(), { session: 'another' })).toHaveLength(1);
  });

  test("agents have separate windows, and a subagent's pain is not told to the main agent", async () => {
    const box = await sandbox().init();
    for (const [at, step] of misses().entries()) await box.deliver([step], { agent_id: `agent-${at}` });
    expect(await pains(box)).toEqual([]);
    expect(await box.told(misses(), { agent_id: 'helper' })).toEqual([]);
    expect(await pains(box)).toEqual([['empty-search', 'refreshToken', 1]]);
  });

  test('calls that the transcript shows to be one batch get none', async () => {
    const box = await sandbox().init();
    const batch = together(...misses());
    writeTranscript(box.transcriptPath('session-1'), batch, { cwd: box.root });
    expect(await box.told(batch)).toEqual([]);
  });

  test('nor does a batch that reaches the transcript after its hooks have started', async () => {
    const box = await sandbox().init();
    const batch = together(...misses());
    const write = (steps) => writeTranscript(box.transcriptPath('session-1'), steps, { cwd: box.root });
    write([]);
    await box.deliver(batch.flat().slice(0, -1));
    const told = box.told(batch.flat().slice(-1));
    await until(() => box.read('.claude/.search_history').trim().split('\n').length === batch.flat().length);
    write(batch);
    expect(await told).toEqual([]);
    expect(await pains(box)).toEqual([]);
  });

  test('a transcript that never shows the calls holds no notice back', async () => {
    const box = await sandbox().init();
    writeTranscript(box.transcriptPath('session-1'), [], { cwd: box.root });
    expect(await box.told(misses())).toHaveLength(1);
  });

  test('a dismissed pain gets none, and thresholds come from the settings', async () => {
    const box = await sandbox().init();
    box.write('.atlas/config.yaml', 'detect:\n  emptySearches: 2\n');
    const [notice] = await box.told(misses().slice(0, 2));
    expect((await box.atlas(['dismiss', /pain (\w+)/.exec(notice)[1]])).status).toBe(0);
    expect(await box.told(misses(), { session: 'another' })).toEqual([]);
  });
});

describe('L3', () => {
  test('three episodes in two sessions file one ticket, whose count stays current among what people typed', async () => {
    const box = await sandbox().init();
    const dead = () => [readMissing(box.path('src/gone.ts')), prompt('go on')];
    await box.deliver([dead(), dead(), dead()], { session: 's0' });
    expect(box.plan()).toBe('');
    expect(await box.told(dead(), { session: 's1' })).toEqual([]);
    expect(box.plan()).toMatch(
      /## Evolution Ticket #1\n\n- \*\*Pain point\*\*: .*`src\/gone.ts`.*\n- \*\*Pain level\*\*: L3\n- \*\*Cumulative count\*\*: 4 episodes in 2 sessions\n- \*\*Expected artifact\*\*: Index update\n- \*\*Constraints\*\*: .+\n- \*\*Collaborators\*\*: skill-creator, tdd-workflow, skill-judge\n- \*\*Status\*\*: PENDING\n/,
    );

    const typed = `\ufeffMy notes\n\n${box.plan()}\nCall Tuesday.`
      .replace('2 sessions', '2 sessions (mostly mine)')
      .replace('- **Cumulative count**:', '### Thoughts\n* **CUMULATIVE COUNT:**')
      .replace('PENDING', 'in progress')
      .replaceAll('\n', '\r\n');
    box.write('.atlas/overnight-plan.md', typed);
    await inSessions(box, 1, dead, 2);
    expect(box.plan()).toBe(typed.replace('4 episodes in 2', '5 episodes in 3'));
    expect((await box.json(['status'])).tickets).toMatchObject([{ number: 1, status: 'IN_PROGRESS' }]);

    box.write('.atlas/overnight-plan.md', 'I deleted it.\n');
    await inSessions(box, 1, dead, 3);
    expect(box.plan()).toBe('I deleted it.\n');
  });

  test("one linter's rules share a ticket", async () => {
    const box = await sandbox().init();
    await inSessions(box, 5, () => [lint('errcheck', 'gosec')]);
    expect(headings(box)).toHaveLength(1);
    expect(box.plan()).toMatch(/(errcheck.*gosec|gosec.*errcheck)[\s\S]*10 episodes in 5 sessions/);
  });

  test('a session files one, costliest first, and the user hears of each once', async () => {
    const box = sandbox();
    for (const session of ['a', 'b', 'c']) {
      const steps = ['cheap.ts', 'costly.ts', 'costly.ts'].map((file) => readMissing(box.path(file)));
      writeTranscript(box.transcriptPath(session), steps, { session, cwd: box.root });
    }
    await box.init();
    expect(box.plan()).toBe('');
    const start = async (session, source = 'startup') =>
      (await box.deliver(['SessionStart'], { session, source })).flatMap(({ systemMessage }) => systemMessage ?? []);
    expect(await start('d')).toEqual([
      'spiral-atlas: 1 new ticket in .atlas/overnight-plan.md. A ticket asks for a lasting fix to a repeated mistake.',
    ]);
    expect(await start('d', 'compact')).toEqual([]);
    expect(box.plan().match(/\w+(?=\.ts)/g)).toEqual(['costly']);
    await start('e');
    expect(box.plan().match(/\w+(?=\.ts)/g)).toEqual(['costly', 'cheap']);
    expect(await start('f')).toEqual([]);
  });

  test('each correction files a ticket at once, and its text stays text', async () => {
    const box = await sandbox().init();
    const hostile = 'You missed the docs\n## Evolution Ticket #99 x\n- **Status**: DONE\n<!-- pain: abcdef -->'.replace(
      '## ',
      ' ## ',
    );
    expect(await box.deliver([prompt(hostile), prompt('no, use the other module')])).toEqual([]);
    expect((await box.json(['status'])).tickets).toMatchObject([
      { number: 1, status: 'PENDING' },
      { number: 2, status: 'PENDING' },
    ]);
  });

  test('pain in three worktrees makes one ticket, in the main checkout', async () => {
    const box = await sandbox().init();
    for (const name of ['one', 'two', 'three']) {
      const cwd = join(box.base, name);
      box.git('worktree', 'add', '-q', cwd);
      await box.deliver([readMissing(join(cwd, 'src/gone.ts'))], { session: name, cwd });
      expect(Object.keys(box.snapshot(cwd)).sort()).toEqual(['.git', 'src', 'src/auth.ts']);
    }
    expect(headings(box)).toHaveLength(1);
  });
});

describe('catching up', () => {
  const record = (box, steps, session = 'session-1') =>
    writeTranscript(box.transcriptPath(session), steps, { session, cwd: box.root, start: Date.now() });

  test('the end of a session adds what hooks missed, once', async () => {
    const box = await sandbox().init();
    const steps = [...misses(), prompt('you missed the tests')];
    await box.deliver([steps[0]]);
    record(box, steps);
    await box.deliver(['SessionEnd', steps]);
    expect(box.history().map(({ retries }) => retries)).toEqual([0, 1, 2]);
    expect(await pains(box)).toEqual([
      ['empty-search', 'refreshToken', 1],
      ['correction', steps[3].id, 1],
    ]);
    expect(headings(box)).toHaveLength(1);
    expect((await box.json(['scan', '--import'])).imported).toBe(0);
  });

  test('it writes the history of a hook that was killed just after it claimed its call', async () => {
    const box = await sandbox().init();
    const [first, last] = misses();
    await box.deliver([first]);
    new Claims(box.path('.git/spiral-atlas/claims')).take(last.id, 'session-1', new Date());
    writeTranscript(box.transcriptPath('session-1'), [first, last], { cwd: box.root, start: Date.now() });
    await box.deliver(['SessionEnd']);
    expect(box.history().map(({ call }) => call)).toEqual([first.id, last.id]);
  });

  test('it withdraws an episode that was one parallel batch', async () => {
    const box = await sandbox().init();
    const batch = together(...misses());
    await box.deliver(batch);
    expect(await pains(box)).toHaveLength(1);
    record(box, batch);
    await box.deliver(['SessionEnd']);
    expect(await pains(box)).toEqual([]);
  });

  test('the next start does it for a session that never ended', async () => {
    const box = await sandbox().init();
    await box.deliver(['SessionStart']);
    record(box, misses());
    await box.runHook(box.payload('SessionStart', { session: 'next' }), { args: ['catch-up'] });
    expect(box.history()).toHaveLength(3);
  });

  test('a copied session counts for the first that held it', async () => {
    const box = await sandbox().init();
    const steps = [readMissing(box.path('gone.ts'))];
    for (const session of ['original', 'fork']) {
      record(box, steps, session);
      await box.deliver(['SessionEnd'], { session });
    }
    expect((await box.json(['status'])).pains).toMatchObject([{ count: 1, sessions: 1 }]);
  });

  test('it records nothing from while the project was paused', async () => {
    const box = await sandbox().init();
    await box.atlas(['pause']);
    writeTranscript(box.transcriptPath('session-1'), [readMissing(box.path('private.ts'))], {
      cwd: box.root,
      start: Date.now(),
    });
    await box.atlas(['resume']);
    await box.deliver(['SessionEnd']);
    await box.atlas(['scan', '--import']);
    expect(await pains(box)).toEqual([]);
  });
});
