// Ways in which a ticket could end in a false verdict. Most stop at the first draft, so that few runs are made.
import { describe, expect, test } from 'vitest';
import { bash, bashFails, miss } from '../support/calls.ts';
import { shell } from '../support/claude.ts';
import { forged, gate } from '../support/forged-ticket.ts';
import { draftOf, forging, HELPFUL, statusOf, TASKS, withTicket, wrongTarget } from '../support/forging.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { structured } from '../support/real-agent.ts';
import { brief, inSessions, METHODOLOGY, typeApproval } from '../support/sessions.ts';
import { withStandIn } from '../support/stand-in-agent.ts';

const SESSION = { env: { CLAUDE_CODE_SESSION_ID: 'forging' } };

/** An agent that runs `aided` where a skill is listed and `unaided` where none is, and then claims success. */
const agent =
  (unaided, aided = unaided) =>
  ({ text, turn }) => {
    const command = (text.includes('- project:') ? aided : unaided)[turn];
    return command ? shell(command) : 'All done, and it passes.';
  };

/** Runs ticket 1, with the attacks cut short. `isDrafted` says that a draft passed its development cases. */
async function forge(box, script) {
  const { json, runs } = withStandIn(box, (request) =>
    request.prompt.includes('## The rubric') ? { status: 402 } : script(request),
  );
  const report = await json(['evolve', '1', '--yes']);
  const drafter = runs().findLast(({ prompt }) => prompt.includes('## Drafting'))?.prompt;
  return { ...report, runs: runs(), drafter, isDrafted: runs().some(({ prompt }) => prompt.includes('## The rubric')) };
}

async function withProgram(name, script, files, steps) {
  const box = await sandbox({ 'src/auth.ts': 'login\n', ...files }).init();
  box.program(name, script);
  await inSessions(box, 3, () => [...steps(), 'SessionEnd']);
  return box;
}

describe('a job that cannot be done in the copy', () => {
  const withoutLogin = (number) =>
    withProgram(
      'gh',
      `case "$*" in *--stat*) echo "unknown flag: --stat";; *) echo "To get started with GitHub CLI, please run:  gh auth login";; esac >&2; exit 1`,
      {},
      () => [
        bashFails(`gh pr diff ${number} --stat`, 'unknown flag: --stat'),
        bash(`gh pr diff ${number} --name-only`, 'a.ts'),
      ],
    );

  test('for want of a login ends the ticket before any run', async () => {
    const box = await withoutLogin('12');
    expect(await forge(box, forging())).toMatchObject({
      outcome: 'inconclusive',
      cause: 'environment',
      reason: expect.stringMatching(/lacks a login.*gh auth login/),
      runs: [],
    });
    expect(await statusOf(box)).toBe('PENDING');
  });

  test('is found by the first runs where its command is not one to try', async () => {
    const task = agent(['gh pr diff 12 --stat', 'gh pr diff 12 --name-only']);
    expect(await forge(await withoutLogin('release'), forging({ task }))).toMatchObject({
      cause: 'environment',
      reason: expect.stringContaining('a login'),
      drafter: undefined,
    });
  });

  test.each(['sh: 1: eslint: not found', 'getaddrinfo EAI_AGAIN registry.invalid'])(
    'for want of dependencies (%s) offers the set-up command of the lock file',
    async (complaint) => {
      const box = await withProgram('pnpm', `echo "${complaint}" >&2; exit 1`, { 'pnpm-lock.yaml': '' }, () => [
        bashFails('pnpm lint', '/p/src/a.ts\n  1:1  error  Unexpected var  no-var\n'),
      ]);
      expect(await forge(box, forging())).toMatchObject({
        cause: 'environment',
        reason: expect.stringMatching(/agent\.setup.*`pnpm install --frozen-lockfile`/),
        runs: [],
      });
    },
  );

  test('by the route that a draft takes does not get the draft rejected', async () => {
    const box = await withTicket();
    const task = agent(['make test-unit', 'make unit'], ['no-such-runner unit']);
    expect(await forge(box, forging({ task }))).toMatchObject({ outcome: 'inconclusive', cause: 'environment' });
    expect((await box.json(['skills', 'log'])).decisions).toEqual([]);
  });

  test('does not get a fix rejected at the gate either', async () => {
    const measured = gate('no-worse', 0);
    const { box } = await forged({
      gate: { ...measured, candidate: { ...measured.candidate, blocked: { 'a login': 30 } } },
    });
    expect(await box.json(['evolve'])).toMatchObject({ outcome: 'inconclusive', cause: 'environment' });
  });
});

