// Tickets that are picked up late in their log, so that no agent has to run.

import { cpSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readCases } from '../../lib/evals/cases/case.ts';
import { splitCases } from '../../lib/evolve/drafts/write-cases.ts';
import { WorkLog } from '../../lib/evolve/loop/work-log.ts';
import { openTicket } from '../../lib/evolve/tickets/ticket-work.ts';
import { partOf } from '../../lib/evolve/training/split.ts';
import { projectAround } from '../../lib/project/find-project.ts';
import { systemClock } from '../../lib/util/time.ts';
import { writeCases } from '../support/cases.ts';
import { draftOf, HELPFUL, TASKS, withTicket } from '../support/forging.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { killedAt, lapseLocks } from '../support/killed.ts';
import { currentOf } from '../support/lab.ts';
import { typeApproval } from '../support/sessions.ts';
import { skillText, stored } from '../support/skills.ts';
import { withStandIn } from '../support/stand-in-agent.ts';

const CASES = splitCases(TASKS.map((prompt, at) => ({ id: `task-${at + 1}`, prompt, checks: [{ answer: 'pass' }] })));
const totals = (hits) => ({ passed: { hits, n: 30 }, done: { hits: 30, n: 30 }, tokens: 1, wasted: 0, failures: {} });
const gate = (verdict, hits) => ({ verdict, p: 0.0001, candidate: totals(hits), baseline: totals(0), triggers: [] });

/** Every step up to the gate has passed, and then those of `more`. */
async function forged(more = {}) {
  const box = await withTicket();
  const { project, config } = currentOf(box);
  const { log } = await openTicket(project, config, systemClock);
  const draft = draftOf(HELPFUL);
  const made = { cases: CASES, 'fail-first': totals(0), forge: { draft }, review: null, attacks: null, ...more };
  for (const [step, data] of Object.entries(made))
    log.attempt({ step, approach: step, action: step, result: 'passed' }, data);
  return { box, isDone: () => new WorkLog(projectAround(box.root), log.id, systemClock).isDone };
}

test.each([
  ['DONE', gate('better', 30)],
  ['REJECTED', gate('no-worse', 0)],
])('a ticket becomes %s together with the end of its log, wherever it is killed', async (status, comparison) => {
  const { box, isDone } = await forged({ gate: comparison });
  if (status === 'DONE') await typeApproval(box, (await box.json(['evolve'])).approval.id);
  cpSync(box.root, box.path('../start'), { recursive: true });
  // In strides, since most of the writes are the journal's, which has tests of its own.
  for (let n = 1, isKilled = true; isKilled; n += 2) {
    rmSync(box.root, { recursive: true });
    cpSync(`${box.base}/start`, box.root, { recursive: true });
    isKilled = box.built(['evolve'], { env: killedAt(n) }).status === null;
    lapseLocks(box);
    await box.atlas(['evolve']);
    const decisions = box.records('.atlas/decisions.jsonl').length;
    expect([n, box.plan().includes(status), isDone(), decisions]).toEqual([n, true, true, 1]);
    if (status === 'DONE') expect(box.read('.git/spiral-atlas/skill-runs.jsonl')).toContain('"pass"');
  }
});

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
  expect((await atlas(['evolve', '--dry-run'])).stderr).toContain('are the same');
});

test('--dry-run writes nothing', async () => {
  const box = await withTicket();
  const { atlas } = withStandIn(box, () => 'Done.');
  const before = box.snapshot(box.root);
  expect((await atlas(['evolve', '--dry-run'])).stderr).toContain('To run: ticket #1');
  expect(box.snapshot(box.root)).toEqual(before);
});
