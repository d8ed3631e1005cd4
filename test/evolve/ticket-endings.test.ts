// Tickets that are picked up late in their log, so that no agent has to run.

import { expect, test } from 'vitest';
import { readCases } from '../../lib/evals/cases/case.ts';
import { partOf } from '../../lib/evolve/training/split.ts';
import { writeCases } from '../support/cases.ts';
import { CASES, forged, gate } from '../support/forged-ticket.ts';
import { TASKS, withTicket } from '../support/forging.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { typeApproval } from '../support/sessions.ts';
import { skillText, stored } from '../support/skills.ts';
import { withStandIn } from '../support/stand-in-agent.ts';

test("the cases that a skill's drafter saw are not held out when it is trained", async () => {
  const { box } = await forged({ gate: gate('better', 30) });
  await typeApproval(box, (await box.json(['evolve'])).approval.id);
  await box.atlas(['evolve']);
  const installed = readCases(box.path('.atlas/skills/unit-tests'), '');
  const seen = installed.filter(({ id }) => CASES.development.some((one) => one.id === id));
  expect(seen.map(partOf)).toEqual(['training', 'training']);
});

test('a fix does not replace a holder that came after the gate, and that it never met', async () => {
  const { box } = await forged({ gate: { ...gate('better', 30), against: 'nothing' } });
  const extra = `metadata:\n  status: draft\n  niche: pain-${(await box.json(['status'])).pains[0].id}\n`;
  box.write(stored('theirs'), skillText('theirs', { extra }));
  expect((await box.atlas(['skills', 'promote', 'theirs', '--validation-prompt', 'Test it'])).status).toBe(0);
  expect(await box.json(['evolve'])).toMatchObject({
    outcome: 'inconclusive',
    reason: expect.stringContaining('theirs'),
  });
});

test('too few pairs for a verdict are refused, and use up no attempt', async () => {
  const { box, isDone } = await forged();
  const { atlas, runs } = withStandIn(box, () => 'They pass.');
  const { status, stderr } = await atlas(['evolve', '--yes', '--pairs', '1']);
  expect([status, runs().length, isDone()]).toEqual([2, 0, false]);
  expect(stderr).toContain('--pairs 5');
});

test('copies of one case are refused, since the drafter would see what is held out', async () => {
  const box = await sandbox().init();
  await box.atlas(['wrong', 'Be less wordy']);
  const copies = TASKS.map((_, at) => [`copy-${at}`, { prompt: 'Greet me.', checks: [{ answer: 'Hello' }] }]);
  writeCases(box, Object.fromEntries(copies), '.atlas/proposals/ticket-1/evals');
  const { atlas } = withStandIn(box, () => 'Hello.');
  expect((await atlas(['evolve', '1', '--dry-run'])).stderr).toContain('are the same');
});

test('--dry-run writes nothing', async () => {
  const box = await withTicket();
  const { atlas } = withStandIn(box, () => 'Done.');
  const before = box.snapshot(box.root);
  expect((await atlas(['evolve', '1', '--dry-run'])).stderr).toContain('To run: ticket #1');
  expect(box.snapshot(box.root)).toEqual(before);
});
