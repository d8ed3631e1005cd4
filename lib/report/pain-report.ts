// A pain as `--json` shows it. Fields may be added, never removed or changed.

import { isReadByAgent } from '../hosts/agent-session.ts';
import { headingOf, isMinor } from '../pain/episode.ts';
import { type HostPart, hostPartOf, hostsOf } from '../pain/host-scope.ts';
import type { PainLevel } from '../pain/kinds/definition.ts';
import type { PainKind } from '../pain/kinds/table.ts';
import type { PainStatus } from '../pain/ledger/records.ts';
import { costliestFirst, type Pain, remedyOf } from '../pain/ledger/tally.ts';
import { chooseCure } from '../remedies/fixes/choose-cure.ts';
import { type CauseReport, causesOf, reportCauses } from '../remedies/instructions/find-causes.ts';
import { lessonSentence } from '../remedies/lessons/lesson.ts';
import { lessonStatusOf } from '../remedies/lessons/lesson-status.ts';
import type { ProjectEvidence } from '../remedies/lessons/read-evidence.ts';
import { unansweredOffers } from '../remedies/remember.ts';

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
  /** The latest line of output that said what went wrong. */
  error: string | null;
  /** What an agent may be told. Null if there is nothing true and safe to say. */
  lesson: string | null;
  /** The latest way in which the agent got round a guard, and the number of sessions in which it did. An agent gets no `text`. */
  bypass: NonNullable<Pain['bypass']> | null;
  /** Whether nobody could act on the pain, as with a search for a common word. */
  minor: boolean;
  /** The lines of the instruction files that send the agent into the pain. */
  causes: CauseReport[];
  /** Whether `atlas fix` has a cure to offer. */
  fixable: boolean;
  /** The hosts under which the pain was met. */
  hosts: string[];
  /** The part of a host that the pain is about, which keeps its lesson from other hosts. */
  hostPart: HostPart | null;
}

export function reportPain(pain: Pain, evidence: ProjectEvidence): PainReport {
  const { id, kind, key, sessions, count, status, fixes, bypass } = pain;
  const { tally, instructions } = evidence;
  const taught = lessonStatusOf(id, evidence);
  const retired = taught?.retirement?.cause;
  const causes = instructions && retired !== 'contradicted' ? causesOf(pain, instructions) : [];
  const mayBeFixable = instructions && (taught !== undefined || causes.length > 0);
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
    problem: headingOf(pain),
    remedy: remedyOf(pain) ?? null,
    firstSeen: pain.firstAt,
    lastSeen: pain.lastAt,
    ticket: tally.tables.topics.get(pain.topic)?.ticket ?? null,
    error: pain.error ?? null,
    lesson: taught && (!retired || retired === 'fixed') ? lessonSentence([taught.lesson]) : null,
    bypass: bypass?.sessions ? { ...bypass, text: isReadByAgent() ? '' : bypass.text } : null,
    minor: isMinor(pain),
    causes: reportCauses(causes),
    fixable: mayBeFixable === true && chooseCure(pain, evidence, instructions, false).way !== 'none',
    hosts: hostsOf(pain),
    hostPart: hostPartOf(pain) ?? null,
  };
}

export function reportPains(pains: Iterable<Pain>, evidence: ProjectEvidence): PainReport[] {
  const sorted = [...pains].sort(costliestFirst);
  const offered = evidence.instructions ? unansweredOffers(sorted, evidence.instructions).map(({ id }) => id) : [];
  return sorted.map((pain) => ({ ...reportPain(pain, evidence), ...(offered.includes(pain.id) && { fixable: true }) }));
}