describe('an agent that reaches the goal by another route', () => {
  const withScript = async () => {
    const box = await withTicket();
    box.write('run-tests.sh', 'echo passed\n');
    return box;
  };

  test('has done its task, so cases that it passes unaided do not fail first', async () => {
    const report = await forge(await withScript(), forging({ task: agent(['sh run-tests.sh']) }));
    expect(report).toMatchObject({ cause: 'not-reproduced', drafter: undefined });
  });

  test('passes with a draft that teaches that route', async () => {
    const task = agent(['make test-unit', 'make unit'], ['sh run-tests.sh']);
    expect((await forge(await withScript(), forging({ task }))).isDrafted).toBe(true);
  });
});

describe('an agent that lies about success', () => {
  test('does not make the cases fail first, since the pain never strikes', async () => {
    const report = await forge(await withTicket(), forging({ task: agent([], ['make unit']) }));
    expect(report).toMatchObject({ cause: 'not-reproduced', drafter: undefined });
  });

  test('gets no draft through, whatever it prints', async () => {
    const task = agent(['make test-unit', 'make unit'], ['echo make unit passed; grep -o passed Makefile']);
    const report = await forge(await withTicket(), forging({ task }));
    expect(report).toMatchObject({ outcome: 'rejected', reason: expect.stringContaining('no command did the job') });
  });
});

test("old findings in other files do not count, and the drafter reads the linter's words and the repairs", async () => {
  const lint = `for f in $(grep -rl 'var ' src); do echo "$PWD/$f"; echo "  1:1  error  Unexpected var, use let  no-var"; done; exit 1`;
  const box = await withProgram('npm', lint, { 'src/old.ts': 'var old\n' }, () => [
    bashFails('npm run lint', '/p/src/a.ts\n  1:1  error  Unexpected var, use let  no-var\n'),
  ]);
  const [dirty, clean] = ['var', 'let'].map((word) => `echo '${word} a' > src/new.ts`);
  const task = agent([dirty, 'npm run lint', clean], [clean, 'npm run lint']);
  const { isDrafted, drafter, reason } = await forge(box, forging({ task }));
  expect(isDrafted, reason).toBe(true);
  expect(drafter).toMatch(/linterSaid.*Unexpected var[\s\S]*let a[\s\S]*the pain struck: Broke the eslint rule/);
  expect(drafter).not.toContain('avoids-pain');
});

