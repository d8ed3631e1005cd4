import { existsSync } from 'node:fs';
import { ticketHolder } from '../evolve/discovery/tickets-in-hand.ts';
import { WorkLog } from '../evolve/loop/work-log.ts';
import { waitingWork } from '../evolve/loop/work-summary.ts';
import { Ledger } from '../pain/ledger/ledger.ts';
import type { SessionEntry } from '../pain/ledger/tally.ts';
import { historyFiles } from '../pain/search-history.ts';
import type { Config } from '../project/config/schema.ts';
import { recentFaults } from '../project/diagnostics/faults.ts';
import { lastHeartbeat } from '../project/diagnostics/heartbeat.ts';
import type { Project } from '../project/project.ts';
import { standingFixes } from '../remedies/fixes/in-force.ts';
import type { LessonEvidence } from '../remedies/lessons/lesson-status.ts';
import { readLessonEvidence } from '../remedies/lessons/read-evidence.ts';
import { checkMap } from '../remedies/map/staleness.ts';
import { readOutages } from '../remedies/outages/outage.ts';
import { cureIfOpen } from '../remedies/tickets/current-cure.ts';
import { parseTickets } from '../remedies/tickets/overnight-plan.ts';
import { readPlan } from '../remedies/tickets/ticket-filer.ts';
import { forEachRecord } from '../storage/read-lines.ts';
import { DAY_MS } from '../util/time.ts';
import { awaitingSignOff, discoveryStatus } from './discovery-status.ts';
import { type FixReport, reportFixes } from './fixes.ts';
import { reportLessons } from './lessons.ts';
import { nextStep } from './next-step.ts';
import { reportPains } from './pain-report.ts';
import { findPastSessions } from './past-sessions/past-sessions.ts';
import { reportPlaybooks } from './playbooks.ts';
import { scan } from './scan.ts';
import type { ProjectStatus } from './status-json.ts';

/** A file in the demo project's private folder. It makes every report of that project say that it is made up. */
export const MADE_UP_MARKER = 'made-up';

/** Gathers what `atlas status` shows. A caller that has read the ledger already passes it as `read`. */
export async function statusOf(
  project: Project,
  config: Config,
  now: Date,
  hasHooks: boolean,
  read?: Awaited<ReturnType<Ledger['readAll']>>,
): Promise<ProjectStatus> {
  const { tally, pains, sessions } = read ?? (await new Ledger(project, config.tickets).readAll());
  const map = await checkMap(project, { tags: config.map.tags, writes: 'nothing', waitMs: 0 });
  let searches = 0;
  for (const file of historyFiles(project)) {
    forEachRecord(file, (record) => {
      if (record) searches++;
    });
  }
  const tickets = parseTickets(readPlan(project));
  const faults = recentFaults(project, now);
  const evidence = readLessonEvidence(project, config, tally);
  const status = {
    participation: project.participation(),
    lastHook: lastHeartbeat(project)?.toISOString() ?? null,
    searches,
    episodes: pains.reduce((sum, { count }) => sum + count, 0),
    pains: reportPains(pains, evidence),
    fixes: fixesIn(project, config, sessions, evidence),
    tickets: tickets.map((one) => ({
      number: one.number,
      pain: one.pain ?? null,
      status: one.status ?? null,
      cure: cureIfOpen(one, evidence),
    })),
    waiting: waitingWork(project, () => now),
    candidates: discoveryStatus(project, now).candidates,
    playbooks: reportPlaybooks(project, sessions),
    staleSections: map?.sections.filter(({ state }) => state === 'stale').map(({ title }) => title) ?? [],
    ...reportLessons(project, evidence, pains),
    outages: readOutages(project).flatMap(({ channel, isOver }) => (isOver ? [] : channel)),
    faults: faults.reduce((sum, { count }) => sum + count, 0),
  };
  const isFailing = faults.some(({ lastAt }) => now.getTime() - Date.parse(lastAt) < DAY_MS);
  const rounds = WorkLog.all(project, () => now, 'ticket-');
  // A kept demo project has no hooks, since its temporary home is gone, and should not be told to install them.
  const lacksHooks = !hasHooks && !existsSync(project.local(MADE_UP_MARKER));
  const unsignedName = (logId: string): string | undefined => awaitingSignOff(project, logId, now);
  const holderOf = ticketHolder(project, () => now);
  // A ticket that a candidate or a playbook has in hand is not offered as pending.
  const free = tickets.map((ticket) => (holderOf(ticket) ? { ...ticket, status: undefined } : ticket));
  return { ...status, next: nextStep(status, { lacksHooks, isFailing, tickets: free, rounds, unsignedName }) };
}

/** A project that takes no part has no ledger, so the effect of its fixes is counted in its transcripts. */
function fixesIn(
  project: Project,
  config: Config,
  sessions: ReadonlyMap<string, SessionEntry>,
  evidence: LessonEvidence,
): FixReport[] {
  const fixes = standingFixes(project);
  if (fixes.length === 0) return [];
  if (!project.takesPart())
    return scan(findPastSessions(project.checkout).sessions, config, { project, areOwn: true }).fixes;
  const episodes = [...sessions.values()].flatMap(({ marks }) => Object.values(marks));
  return reportFixes(fixes, episodes, evidence.trials.starts, evidence);
}
