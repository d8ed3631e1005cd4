// Gathers the report page's data, which `atlas report --json` prints. Fields may be added, never removed or changed.

import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { costOfCachedRuns } from '../evals/run-cache.ts';
import { DiscoveryCandidate } from '../evolve/discovery/candidate.ts';
import { OUTSIDE_ANY_SESSION } from '../pain/episode.ts';
import { Ledger } from '../pain/ledger/ledger.ts';
import type { SessionEntry } from '../pain/ledger/tally.ts';
import type { Config } from '../project/config/schema.ts';
import type { Project } from '../project/project.ts';
import { workWitness } from '../remedies/trials/summary.ts';
import { type TrialRecord, trialLog } from '../remedies/trials/trial-log.ts';
import { compareText } from '../util/text.ts';
import type { BacktestReport } from './backtest.ts';
import type { FixReport } from './fixes.ts';
import { type FunnelStage, funnelOf } from './funnel.ts';
import type { PainReport } from './pain-report.ts';
import { estimateSavings, type Savings } from './savings.ts';
import type { ScanReport } from './scan.ts';
import { type SkillTrail, skillTrails } from './skill-trails.ts';
import { MADE_UP_MARKER, statusOf } from './status.ts';
import type { ProjectStatus } from './status-json.ts';
import { type SessionPain, type Trend, trendOf } from './trend.ts';

interface Heading {
  name: string;
  madeUp: boolean;
}

interface PainOverview extends Heading {
  at: string;
  sessions: number;
  pains: PainReport[];
  fixes: FixReport[];
  trend: Trend;
  /** Lines of the transcripts, or of the ledger, that could not be read. */
  skippedLines: number;
}

export interface ScanOverview extends PainOverview {
  source: 'scan';
  sessionsByHost: ScanReport['sessionsByHost'];
  backtest?: BacktestReport;
}

export interface ProjectOverview
  extends PainOverview,
    Pick<
      ProjectStatus,
      'lessons' | 'trials' | 'injected' | 'staleSections' | 'tickets' | 'candidates' | 'playbooks' | 'next'
    > {
  source: 'project';
  spent: { runs: number; usd: number };
  avoided: Savings | null;
  funnel: FunnelStage[];
  skills: SkillTrail[];
}

export type Overview = ScanOverview | ProjectOverview;

export function scanOverview(
  heading: Heading,
  { sessions, sessionsByHost, pains, fixes, skippedLines, backtest }: ScanReport,
  history: readonly SessionPain[],
  now: Date,
): ScanOverview {
  const trend = trendOf(history, pains);
  return {
    source: 'scan',
    ...heading,
    at: now.toISOString(),
    ...{ sessions, sessionsByHost, pains, fixes, trend, skippedLines, backtest },
  };
}

export async function projectOverview(
  project: Project,
  config: Config,
  now: Date,
  hasHooks: boolean,
): Promise<ProjectOverview> {
  const ledger = await new Ledger(project, config.tickets).readAll();
  const status = await statusOf(project, config, now, hasHooks, ledger);
  const { pains, fixes, playbooks, lessons, trials, injected, staleSections, tickets, candidates, next } = status;
  const records = trialLog(project).read();
  const didWork = workWitness(records, ledger.tally);
  const starts = records.filter((record) => record.type === 'start').filter((start) => !start.live || didWork(start));
  const { sessions, history } = sessionsOf(project, starts, ledger.sessions);
  return {
    source: 'project',
    name: basename(project.checkout.mainRoot),
    madeUp: existsSync(project.local(MADE_UP_MARKER)),
    at: now.toISOString(),
    ...{ sessions, pains, trend: trendOf(history, pains), lessons, trials, injected },
    skippedLines: ledger.unreadable,
    spent: costOfCachedRuns(project),
    avoided: estimateSavings(status, new Set(starts.flatMap(({ shown }) => shown))),
    ...{ staleSections, tickets, fixes, playbooks },
    funnel: funnelOf(DiscoveryCandidate.all(project, () => now)),
    candidates,
    skills: skillTrails(project),
    next,
  };
}

/** Merges the trial log's sessions, which include painless ones, with the ledger's, whose start may be unlogged. */
function sessionsOf(project: Project, starts: readonly TrialRecord[], inLedger: ReadonlyMap<string, SessionEntry>) {
  const all = new Map<string, SessionPain>();
  for (const { session, at } of starts) if (!all.has(session)) all.set(session, { startedAt: at, episodes: [] });
  // Once the trial log has rotated, the trend uses only its sessions. Older days have only their painful sessions left,
  // and would look worse than they were.
  const hasRotated = existsSync(`${trialLog(project).file}.1`);
  const logged = [...all.values()];
  for (const [session, { marks }] of inLedger) {
    const episodes = Object.values(marks).sort((a, b) => compareText(a.at, b.at));
    if (!episodes[0] || session === OUTSIDE_ANY_SESSION) continue;
    const known = all.get(session);
    if (known) known.episodes = episodes;
    else all.set(session, { startedAt: episodes[0].at, episodes });
  }
  return { sessions: all.size, history: hasRotated ? logged : [...all.values()] };
}
