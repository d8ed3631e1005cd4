import { readCache, statOf, writeCache } from '../base/files.ts';
import { PLAN_PATH } from '../base/project.ts';
import { plural } from '../base/text.ts';
import { DAY_MS } from '../base/time.ts';
import type { Reply } from '../host/hook-reply.ts';
import type { Pain, Tally } from '../pain/tally.ts';
import { briefFrom, lessonsFor } from './briefing.ts';
import { offersFor } from './canary/offer.ts';
import { announceOutages } from './diagnosis/announce.ts';
import type { HookContext } from './hook-context.ts';
import { takeNotices } from './inbox.ts';
import { signed } from './notices.ts';
import { parseTickets } from './tickets/plan.ts';
import { mayFileTicket, readPlan, TicketDesk } from './tickets/ticket-desk.ts';

const UNHEALED_NAMED = 3;
/** Older pain, such as an import brings in, is left to `atlas status`. */
const UNHEALED_WITHIN_MS = 14 * DAY_MS;

/** What the user has been told, so that they hear of each thing once. */
interface Announced {
  v: 1;
  planSize: number;
  topics: string[];
  pains: string[];
}

export async function startSession(context: HookContext): Promise<Reply> {
  const { project, input, ledger, waitMs, now } = context;
  context.noteSession();
  await context.updateMap();
  const file = project.local('announced.json');
  const before: Announced = { v: 1, planSize: 0, topics: [], pains: [], ...readCache<Announced>(file) };

  const offers = offersFor(context);
  const read = (tally: Tally) => ({
    lessons: lessonsFor(context, tally, offers),
    unhealed: unhealedPains(context, tally, before.pains),
  });
  const { lessons, unhealed } =
    ledger.peek((tally) => (mayFileTicket(tally, input.session) ? undefined : read(tally))) ??
    (await ledger.transact(waitMs, (transaction) => {
      new TicketDesk(project, transaction, now).followUp(input.session, []);
      return read(transaction.tally);
    }));

  const planSize = statOf(project.shared(PLAN_PATH))?.size ?? 0;
  const topics = planSize === before.planSize ? before.topics : pendingTopics(context, before, planSize);
  const pains = [...before.pains, ...unhealed.map(({ id }) => id)].slice(-500);
  if (planSize !== before.planSize || unhealed.length > 0)
    writeCache(file, { v: 1, planSize, topics, pains } satisfies Announced);
  const known = new Set(before.topics);
  const newTickets = topics.filter((topic) => !known.has(topic)).length;

  const brief = briefFrom(context, lessons, offers);
  const names = unhealed.length > 0 ? `Left unhealed: ${namesOf(unhealed)}.` : undefined;
  const reminder =
    context.config.notices.enabled && names && signed([names, 'spiral-bootstrap heals it, once the task is done.']);
  const withReminder = [brief, reminder].filter(Boolean).join('\n');
  return {
    toModel: withReminder.length <= context.config.brief.maxCharacters ? withReminder : brief,
    toUser: signed([
      await announceOutages(context),
      takeNotices(project),
      newTickets > 0 && `${plural(newTickets, 'new ticket')} in ${PLAN_PATH}.`,
      names && `${names} \`/atlas heal <id>\` heals one.`,
    ]),
  };
}

export async function startSubagent(context: HookContext): Promise<Reply> {
  // It may start in a worktree of its own, whose map has not been looked at yet.
  if (context.project.checkout.root !== context.log.note()?.root) await context.updateMap();
  const offers = offersFor(context);
  const lessons = await context.ledger.look(context.waitMs, (tally) => lessonsFor(context, tally, offers));
  return { toModel: briefFrom(context, lessons, offers) };
}

/** L2 pain from earlier sessions that has not been named yet. */
function unhealedPains({ input, now }: HookContext, tally: Tally, named: readonly string[]): Pain[] {
  const ids = tally.unhealedSince(now.getTime() - UNHEALED_WITHIN_MS).filter((id) => !named.includes(id));
  const own = ids.length > 0 ? tally.painsIn(input.session) : [];
  return ids.flatMap((id) => (own.includes(id) ? [] : (tally.tables.pains.get(id) ?? [])));
}

/** By id and kind alone, since a key is captured text. */
function namesOf(pains: readonly Pain[]): string {
  const names = pains.slice(0, UNHEALED_NAMED).map(({ id, kind }) => `${kind} ${id}`);
  return names.join(', ') + (pains.length > UNHEALED_NAMED ? ` and ${pains.length - UNHEALED_NAMED} more` : '');
}

/** Tickets are appended, so in a plan that has grown only the end is read. */
function pendingTopics({ project }: HookContext, before: Announced, planSize: number): string[] {
  const plan = readPlan(project);
  const from = planSize > before.planSize ? Math.max(0, plan.lastIndexOf('\n## ', before.planSize)) : 0;
  const pending = parseTickets(plan.subarray(from)).flatMap(({ status, topic }) =>
    status === 'PENDING' && topic ? topic : [],
  );
  return from > 0 ? [...new Set([...before.topics, ...pending])] : pending;
}
