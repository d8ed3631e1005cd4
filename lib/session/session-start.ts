// Answers the start of a session or of a subagent.
import { join, sep } from 'node:path';
import type { HookReply } from '../hosts/host.ts';
import { memoryTables, type Pain, PainTally } from '../pain/ledger/tally.ts';
import { bestEffort, bestEffortAsync } from '../project/diagnostics/faults.ts';
import { PLAN_PATH } from '../project/paths.ts';
import { listAsPluginUser } from '../project/plugin-projects.ts';
import { hasZshOptions, ZSH_OPTIONS_LINE } from '../remedies/fixes/zsh-options.ts';
import { takeNotices } from '../remedies/inbox.ts';
import { parseTickets } from '../remedies/tickets/overnight-plan.ts';
import { mayFileTicket, readPlan, TicketFiler } from '../remedies/tickets/ticket-filer.ts';
import { readCache, statOf, writeCache } from '../storage/files.ts';
import { realPath } from '../storage/symlink-guard.ts';
import { packageRoot } from '../util/package.ts';
import { plural } from '../util/text.ts';
import { DAY_MS } from '../util/time.ts';
import { signedMessage } from './advisers/adviser.ts';
import { type CanaryOffers, canaryOffersFor } from './advisers/canary-offers.ts';
import { announceOutages } from './advisers/outages.ts';
import { offerRules } from './advisers/rule-offers.ts';
import type { HookContext } from './hook-context.ts';
import { briefFrom, lessonsFor } from './send-brief.ts';

const ANNOUNCED_FILE = 'announced.json';
const UNHEALED_NAMED = 3;
/** Unhealed pain is announced only if it is this recent. Older pain, as from an import, shows in `atlas status`. */
const UNHEALED_WITHIN_MS = 14 * DAY_MS;

/** What the user has been told, so that they hear of each thing once. */
interface Announced {
  v: 1;
  planSize: number;
  topics: string[];
  pains: string[];
}

/** Builds the brief for the model and the news for the user. Whatever else fails here, the brief is given. */
export async function startSession(context: HookContext): Promise<HookReply> {
  const { host, project, input, ledger, waitMs, now } = context;
  // The host puts a plugin's command on the PATH by itself, but not that of a copy in the project.
  bestEffort(context, () => host.extendAgentPath(join(packageRoot(), 'bin')));
  if (isRunFromPlugin(context)) bestEffort(context, () => listAsPluginUser(project));
  if (isAnsweredElsewhere(context)) return {};
  if (hasZshOptions()) bestEffort(context, () => host.prepareAgentShell(ZSH_OPTIONS_LINE));
  bestEffort(context, () => context.noteSession());
  await bestEffortAsync(context, () => context.updateMap());
  const stored = bestEffort(context, () => readCache<Announced>(project.local(ANNOUNCED_FILE)));
  const isWhole = Array.isArray(stored?.topics) && Array.isArray(stored.pains);
  const before: Announced = isWhole ? stored : { v: 1, planSize: 0, topics: [], pains: [] };

  const offers = offersOrNone(context);
  const read = (tally: PainTally) => ({
    lessons: lessonsFor(context, tally, offers),
    unhealed: unhealedPains(context, tally, before.pains),
  });
  const readAndFileTicket = async () =>
    ledger.tryReadTotals((tally) => (mayFileTicket(tally, input.session) ? undefined : read(tally))) ??
    ledger.transact(waitMs, (transaction) => {
      new TicketFiler(project, transaction, now).fileDueTickets(input.session, []);
      return read(transaction.tally);
    });
  const { lessons, unhealed } =
    (await bestEffortAsync(context, readAndFileTicket)) ??
    (await bestEffortAsync(context, async () => ledger.tryReadTotals(read) ?? read((await ledger.readAll()).tally))) ??
    read(emptyTally(context));
  const newTickets = bestEffort(context, () => noteAnnounced(context, before, unhealed)) ?? 0;

  const brief = briefFrom(context, lessons, offers);
  const names = unhealed.length > 0 ? `Left unhealed: ${namesOf(unhealed)}.` : undefined;
  const { hasOurCommands } = host.words;
  const nextStep = hasOurCommands
    ? '`/atlas heal <id>` heals one: it writes a rule against that mistake.'
    : '`atlas why <id>`, in a terminal, explains one.';
  const reminder =
    context.config.notices.enabled &&
    hasOurCommands &&
    names &&
    signedMessage([names, 'spiral-bootstrap heals it, once the task is done.']);
  const withReminder = [brief, reminder].filter(Boolean).join('\n');
  return {
    toModel: withCommandNote(context, withReminder.length <= context.config.brief.maxCharacters ? withReminder : brief),
    toUser: signedMessage([
      bestEffort(context, () => announceOutages(context)),
      // Notices are shown once, so a headless run must leave them for a session that someone watches.
      !host.isHeadless(input) && bestEffort(context, () => takeNotices(project)),
      newTickets > 0 &&
        `${plural(newTickets, 'new ticket')} in ${PLAN_PATH}. A ticket asks for a lasting fix to a repeated mistake.`,
      names && `${names} ${nextStep}`,
      bestEffort(context, () => offerRules(context)),
    ]),
  };
}