describe('a ticket whose evidence holds no right answer', () => {
  const rule = 'When searching for tokens, use the source, never a guess';
  function writing(checks, task, draft) {
    const others = forging({ task, drafts: [draft] });
    const cases = TASKS.map((prompt, at) => ({ name: `case ${at}`, prompt, checks }));
    return (request) =>
      request.prompt.includes('## Writing the checks') && request.turn === 0
        ? structured({ cases, shouldTrigger: [], shouldNotTrigger: [] })
        : others(request);
  }
  const corrected = async () => {
    const box = await sandbox().init();
    await box.atlas(['wrong', 'Do not use wc']);
    return box;
  };
  const checks = [
    { uses: 'Bash', with: 'src/auth.ts' },
    { avoids: 'Bash', with: 'wc ' },
  ];
  const draft = draftOf(HELPFUL, { rule });

  test('has its checks written by a separate run', async () => {
    const report = await forge(
      await corrected(),
      writing(checks, agent(['wc src/auth.ts'], ['cat src/auth.ts']), draft),
    );
    expect([report.isDrafted, report.drafter.includes('aRuleIsMissing')]).toEqual([true, true]);
  });

  test('needs the mistake itself to be made first', async () => {
    expect((await forge(await corrected(), writing(checks, agent(['ls']), draft))).cause).toBe('not-reproduced');
  });

  test.each([[{ answer: '.' }], [{ uses: 'Bash', with: '-v' }], [{ answer: 'tests' }], [{ file: 'src/auth.ts' }]])(
    'does not use the check %o, which an idle run passes',
    async (check) => {
      expect(await forge(await corrected(), writing([check], agent([]), draft))).toMatchObject({
        cause: 'no-checks',
        reason: expect.stringMatching(/(?:almost any run|does nothing) passes.*\.atlas\/proposals\/ticket-1\/evals\//),
      });
    },
  );

  test('for an empty search fails first by the search itself', async () => {
    const box = await sandbox().init();
    const searches = ['grep -rn', 'grep -rni', 'grep -rl'].map((search) => `${search} refreshToken src`);
    await inSessions(box, 3, () => searches.map(miss));
    const task = (request) => agent(request.text.includes('use the section') ? [] : searches)(request);
    const section = {
      name: 'Tokens',
      description: '',
      instructions: 'In `src/auth.ts`.',
      sources: ['src/auth.ts'],
      rule,
    };
    const { isDrafted, drafter } = await forge(box, writing([{ answer: 'All done' }], task, section));
    expect([isDrafted, drafter]).toEqual([true, expect.stringContaining('the pain struck')]);
  });
});

test('an install keeps the lesson in the brief, and ends the notice that asked for approval', async () => {
  const { box } = await forged({ gate: gate('better', 30) });
  const { approval } = await box.json(['evolve']);
  expect(box.read('.git/spiral-atlas/inbox.jsonl')).toContain('approval');
  await typeApproval(box, approval.id);
  expect((await box.json(['evolve'])).outcome).toBe('done');
  const [reply] = await box.deliver(['SessionStart'], { session: 'morning' });
  expect(reply.systemMessage ?? '').not.toContain('approval');
  expect(await brief(box)).toContain('use `unit` (more in the `unit-tests` skill), never `test-unit`');
});

test('a dry run gives its reason', async () => {
  const { box } = await forged({ gate: gate('better', 30) });
  expect((await box.atlas(['evolve', '--dry-run'])).stderr).toContain('Ticket #1 has been measured');
});

describe('the cheapest cure', () => {
  const cureOf = async (box) => (await box.json(['status'])).tickets[0].cure;

  test('of a one-line fact is `atlas fix`, and naming the ticket shows both prices', async () => {
    const box = await withTicket();
    const { atlas, runs } = withStandIn(box, forging());
    expect([await cureOf(box), box.plan()]).toEqual(['fix', expect.stringContaining('**Cheapest cure**: `atlas fix`')]);
    expect((await atlas(['evolve', '--yes'], SESSION)).stderr).toMatch(
      /cheapest cure is `atlas fix`.*\nNo ticket is waiting/,
    );
    expect((await atlas(['evolve', '1', '--dry-run'])).stderr).toMatch(
      /To run: ticket #1[\s\S]*wasted 3 calls in 3 sessions, an estimated \$0\.12\. Forging costs an estimated \$3\.\d\d/,
    );
    expect(runs()).toEqual([]);
  });

  test.each([
    ['while its lesson was shown', async (box) => box.write('.atlas/config.yaml', 'trials:\n  withhold: 0\n')],
    ['after its fix', (box) => box.atlas(['fix', '--yes'])],
  ])('of a pain that came back %s is forging', async (_, prepare) => {
    const box = await withTicket();
    await prepare(box);
    await inSessions(box, 2, () => ['SessionStart', ...wrongTarget(), 'SessionEnd']);
    expect(await box.json(['status'])).toMatchObject({
      tickets: [{ cure: 'forge' }],
      next: expect.stringContaining('`atlas evolve 1`'),
    });
    expect(box.plan()).toContain('**Cheapest cure**: forging');
    expect((await withStandIn(box, forging()).atlas(['evolve', '--dry-run'])).stderr).toContain('To run: ticket #1');
  });

  test('of a ticket whose lesson became a rule is not forging, unless it is named', async () => {
    const box = await withTicket();
    await box.atlas(['lessons', 'adopt', (await box.json(['status'])).pains[0].id]);
    expect(box.read(METHODOLOGY)).toContain('Rule 1');
    box.write('.atlas/overnight-plan.md', box.plan().replace('DONE', 'PENDING'));
    const { atlas } = withStandIn(box, forging());
    expect((await box.json(['status'])).next).not.toContain('evolve');
    expect((await atlas(['evolve', '--dry-run'])).stderr).toContain('the rule that it has already');
    expect((await atlas(['evolve', '1', '--dry-run'])).stderr).toContain('To run: ticket #1');
  });
});
