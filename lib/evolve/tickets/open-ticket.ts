// Chooses the ticket to work on, and gathers its pains, its evidence and the log of the current round.

import { Ledger } from '../../pain/ledger/ledger.ts';
import type { EpisodeTotals, Pain } from '../../pain/ledger/tally.ts';
import type { Config } from '../../project/config/schema.ts';
import { PLAN_PATH } from '../../project/paths.ts';
import type { Project } from '../../project/project.ts';
import { readLessonEvidence } from '../../remedies/lessons/read-evidence.ts';
import { cureSentence } from '../../remedies/tickets/cheapest-cure.ts';
import { currentCure, painsOfTicket } from '../../remedies/tickets/current-cure.ts';
import {
  artifactIn,
  fieldOfTicket,
  parseTickets,
  type Ticket,
  type TicketArtifact,
  type TicketCure,
} from '../../remedies/tickets/overnight-plan.ts';
import { readPlan } from '../../remedies/tickets/ticket-filer.ts';
import { UserError } from '../../util/errors.ts';
import { toStorableText } from '../../util/redact.ts';
import type { Clock } from '../../util/time.ts';
import { ticketHolder } from '../discovery/tickets-in-hand.ts';
import { type PainEvidence, painEvidenceOf, type Rubric, rubricOf } from '../drafts/evidence.ts';
import { WorkLog } from '../loop/work-log.ts';
import { requireFreshSession } from './fresh-session.ts';
import { whySettled } from './settled.ts';

const CURES_NAMED = 5;

export interface TicketWork {
  ticket: Ticket;
  /** The ticket's identity, which stays the same when it is renumbered. */
  topic: string;
  artifact: TicketArtifact;
  /** The open pains that the ticket covers, its own first. */
  pains: Pain[];
  /** All that a drafter is told of the ticket. */
  evidence: PainEvidence & { constraints?: string };
  rubric?: Rubric;
  cure: TicketCure;
  /** What the ticket's pains have cost in all. */
  totals?: EpisodeTotals;
  /** Why no fix is needed any more, if none is. */
  settled?: string;
  log: WorkLog;
  /** How often a fix for this ticket has come to the held-out gate, counting this round. */
  attempt: number;
}

function topicOf({ topic, number }: Ticket): string {
  return topic ?? `n${number}`;
}

export function sameTicket(a: Ticket, b: Ticket): boolean {
  return topicOf(a) === topicOf(b);
}

function roundsOf(project: Project, clock: Clock, ticket: Ticket): WorkLog[] {
  return WorkLog.numbered(project, clock, `ticket-${topicOf(ticket)}-`);
}

/** Picks the ticket in progress, or else the first pending one that is half done, or untried and `isDue`. */
function nextTicket(
  project: Project,
  clock: Clock,
  tickets: readonly Ticket[],
  isDue: (ticket: Ticket) => boolean,
): Ticket | undefined {
  const isWaiting = (ticket: Ticket): boolean => {
    if (ticket.status !== 'PENDING') return false;
    const round = roundsOf(project, clock, ticket).at(-1);
    return round ? !round.isDone : isDue(ticket);
  };
  return tickets.find(({ status }) => status === 'IN_PROGRESS') ?? tickets.find(isWaiting);
}