export async function startSubagent(context: HookContext): Promise<HookReply> {
  if (isAnsweredElsewhere(context)) return {};
  await bestEffortAsync(context, async () => {
    // A subagent may start in a worktree of its own, whose map has not been looked at yet.
    if (context.project.checkout.root !== context.log.note()?.root) await context.updateMap();
  });
  const offers = offersOrNone(context);
  const read = (tally: PainTally) => lessonsFor(context, tally, offers);
  const lessons = await bestEffortAsync(context, () => context.ledger.readTotals(context.waitMs, read));
  return { toModel: withCommandNote(context, briefFrom(context, lessons ?? read(emptyTally(context)), offers)) };
}

function isRunFromPlugin({ project }: HookContext): boolean {
  return !packageRoot().startsWith(realPath(project.checkout.root) + sep);
}

/** Adds how to run our command, where the agent's PowerShell would not find it by name. */
function withCommandNote(context: HookContext, brief: string | undefined): string | undefined {
  const command = context.host.powerShellCommand(context.project.checkout);
  if (!command || isRunFromPlugin(context) || /[`\p{Cc}]/u.test(command)) return brief;
  const note = signedMessage([`In PowerShell, type \`${command}\` in place of the command \`spiral-atlas\`.`]);
  return [brief, note].filter(Boolean).join('\n');
}

/** Whether another install has claimed this start. If no claim can be stored, both answer: two briefs beat none. */
function isAnsweredElsewhere(context: HookContext): boolean {
  return bestEffort(context, () => context.isFirstDelivery('start')) === false;
}

function offersOrNone(context: HookContext): CanaryOffers {
  const none = { lines: new Map(), room: context.config.brief.maxCharacters };
  // A canary is loaded with our command.
  if (!context.host.words.hasOurCommands) return none;
  return bestEffort(context, () => canaryOffersFor(context)) ?? none;
}

/** Stands in for a ledger that cannot be read, so that the rules are still briefed. */
function emptyTally({ config }: HookContext): PainTally {
  return new PainTally(memoryTables(), config.tickets);
}

/** Stores what the user is about to be told. Returns how many pending tickets are new to them. */
function noteAnnounced(context: HookContext, before: Announced, unhealed: readonly Pain[]): number {
  const { project } = context;
  const planSize = statOf(project.shared(PLAN_PATH))?.size ?? 0;
  const isSamePlan = planSize === before.planSize;
  const topics = (!isSamePlan && bestEffort(context, () => pendingTopics(context, before, planSize))) || before.topics;
  const pains = [...before.pains, ...unhealed.map(({ id }) => id)].slice(-500);
  if (!isSamePlan || unhealed.length > 0)
    writeCache(project.local(ANNOUNCED_FILE), { v: 1, planSize, topics, pains } satisfies Announced);
  const known = new Set(before.topics);
  return topics.filter((topic) => !known.has(topic)).length;
}

/** The L2 pains of other recent sessions that are unhealed, and that the user has not been told of. */
function unhealedPains({ input, now }: HookContext, tally: PainTally, named: readonly string[]): Pain[] {
  const ids = tally.unhealedSince(now.getTime() - UNHEALED_WITHIN_MS).filter((id) => !named.includes(id));
  const own = ids.length > 0 ? tally.painsIn(input.session) : [];
  return ids.flatMap((id) => (own.includes(id) ? [] : (tally.tables.pains.get(id) ?? [])));
}

/** Lists pains by kind and id. Their keys are left out, since those are captured text and cannot be trusted. */
function namesOf(pains: readonly Pain[]): string {
  const names = pains.slice(0, UNHEALED_NAMED).map(({ id, kind }) => `${kind} ${id}`);
  return names.join(', ') + (pains.length > UNHEALED_NAMED ? ` and ${pains.length - UNHEALED_NAMED} more` : '');
}

/** The topics of the plan's pending tickets. Tickets are appended, so only the new end of a grown plan is parsed. */
function pendingTopics({ project }: HookContext, before: Announced, planSize: number): string[] {
  const plan = readPlan(project);
  const from = planSize > before.planSize ? Math.max(0, plan.lastIndexOf('\n## ', before.planSize)) : 0;
  const pending = parseTickets(plan.subarray(from)).flatMap(({ status, topic }) =>
    status === 'PENDING' && topic ? topic : [],
  );
  return from > 0 ? [...new Set([...before.topics, ...pending])] : pending;
}
