import { expect, test } from 'vitest';
import { DiscoveryCandidate } from '../../lib/evolve/discovery/candidate.ts';
import { WorkLog } from '../../lib/evolve/loop/work-log.ts';
import { projectAround } from '../../lib/project/find-project.ts';
import { DAY_MS } from '../../lib/util/time.ts';
import { read, readMissing } from '../support/calls.ts';
import { madeBy, originOf } from '../support/candidate-data.ts';
import { sandbox } from '../support/in-sandbox.ts';

const clock = () => new Date();
const next = async (box) => (await box.json(['status'])).next;

async function withTickets(...missing) {
  const box = await sandbox().init();
  for (const path of missing)
    for (const session of ['a', 'b', 'c'])
      await box.deliver([readMissing(box.path(path)), read(box.path('src/auth.ts'))], { session: path + session });
  const round = async (number) => {
    const { pain } = (await box.json(['status'])).tickets[number - 1];
    const log = new WorkLog(projectAround(box.root), `ticket-${pain}-1`, clock);
    log.start(`Ticket #${number}`);
    return log;
  };
  return { box, round };
}

test('a clone whose user has no hooks is sent to init, and not to a session that would record nothing', async () => {
  const box = sandbox({ '.atlas/config.yaml': 'version: 1\n' });
  expect([await next(box), (await box.json(['report'])).next]).toEqual(
    Array(2).fill(expect.stringContaining('no hooks')),
  );
  expect(await next(await box.init('--settings'))).toContain('Start a Claude Code session');
  box.write('.claude/settings.local.json', '{,');
  expect((await box.atlas(['status'])).status).toBe(0);
});

test('a fault leads to doctor only for as long as doctor calls it failing', async () => {
  const box = await sandbox().init();
  await box.builtHook('');
  expect(await next(box)).toContain('atlas doctor');
  const [fault] = box.records('.git/spiral-atlas/errors.jsonl');
  const at = new Date(Date.now() - 2 * DAY_MS).toISOString();
  box.write('.git/spiral-atlas/errors.jsonl', `${JSON.stringify({ ...fault, at })}\n`);
  expect(await box.json(['status'])).toMatchObject({ faults: 1, next: expect.not.stringContaining('doctor') });
});

test('a correction is to be remembered, which costs nothing', async () => {
  const box = await sandbox().init();
  await box.json(['wrong', 'we use pnpm here']);
  expect(await next(box)).toContain('`atlas remember "<text>"`');
  expect((await box.atlas(['evolve', '--dry-run'])).stderr).toContain('cheapest cure is `atlas remember');
});

test('fix goes before evolve; a ticket that evolve has tried gives way to the next, and is then to be healed', async () => {
  const { box, round } = await withTickets('lib/auth.ts', 'old/login.ts');
  expect(await next(box)).toContain('`atlas fix`: it has a cure for 2 pains');
  for (const { id } of (await box.json(['status'])).pains) await box.atlas(['lessons', 'retire', id]);
  const giveUp = async (number) =>
    (await round(number)).attempt({ step: 'gate', approach: 'a', action: 'a', result: 'done' });
  expect(await next(box)).toContain('`atlas evolve 1` has a model draft');
  await giveUp(1);
  expect(await next(box)).toContain('`atlas evolve 2` has a model draft');
  await giveUp(2);
  expect(await next(box)).toMatch(/ticket #1.*`atlas heal /);
});

test('a ticket in progress is counted, and one that waits for approval says so', async () => {
  const { box, round } = await withTickets('lib/auth.ts');
  box.write('.atlas/overnight-plan.md', box.plan().replace('PENDING', 'IN_PROGRESS'));
  expect((await box.atlas(['status'])).stdout).toMatch(/`atlas evolve 1` goes on[\s\S]*0 pending and 1 in progress/);
  (await round(1)).stop({ reason: 'unsafe', detail: 'Its fix passed the gate.' });
  expect(await next(box)).toMatch(/`atlas evolve 1`.*your approval/);
});

test('a candidate is named, with the command that moves it on or signs it off', async () => {
  const box = await sandbox().init();
  const { log } = DiscoveryCandidate.begin(projectAround(box.root), clock, 1, originOf(1, 'Builds'));
  const made = madeBy('build');
  const pass = (step) => log.attempt({ step, approach: step, action: step, result: 'passed' }, made[step]);
  pass('draft');
  expect(await next(box)).toContain('--resume auto-build-routine');
  for (const step of ['branch', 'adversary', 'canary', 'regression', 'pull']) pass(step);
  log.stop({ reason: 'unsafe', detail: 'It waits for a sign-off.' });
  const { stdout } = await box.atlas(['status']);
  expect(stdout).toMatch(/^Next: .*--approve auto-build-routine[\s\S]*auto-build-routine \(awaiting-signoff\)/);
  expect(stdout).not.toContain('unsafe');
});
