// Compares a playbook's occasions before and since its install. Fields may be added, never removed or changed.

import { livePlaybooks } from '../evolve/discovery/playbooks/live-playbooks.ts';
import type { SessionEntry } from '../pain/ledger/tally.ts';
import type { Project } from '../project/project.ts';
import { type Habits, readHabits, type Turn } from '../remedies/habits/habit-log.ts';
import { type PlaybookRecord, type PlaybookTotals, totalsOfTurns } from '../remedies/habits/playbook-log.ts';
import { isSameRequest, tellingJobs } from '../remedies/habits/same-request.ts';
import { areAlike, wordHashes } from '../remedies/habits/word-hashes.ts';
import { plural } from '../util/text.ts';

export interface PlaybookReport extends Pick<PlaybookRecord, 'skill' | 'at' | 'gap' | 'kind' | 'before'> {
  since: PlaybookTotals;
  /** How many of the requests since then loaded the skill. */
  used: number;
}

/** The live playbooks, newest first. */
export function reportPlaybooks(project: Project, ledger: ReadonlyMap<string, SessionEntry>): PlaybookReport[] {
  const playbooks = livePlaybooks(project).reverse();
  const habits = playbooks.length > 0 ? [...readHabits(project).values()] : [];
  return playbooks.map((playbook) => {
    const { skill, at, gap, kind, before, pains, lookups } = playbook;
    const occasionsIn = (session: Habits): Turn[] =>
      session.turns?.filter((turn) => turn.at > at && isOccasion(playbook, turn, session)) ?? [];
    const metGap = (session: Habits): boolean =>
      countsRequests(playbook)
        ? occasionsIn(session).length > 0
        : Object.values(ledger.get(session.session)?.marks ?? {}).some(({ pain }) => pains.includes(pain)) ||
          session.lookups.some((one) => lookups.some((other) => areAlike(wordHashes(one), wordHashes(other))));
    // A session that did no work could not have met the gap.
    const later = habits.filter((session) => session.at > at && session.calls !== 0);
    const turns = habits.flatMap(occasionsIn);
    const since = { ...totalsOfTurns(turns), sessions: later.filter(metGap).length, of: later.length };
    return { skill, at, gap, kind, before, since, used: turns.filter((turn) => turn.skills?.includes(skill)).length };
  });
}

function countsRequests({ kind }: Pick<PlaybookRecord, 'kind'>): boolean {
  return kind === 'request' || kind === 'sequence';
}

function isOccasion({ skill, requests, commands }: PlaybookRecord, turn: Turn, session: Habits): boolean {
  if (turn.skills?.includes(skill)) return true;
  if (commands.length > 0) return commands.every((command) => turn.jobs.includes(command));
  const words = session.requests[turn.request ?? -1]?.words;
  return !!words && requests.some((known) => isSameRequest(known, { words, jobs: tellingJobs(turn) }));
}

/** Words the comparison. It is no trial, since the work may have changed too, so it is called an observation. */
export function playbookLine(playbook: PlaybookReport): string {
  const { skill, before, since, used, at } = playbook;
  const isQuiet = countsRequests(playbook) ? since.requests === 0 : since.of === 0;
  if (isQuiet) return `Playbook ${skill}: nothing to compare since ${at.slice(0, 10)}.`;
  const opening = `Playbook ${skill}, an observation:`;
  if (!countsRequests(playbook))
    return `${opening} its gap came up in ${before.sessions} of ${plural(before.of, 'session')} before, and in ${since.sessions} of ${since.of} since.`;
  const each = (measure: 'calls' | 'wrongTurns' | 'corrections'): string =>
    [before, since]
      .map((totals) => (totals.requests > 0 ? Number((totals[measure] / totals.requests).toFixed(1)) : '?'))
      .join(' → ');
  return `${opening} ${plural(before.requests, 'request')} before, ${since.requests} since (${used} used it). Each: ${each('calls')} calls, ${each('wrongTurns')} wrong turns, ${each('corrections')} corrections.`;
}
