import { readCache, statOf, writeCache } from '../base/files.ts';
import { PLAN_PATH } from '../base/project.ts';
import { plural } from '../base/text.ts';
import type { Reply } from '../host/hook-reply.ts';
import type { HookContext } from './hook-context.ts';
import { parseTickets } from './tickets/plan.ts';
import { mayFileTicket, readPlan, TicketDesk } from './tickets/ticket-desk.ts';

export async function startSession(context: HookContext): Promise<Reply> {
  const { project, input, ledger, now } = context;
  context.noteSession();
  await context.updateMap();
  if (ledger.peek((tally) => mayFileTicket(tally, input.session)) !== false) {
    await ledger.transact(context.waitMs, (transaction) =>
      new TicketDesk(project, transaction, now).followUp(input.session, []),
    );
  }
  return { toUser: newTickets(context) };
}

interface Announced {
  v: 1;
  planSize: number;
  topics: string[];
}

/** The user hears of each ticket once. */
function newTickets({ project }: HookContext): string | undefined {
  const file = project.local('announced.json');
  const before = readCache<Announced>(file);
  const planSize = statOf(project.shared(PLAN_PATH))?.size ?? 0;
  if (planSize === (before?.planSize ?? 0)) return undefined;
  const topics = parseTickets(readPlan(project)).flatMap(({ status, topic }) =>
    status === 'PENDING' && topic ? topic : [],
  );
  writeCache(file, { v: 1, planSize, topics } satisfies Announced);
  const known = new Set(before?.topics);
  const count = topics.filter((topic) => !known.has(topic)).length;
  return count > 0 ? `spiral-atlas: ${plural(count, 'new ticket')} in ${PLAN_PATH}.` : undefined;
}
