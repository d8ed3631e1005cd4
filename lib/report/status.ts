import { existsSync } from 'node:fs';
import type { Config } from '../base/config.ts';
import { recentFaults } from '../base/fault-reports.ts';
import { lastBeat } from '../base/heartbeat.ts';
import { forEachRecord } from '../base/log.ts';
import type { Participation, Project } from '../base/project.ts';
import { DAY_MS } from '../base/time.ts';
import { type Waiting, waitingWork } from '../evolve/loop/overview.ts';
import { WorkLog } from '../evolve/loop/work-log.ts';
import { readOutages } from '../heal/diagnosis/outage.ts';
import { checkMap } from '../heal/map/staleness.ts';
import { parseTickets, type TicketStatus } from '../heal/tickets/plan.ts';
import { readPlan } from '../heal/tickets/ticket-desk.ts';
import { Ledger } from '../pain/ledger.ts';
import { historyFiles } from '../pain/search-history.ts';
import { type DiscoveryStatus, discoveryStatus } from './discovery.ts';
import { type Injected, type LessonReport, reportLessons, type TrialReport } from './lessons.ts';
import { nextStep } from './next-step.ts';
import { type PainReport, reportPains } from './pain-report.ts';

/** In the private folder of the demo's project, so that any later report of it is labelled too. */
export const MADE_UP_MARKER = 'made-up';

export interface Status {
  participation: Participation;
  lastHook: string | null;
  /** In the history, which rotates. */
  searches: number;
  episodes: number;
  pains: PainReport[];
  tickets: { number: number; pain: string | null; status: TicketStatus | null }[];
  /** Unattended work that has stopped and needs a person, oldest first. */
  waiting: Waiting[];
  candidates: DiscoveryStatus['candidates'];
  staleSections: string[];
  lessons: LessonReport[];
  /** Every lesson's sessions together. */
  trials: TrialReport;
  injected: Injected;
  /** The channels that are down. */
  outages: string[];
  /** In the last week. */
  faults: number;
  next: string;
}

/** `read` is the ledger, where the caller has read it already. */
export async function statusOf(
  project: Project,
  config: Config,
  now: Date,
  hasHooks: boolean,
  read?: Awaited<ReturnType<Ledger['readAll']>>,
): Promise<Status> {
  const { tally, pains } = read ?? (await new Ledger(project, config.tickets).readAll());
  const map = await checkMap(project, { tags: config.map.tags, writes: 'nothing', waitMs: 0 });
  let searches = 0;
  for (const file of historyFiles(project)) {
    forEachRecord(file, (record) => {
      if (record) searches++;
    });
  }
  const tickets = parseTickets(readPlan(project));
  const faults = recentFaults(project, now);
  const status = {
    participation: project.participation(),
    lastHook: lastBeat(project)?.toISOString() ?? null,
    searches,
    episodes: pains.reduce((sum, { count }) => sum + count, 0),
    pains: reportPains(pains, tally),
    tickets: tickets.map(({ number, pain, status }) => ({
      number,
      pain: pain ?? null,
      status: status ?? null,
    })),
    waiting: waitingWork(project, () => now),
    candidates: discoveryStatus(project, now).candidates,
    staleSections: map?.sections.filter(({ state }) => state === 'stale').map(({ title }) => title) ?? [],
    ...reportLessons(project, config, tally, pains),
    outages: readOutages(project).flatMap(({ channel, isOver }) => (isOver ? [] : channel)),
    faults: faults.reduce((sum, { count }) => sum + count, 0),
  };
  const isFailing = faults.some(({ lastAt }) => now.getTime() - Date.parse(lastAt) < DAY_MS);
  const rounds = WorkLog.all(project, () => now, 'ticket-');
  // The demo's hooks went with its temporary home.
  const lacksHooks = !hasHooks && !existsSync(project.local(MADE_UP_MARKER));
  return { ...status, next: nextStep(status, { lacksHooks, isFailing, tickets, rounds }) };
}
