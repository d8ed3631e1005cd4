// Sets what a ticket's pain has cost beside what forging a fix will, for the user to read before they agree.
import { dollars } from '../../evals/budget.ts';
import { costOfCachedRuns } from '../../evals/run-cache.ts';
import type { Project } from '../../project/project.ts';
import { cureSentence } from '../../remedies/tickets/cheapest-cure.ts';
import { plural } from '../../util/text.ts';
import type { TicketWork } from './open-ticket.ts';

/** Rough prices at API rates: a wasted call with the turn that recovers from it, and a short run. */
const USD_PER_WASTED_CALL = 0.04;
const USD_PER_RUN = 0.04;
/** With this many finished runs, their own mean price is used. */
const RUNS_FOR_A_MEAN = 10;

export function ticketTerms(project: Project, { ticket, totals, cure }: TicketWork, runs: number): string[] {
  const past = costOfCachedRuns(project);
  const price =
    past.runs >= RUNS_FOR_A_MEAN && past.usd > 0
      ? `${dollars((runs * past.usd) / past.runs)}, going by earlier runs here`
      : `${dollars(runs * USD_PER_RUN)} or more`;
  const calls = Math.round(totals?.wasted ?? 0);
  const sessions = plural(totals?.sessions ?? 0, 'session');
  const cost = !totals
    ? 'No cost of this pain is recorded here.'
    : calls > 0
      ? `So far this pain has wasted ${plural(calls, 'call')} in ${sessions}, an estimated ${dollars(calls * USD_PER_WASTED_CALL)}.`
      : `So far this pain has struck ${plural(totals.count, 'time')} in ${sessions}, and wasted no call.`;
  return [
    `${cost} Forging costs an estimated ${price}.`,
    ...(cure === 'forge' ? [] : [cureSentence(ticket.number, cure)]),
  ];
}
