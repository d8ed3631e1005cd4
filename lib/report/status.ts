import type { Config } from '../base/config.ts';
import { recentFaults } from '../base/fault-reports.ts';
import { lastBeat } from '../base/heartbeat.ts';
import { forEachRecord } from '../base/log.ts';
import { type Participation, PLAN_PATH, type Project } from '../base/project.ts';
import { type Waiting, waitingWork } from '../evolve/loop/overview.ts';
import { readOutages } from '../heal/diagnosis/outage.ts';
import { checkMap } from '../heal/map/staleness.ts';
import { parseTickets, type TicketStatus } from '../heal/tickets/plan.ts';
import { readPlan } from '../heal/tickets/ticket-desk.ts';
import { Ledger } from '../pain/ledger.ts';
import { historyFiles } from '../pain/search-history.ts';
import { type Injected, type LessonReport, reportLessons, type TrialReport } from './lessons.ts';
import { type PainReport, reportPains } from './pain-report.ts';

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
  const status = {
    participation: project.participation(),
    lastHook: lastBeat(project)?.toISOString() ?? null,
    searches,
    episodes: pains.reduce((sum, { count }) => sum + count, 0),
    pains: reportPains(pains, tally),
    tickets: parseTickets(readPlan(project)).map(({ number, pain, status }) => ({
      number,
      pain: pain ?? null,
      status: status ?? null,
    })),
    waiting: waitingWork(project, () => now),
    staleSections: map?.sections.filter(({ state }) => state === 'stale').map(({ title }) => title) ?? [],
    ...reportLessons(project, config, tally, pains),
    outages: readOutages(project).flatMap(({ channel, isOver }) => (isOver ? [] : channel)),
    faults: recentFaults(project, now).reduce((sum, { count }) => sum + count, 0),
  };
  return { ...status, next: nextStep(status) };
}

function nextStep(status: Omit<Status, 'next'>): string {
  const { participation, lastHook, faults, tickets, staleSections, pains, outages } = status;
  if (participation === 'paused') return 'Run `atlas resume` to go on recording.';
  if (participation !== 'on') return 'Run `atlas init` to opt this project in.';
  if (faults > 0) return 'Run `atlas doctor` to see what went wrong in the hooks.';
  if (outages.length > 0) return 'Run `atlas diagnose`: a search channel is down.';
  const [stopped] = status.waiting;
  if (stopped) return `Run \`atlas loop show ${stopped.name}\`: that work has stopped and waits for you.`;
  if (!lastHook) return 'Start a Claude Code session in this project.';
  const pending = tickets.find(({ status }) => status === 'PENDING');
  if (pending)
    return `Read ticket #${pending.number} in ${PLAN_PATH}. \`atlas evolve ${pending.number}\` forges a fix for it.`;
  if (staleSections.length > 0) return 'Run `atlas map check` to see the stale sections.';
  const recurring = pains.find(({ status, sessions }) => status === 'open' && sessions > 1);
  return recurring ? `Run \`atlas why ${recurring.id}\` to see the costliest pain.` : 'Nothing needs doing.';
}
