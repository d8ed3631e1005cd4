// Records a finished session's outcome and reviews the trials. This runs in async hooks, so no session waits for it.

import type { AgentEvent } from '../observe/event.ts';
import { readMachineTally } from '../pain/ledger/machine-log.ts';
import type { PainTally } from '../pain/ledger/tally.ts';
import { outcomesIn } from '../remedies/lessons/lesson.ts';
import { parseTickets } from '../remedies/tickets/overnight-plan.ts';
import { readPlan, TicketFiler } from '../remedies/tickets/ticket-filer.ts';
import { sessionsSince, storeSummary, summariseTrials, type TrialSummary } from '../remedies/trials/summary.ts';
import { trialLog } from '../remedies/trials/trial-log.ts';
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

/** Adds up the trials for the next brief, and closes the tickets whose pain has stopped. */
export async function reviewTrials(context: HookContext): Promise<void> {
  const { project, ledger, waitMs, now } = context;
  const records = trialLog(project).read();
  const summary = await ledger.readTotals(waitMs, (tally) => summariseTrials(records, tally));
  storeSummary(project, summary);
  const stopped = await ledger.readTotals(waitMs, (tally) => stoppedTopics(context, summary, tally));
  if (stopped.length === 0) return;
  await ledger.transact(waitMs, (transaction) => {
    for (const topic of stopped) new TicketFiler(project, transaction, now).close(topic);
  });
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
