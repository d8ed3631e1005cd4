// The gaps that this machine's telemetry shows.

import { OUTSIDE_ANY_SESSION } from '../../../pain/episode.ts';
import { Ledger } from '../../../pain/ledger/ledger.ts';
import type { Config } from '../../../project/config/schema.ts';
import type { Project } from '../../../project/project.ts';
import { standingFixes } from '../../../remedies/fixes/in-force.ts';
import { type Habits, readHabits } from '../../../remedies/habits/habit-log.ts';
import { isSameRequest } from '../../../remedies/habits/same-request.ts';
import { verifierFor } from '../../../remedies/lessons/verify.ts';
import { parseTickets, type Ticket } from '../../../remedies/tickets/overnight-plan.ts';
import { readPlan } from '../../../remedies/tickets/ticket-filer.ts';
import { trialLog } from '../../../remedies/trials/trial-log.ts';
import { compareText } from '../../../util/text.ts';
import { WorkLog } from '../../loop/work-log.ts';
import type { Gap } from '../gap.ts';
import { livePlaybooks } from '../playbooks/live-playbooks.ts';
import { correctionLeads } from './corrections.ts';
import { type GapLead, gapOf, MIN_SESSIONS, sessionsIn } from './counting.ts';
import { givenByInstructions } from './in-instructions.ts';
import { needLeads } from './needs.ts';
import { painLeads, taughtBy } from './pains.ts';
import { requestLeads } from './requests.ts';
import { sequenceLeads } from './sequences.ts';

interface LocalGaps {
  gaps: Gap[];
  /** What each gap was made from. */
  leads: GapLead[];
  sessions: number;
  /** The ids of topics whose ticket was taken up, and of pains that were resolved or dismissed. */
  settled: Set<string>;
}

export async function localGaps(project: Project, config: Config, now: Date): Promise<LocalGaps> {
  const { pains, episodes } = await new Ledger(project, config.tickets).readAll(() => true);
  episodes.sort((a, b) => compareText(a.at, b.at));
  const stored = [...readHabits(project).values()].sort((a, b) => compareText(a.at, b.at));
  const habits = config.habits.requests ? stored : stored.map(withoutPrompts);
  const trials = trialLog(project).read();
  const worked = trials.filter((record) => record.type === 'end' && record.calls > 0);
  const sessions = sessionsIn(
    [...habits, ...episodes, ...worked].filter(({ session }) => session !== OUTSIDE_ANY_SESSION),
  );
  const isTakenUp = ({ status, topic }: Ticket): boolean =>
    status !== 'PENDING' || WorkLog.numbered(project, () => now, `ticket-${topic}-`).some(({ isDone }) => !isDone);
  const settled = new Set([
    ...parseTickets(readPlan(project)).flatMap((ticket) => (ticket.topic && isTakenUp(ticket) ? ticket.topic : [])),
    ...pains.filter(({ status }) => status !== 'open').map(({ id }) => id),
  ]);
  const unsettled = pains.filter(({ topic }) => !settled.has(topic));
  const corrections = episodes.filter(({ kind, topic }) => kind === 'correction' && !settled.has(topic));
  const requests = requestLeads(habits, givenByInstructions(project));
  const isPartOfRequest = ({ commands = [] }: GapLead): boolean =>
    requests.some((request) => commands.filter((command) => request.commands?.includes(command)).length > 1);
  // A group's id changes when its first request rotates out of the log, so a playbook is also matched by its requests.
  const served = livePlaybooks(project).flatMap((playbook) => playbook.requests);
  const isServed = ({ requests = [] }: GapLead): boolean =>
    2 * requests.filter((one) => served.some((other) => isSameRequest(one, other))).length > requests.length;
  const leads = [
    ...painLeads(unsettled, episodes, verifierFor(project.checkout.root), taughtBy(trials, standingFixes(project))),
    ...sequenceLeads(habits, episodes).filter((lead) => !isPartOfRequest(lead)),
    ...requests.filter((lead) => !isServed(lead)),
    ...correctionLeads(corrections, habits),
    ...needLeads(project, habits),
  ]
    .filter(({ sightings }) => sessionsIn(sightings) >= MIN_SESSIONS)
    .sort((a, b) => compareText(a.id, b.id));
  return { gaps: leads.map((lead) => gapOf(lead, sessions, now)), leads, sessions, settled };
}

/** Leaves out what was stored of prompts before `habits.requests` was turned off. */
function withoutPrompts(habits: Habits): Habits {
  return { ...habits, requests: [], turns: habits.turns?.map((turn) => ({ ...turn, corrections: undefined })) };
}