/** Finds a ticket by its number or its pain's id. Throws unless it is open. */
function namedTicket(tickets: readonly Ticket[], typed: string): Ticket {
  const word = typed.replace(/^#/, '').toLowerCase();
  const [ticket, second] = tickets.filter(
    ({ number, pain }) => String(number) === word || (word.length >= 6 && pain?.startsWith(word)),
  );
  if (!ticket) throw new UserError(`${PLAN_PATH} has no such ticket. Give its number, or its pain's id.`);
  if (second) throw new UserError(`${PLAN_PATH} has two tickets with that number. Give the pain's id instead.`);
  if (ticket.status !== 'PENDING' && ticket.status !== 'IN_PROGRESS')
    throw new UserError(
      `Ticket #${ticket.number} is ${ticket.status ?? 'of no known status'}. Set it to PENDING in ${PLAN_PATH} to work on it.`,
    );
  return ticket;
}

/** Says of each pending ticket that `atlas evolve` passes over what its cheapest cure is. */
export async function cheaperCures(project: Project, config: Config): Promise<string[]> {
  const { tally } = await new Ledger(project, config.tickets).readAll();
  const known = readLessonEvidence(project, config, tally);
  const lines = parseTickets(readPlan(project)).flatMap((ticket) => {
    const cure = ticket.status === 'PENDING' && currentCure(ticket, known);
    return cure && cure !== 'forge' ? cureSentence(ticket.number, cure) : [];
  });
  const more = lines.length - CURES_NAMED;
  return [...lines.slice(0, CURES_NAMED), ...(more > 0 ? [`${PLAN_PATH} names the cure of ${more} more.`] : [])];
}

/** Opens a ticket for work, and writes nothing. Undefined where no ticket is waiting. */
export async function openTicket(
  project: Project,
  config: Config,
  clock: Clock,
  typed?: string,
  session?: string,
): Promise<TicketWork | undefined> {
  const { tally, episodes } = await new Ledger(project, config.tickets).readAll(() => true);
  const isOwn = (ticket: Ticket): boolean =>
    session !== undefined && tally.tables.topics.get(topicOf(ticket))?.filedIn === session;
  const taken = WorkLog.all(project, clock, 'ticket-').find(({ starts }) =>
    starts.some((start) => session && start.session === session),
  );
  const isTaken = (ticket: Ticket): boolean => taken?.id.startsWith(`ticket-${topicOf(ticket)}-`) ?? true;
  const plan = readPlan(project);
  const tickets = parseTickets(plan);
  const holderOf = ticketHolder(project, clock);
  const allowed = tickets.filter((one) => !isOwn(one) && isTaken(one) && !holderOf(one));
  const known = readLessonEvidence(project, config, tally);
  const settledAs = (one: Ticket): string | undefined => whySettled(painsOfTicket(one, tally), known);
  // A ticket that we closed before was reopened by a person, who wants it forged.
  const wasReopened = (one: Ticket): boolean => tally.tables.topics.get(topicOf(one))?.closedAt !== undefined;
  const isDue = (one: Ticket): boolean =>
    currentCure(one, known) === 'forge' || (!wasReopened(one) && settledAs(one) !== undefined);
  const ticket = typed === undefined ? nextTicket(project, clock, allowed, isDue) : namedTicket(tickets, typed);
  if (taken && (!ticket || !isTaken(ticket) || taken.isDone))
    throw new UserError('This session has had its one ticket. Start a new session for another.');
  if (!ticket) return undefined;
  if (holderOf(ticket)) throw new UserError(`Ticket #${ticket.number} is not forged twice. ${holderOf(ticket)}`);
  if (isOwn(ticket))
    throw new UserError(`This session filed ticket #${ticket.number}, so it may not work on it. Start a new session.`);
  if (session && !taken) requireFreshSession(project, session);

  const topic = topicOf(ticket);
  const all = painsOfTicket(ticket, tally);
  const open = all.filter(({ status }) => status === 'open');
  const [lead, ...related] = open.length === 0 && wasReopened(ticket) ? all : open;
  const own = episodes.filter((episode) => episode.topic === topic);
  const written = (name: string): string | undefined =>
    toStorableText(fieldOfTicket(plan, ticket, name), 1000) || undefined;
  const evidence = lead
    ? painEvidenceOf([lead, ...related], own)
    : { problem: written('pain point') ?? '', episodes: [] };
  const finished = roundsOf(project, clock, ticket).filter(({ isDone }) => isDone);
  return {
    ticket,
    topic,
    artifact: artifactIn(written('expected artifact') ?? ''),
    pains: lead ? [lead, ...related] : [],
    evidence: { ...evidence, constraints: written('constraints') },
    rubric: lead && rubricOf([lead, ...related], own),
    cure: currentCure(ticket, known),
    totals: tally.tables.topics.get(topic),
    settled: wasReopened(ticket) ? undefined : settledAs(ticket),
    log: new WorkLog(project, `ticket-${topic}-${finished.length + 1}`, clock),
    attempt: finished.filter((round) => round.passed('gate')).length + 1,
  };
}
