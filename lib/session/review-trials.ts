// Records a finished session's outcome and reviews the trials. This runs in async hooks, so no session waits for it.

import type { AgentEvent } from '../observe/event.ts';
import { readMachineTally } from '../pain/ledger/machine-log.ts';
import type { PainTally } from '../pain/ledger/tally.ts';
import { outcomesIn } from '../remedies/lessons/lesson.ts';
import { readLessonEvidence } from '../remedies/lessons/read-evidence.ts';
import { currentCure } from '../remedies/tickets/current-cure.ts';
import { parseTickets, type TicketCure } from '../remedies/tickets/overnight-plan.ts';
import { readPlan, TicketFiler } from '../remedies/tickets/ticket-filer.ts';
import { sessionsSince, storeSummary, summariseTrials, type TrialSummary } from '../remedies/trials/summary.ts';
import { trialLog } from '../remedies/trials/trial-log.ts';
import { ignoreErrors } from '../util/errors.ts';
import { once } from '../util/once.ts';
import type { HookContext } from './hook-context.ts';

export async function recordOutcome(
  context: HookContext,
  session: string,
  events: readonly AgentEvent[],
): Promise<void> {
  const outcome = await context.ledger.readTotals(context.waitMs, (tally) => ({
    recurred: tally.painsIn(session),
    ...outcomesIn(events, [readMachineTally(), tally]),
  }));
  const calls = events.filter(({ type }) => type === 'call').length;
  trialLog(context.project).append([{ type: 'end', session, at: context.now.toISOString(), calls, ...outcome }]);
}

/** Adds up the trials for the next brief, closes the tickets whose pain has stopped, and renames cures. */
export async function reviewTrials(context: HookContext): Promise<void> {
  const { project, ledger, waitMs, now } = context;
  const records = trialLog(project).read();
  const summary = await ledger.readTotals(waitMs, (tally) => summariseTrials(records, tally));
  storeSummary(project, summary);
  const stopped = await ledger.readTotals(waitMs, (tally) => stoppedTopics(context, summary, tally));
  const cures = await ledger.readTotals(waitMs, (tally) => changedCures(context, tally));
  if (stopped.length + cures.length === 0) return;
  await ledger.transact(waitMs, (transaction) => {
    const filer = new TicketFiler(project, transaction, now);
    for (const topic of stopped) filer.close(topic);
    for (const [topic, cure] of cures) filer.nameCure(topic, cure);
  });
}

function changedCures(context: HookContext, tally: PainTally): [topic: string, cure: TicketCure][] {
  const { project, config } = context;
  const evidence = once(() => readLessonEvidence(project, config, tally));
  const changed = (): [string, TicketCure][] =>
    parseTickets(readPlan(project)).flatMap((ticket) => {
      const { topic, status, cure: written } = ticket;
      if (!topic || !written || status !== 'PENDING' || !tally.tables.topics.get(topic)) return [];
      const cure = currentCure(ticket, evidence());
      return cure === written.named ? [] : [[topic, cure]];
    });
  return ignoreErrors(changed) ?? [];
}

function stoppedTopics({ project, config }: HookContext, summary: TrialSummary, tally: PainTally): string[] {
  if (summary.starts.length < config.tickets.quietSessions) return [];
  return parseTickets(readPlan(project)).flatMap(({ topic, status }) => {
    // A pending ticket that we closed before was reopened by a person, so it is left open.
    if (!topic || status !== 'PENDING' || tally.tables.topics.get(topic)?.closedAt) return [];
    const pains = tally.painsOf(topic);
    const hasStopped = pains.every(({ lastAt }) => sessionsSince(summary, lastAt) >= config.tickets.quietSessions);
    return pains.length > 0 && hasStopped ? [topic] : [];
  });
}
