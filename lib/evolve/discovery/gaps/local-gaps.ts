// The gaps that this machine's telemetry shows.

import { OUTSIDE_ANY_SESSION } from '../../../pain/episode.ts';
import { Ledger } from '../../../pain/ledger/ledger.ts';
import type { Config } from '../../../project/config/schema.ts';
import type { Project } from '../../../project/project.ts';
import { readHabits } from '../../../remedies/habits/habit-log.ts';
import { verifierFor } from '../../../remedies/lessons/verify.ts';
import { parseTickets } from '../../../remedies/tickets/overnight-plan.ts';
import { readPlan } from '../../../remedies/tickets/ticket-filer.ts';
import { trialLog } from '../../../remedies/trials/trial-log.ts';
import { compareText } from '../../../util/text.ts';
import type { Gap } from '../gap.ts';
import { gapOf, MIN_SESSIONS, sessionsIn } from './counting.ts';
import { needLeads } from './needs.ts';
import { painLeads } from './pains.ts';
import { correctionLeads, requestLeads } from './requests.ts';
import { sequenceLeads } from './sequences.ts';

interface LocalGaps {
  /** The gaps that have no ticket, costliest first. */
  gaps: Gap[];
  sessions: number;
  /** The ids of topics and pains that have a ticket, or were resolved or dismissed. */
  settled: Set<string>;
}

export async function localGaps(project: Project, config: Config): Promise<LocalGaps> {
  const { pains, episodes } = await new Ledger(project, config.tickets).readAll(() => true);
  episodes.sort((a, b) => compareText(a.at, b.at));
  const habits = [...readHabits(project).values()].sort((a, b) => compareText(a.at, b.at));
  const worked = trialLog(project)
    .read()
    .filter((record) => record.type === 'end' && record.calls > 0);
  const sessions = sessionsIn(
    [...habits, ...episodes, ...worked].filter(({ session }) => session !== OUTSIDE_ANY_SESSION),
  );
  const settled = new Set([
    ...parseTickets(readPlan(project)).flatMap(({ topic }) => topic ?? []),
    ...pains.filter(({ status }) => status !== 'open').map(({ id }) => id),
  ]);
  const unsettled = pains.filter(({ topic }) => !settled.has(topic));
  const leads = [
    ...painLeads(unsettled, episodes, verifierFor(project.checkout.root)),
    ...sequenceLeads(habits),
    ...(config.habits.requests ? requestLeads(habits) : []),
    ...correctionLeads(episodes.filter(({ kind, topic }) => kind === 'correction' && !settled.has(topic))),
    ...needLeads(project, habits),
  ];
  const gaps = leads
    .filter(({ sightings }) => sessionsIn(sightings) >= MIN_SESSIONS)
    .sort((a, b) => (b.cost ?? b.sightings.length) - (a.cost ?? a.sightings.length) || compareText(a.id, b.id))
    .map((lead) => gapOf(lead, sessions));
  return { gaps, sessions, settled };
}
