// A pain as `--json` shows it. Fields may be added, never removed or changed.
import { problemOf } from '../pain/episode.ts';
import type { PainLevel } from '../pain/kinds/definition.ts';
import type { PainKind } from '../pain/kinds/table.ts';
import type { PainStatus } from '../pain/ledger/records.ts';
import { costliestFirst, type Pain, type PainTally, remedyOf } from '../pain/ledger/tally.ts';

export interface PainReport {
  id: string;
  kind: PainKind;
  key: string;
  sessions: number;
  count: number;
  wasted: number;
  fix: string | null;
  level: PainLevel;
  status: PainStatus;
  problem: string;
  remedy: string | null;
  firstSeen: string;
  lastSeen: string;
  ticket: number | null;
}

export function reportPain(pain: Pain, tally: PainTally): PainReport {
  const { id, kind, key, sessions, count, status, fixes } = pain;
  return {
    id,
    kind,
    key,
    sessions,
    count,
    wasted: Math.round(pain.wasted * 100) / 100,
    fix: fixes[0]?.text ?? null,
    level: tally.levelOf(pain),
    status,
    problem: problemOf(pain),
    remedy: remedyOf(pain) ?? null,
    firstSeen: pain.firstAt,
    lastSeen: pain.lastAt,
    ticket: tally.tables.topics.get(pain.topic)?.ticket ?? null,
  };
}

export function reportPains(pains: Iterable<Pain>, tally: PainTally): PainReport[] {
  return [...pains].sort(costliestFirst).map((pain) => reportPain(pain, tally));
}
