import { splitCases } from '../../lib/evolve/drafts/write-cases.ts';
import { WorkLog } from '../../lib/evolve/loop/work-log.ts';
import { openTicket } from '../../lib/evolve/tickets/open-ticket.ts';
import { projectAround } from '../../lib/project/find-project.ts';
import { systemClock } from '../../lib/util/time.ts';
import { draftOf, HELPFUL, TASKS, withTicket } from './forging.ts';
import { currentOf } from './run-pool.ts';

export const CASES = splitCases(
  TASKS.map((prompt, at) => ({ id: `task-${at + 1}`, prompt, checks: [{ answer: 'pass' }] })),
);
const totals = (hits) => ({
  passed: { hits, n: 30 },
  done: { hits: 30, n: 30 },
  tokens: 1,
  wasted: 0,
  failures: {},
});
export const gate = (verdict, hits) => ({
  verdict,
  p: 0.0001,
  candidate: totals(hits),
  baseline: totals(0),
  triggers: [],
});

/** Every step up to the gate has passed, and then those of `more`. */
export async function forged(more = {}) {
  const box = await withTicket();
  const { project, config } = currentOf(box);
  const { log } = await openTicket(project, config, systemClock, '1');
  const draft = draftOf(HELPFUL);
  const made = { cases: CASES, 'fail-first': totals(0), forge: { draft }, review: null, attacks: null, ...more };
  for (const [step, data] of Object.entries(made))
    log.attempt({ step, approach: step, action: step, result: 'passed' }, data);
  return { box, isDone: () => new WorkLog(projectAround(box.root), log.id, systemClock).isDone };
}
