// What `atlas status --json` prints.

import type { WaitingWork } from '../evolve/loop/work-summary.ts';
import type { Participation } from '../project/project.ts';
import type { TicketCure, TicketStatus } from '../remedies/tickets/overnight-plan.ts';
import type { DiscoveryStatus } from './discovery-status.ts';
import type { FixReport } from './fixes.ts';
import type { InjectedTotals, LessonReport, TrialReport } from './lessons.ts';
import type { PainReport } from './pain-report.ts';
import type { PlaybookReport } from './playbooks.ts';

export interface ProjectStatus {
  participation: Participation;
  lastHook: string | null;
  /** The number of searches in the search history. It rotates, so old searches drop out. */
  searches: number;
  episodes: number;
  pains: PainReport[];
  fixes: FixReport[];
  tickets: { number: number; pain: string | null; status: TicketStatus | null; cure: TicketCure | null }[];
  /** Unattended work that has stopped and needs a person, oldest first. */
  waiting: WaitingWork[];
  candidates: DiscoveryStatus['candidates'];
  playbooks: PlaybookReport[];
  staleSections: string[];
  lessons: LessonReport[];
  /** The trials of all lessons, pooled. */
  trials: TrialReport;
  injected: InjectedTotals;
  /** The search channels that are down. */
  outages: string[];
  /** The number of hook faults in the last week. */
  faults: number;
  next: string;
}
