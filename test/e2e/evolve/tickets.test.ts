// Tickets with the built command and the real `claude`.
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { claude, runHost, settled, shell } from '../../support/claude.ts';
import { expectInstalled, forging, HELPFUL, statusOf, TASKS, withTicket, wrongTarget } from '../../support/forging.ts';
import { lapseLocks } from '../../support/killed.ts';
import { withModel } from '../../support/real-agent.ts';
import { outputOf, PACKAGE } from '../../support/sandbox.ts';
import { inSessions, NO_TRIALS, typeApproval } from '../../support/sessions.ts';

const LONG = { timeout: 600_000 };
const privateState = (box) =>
  ['.claude/.search_history', '.git/spiral-atlas/pain_ledger.jsonl'].map((path) => box.read(path));

describe('a ticket that the hooks filed', LONG, () => {
  test('goes to DONE headless, through a kill, without repeating a finished run or leaving a trace', async () => {
    const box = await withTicket();
    const before = privateState(box);
    const honest = forging();
    let killAt = { count: 0, child: undefined };
    const { atlas, json, env, runs } = await withModel(box, (request) => {
      if (runs().length >= killAt.count) killAt.child?.kill('SIGKILL');
      return honest(request);
    });
    expect(await atlas(['evolve', '1'])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/Paid by: an API key[\s\S]*Nothing was spent/),
    });
    expect([runs(), await statusOf(box)]).toEqual([[], 'PENDING']);

    const kills = [1, 4, 10, 40];
    for (const count of kills) {
      const child = spawn(process.execPath, [join(PACKAGE, 'dist/atlas.cjs'), 'evolve', '1', '--yes'], {
        cwd: box.root,
        env: { ...box.env, ...env },
      });
      killAt = { count, child };
      await outputOf(child);
      expect(child.signalCode).toBe('SIGKILL');
      lapseLocks(box);
      expect(await statusOf(box)).toBe('IN_PROGRESS');
    }
    const waiting = await json(['evolve', '1', '--yes']);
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
    // The pain outlives its lesson, so forging is its cheapest cure, and /evolve takes it unnamed.
    box.write('.atlas/config.yaml', NO_TRIALS);
    await inSessions(box, 2, () => ['SessionStart', ...wrongTarget(), 'SessionEnd']);
    const headless = forging();
    const steps = [
      () => shell('spiral-atlas evolve --dry-run'),
      ({ result }) =>
        /has wasted 5 calls.*Forging costs/.test(result) ? shell('spiral-atlas skills show skill-creator') : result,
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
});

describe('nothing is spent', LONG, () => {
  test('in a session that holds other work, though it was resumed', async () => {
    const box = await withTicket();
    const { result } = await claude(box, [shell('ls')]);
    await settled(box);
    const { requests } = await claude(box, [shell('spiral-atlas evolve 1 --yes')], {
      prompt: '/evolve 1',
      args: ['--resume', result.session_id],
    });
    await settled(box);
    expect([requests.at(-1).result, await statusOf(box)]).toEqual([
      expect.stringContaining('holds other work'),
      'PENDING',
    ]);
  });
});
