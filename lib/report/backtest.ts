// Replays sessions in time order, and asks of each repeated pain whether the brief would have named it.

import type { HostName } from '../hosts/host-names.ts';
import { type Episode, isMinor } from '../pain/episode.ts';
import { holdsUnder } from '../pain/host-scope.ts';
import { memoryTables, PainTally } from '../pain/ledger/tally.ts';
import type { ReplayedSession } from '../pain/replay-sessions.ts';
import type { Config } from '../project/config/schema.ts';
import { briefText, chooseLessons, groupByLine } from '../remedies/lessons/choose-brief.ts';
import { outcomesIn } from '../remedies/lessons/lesson.ts';
import type { LessonEvidence } from '../remedies/lessons/lesson-status.ts';
import { addContradictions, emptySummary, lessonRecord } from '../remedies/trials/summary.ts';
import { compareText } from '../util/text.ts';

export interface BacktestReport {
  /** Pains that an earlier session had also met, counted once per session. Minor pain is left out. */
  repeats: number;
  foreseen: number;
  share: number | null;
  /** Sessions whose brief was not empty. The sizes and line counts below cover only these. */
  briefed: number;
  meanCharacters: number;
  maxCharacters: number;
  lines: number;
  /** Lines that named no pain which struck that session. */
  unusedLines: number;
  briefs: { session: string; text: string }[];
}

export class Backtest {
  readonly #evidence: LessonEvidence;
  readonly #maxCharacters: number;
  readonly #tally: PainTally;
  readonly #trials = emptySummary();
  readonly #seen = new Set<string>();
  readonly #everBriefed = new Set<string>();
  /** Episodes and contradictions not yet counted. A session learns only of those that came before its start. */
  #pending: { at: string; learn(): void }[] = [];
  readonly #totals = { repeats: 0, foreseen: 0, lines: 0, unusedLines: 0 };
  readonly #briefs: BacktestReport['briefs'] = [];

  constructor(config: Config) {
    this.#maxCharacters = config.brief.maxCharacters;
    this.#tally = new PainTally(memoryTables(), config.tickets);
    // Lessons are not verified, since that day's checkout is gone. Only a later call can show that one no longer held.
    this.#evidence = { tally: this.#tally, trials: this.#trials, rules: [], verify: () => undefined, config };
  }

  add({ session, agents, episodes }: ReplayedSession): void {
    const events = agents.flat();
    const start = session.startedAt;
    const isPast = ({ at }: { at: string }): boolean => at <= start;
    for (const { learn } of this.#pending.filter(isPast).sort((a, b) => compareText(a.at, b.at))) learn();
    this.#pending = this.#pending.filter((entry) => !isPast(entry));

    const lessons = chooseLessons({ ...this.#evidence, host: session.host }, this.#maxCharacters).map(
      ({ lesson }) => lesson,
    );
    this.#briefs.push({ session: session.id, text: briefText(lessons) });
    const pains = new Set(episodes.filter((episode) => !isMinor(episode)).map(({ pain }) => pain));
    for (const line of groupByLine(lessons)) {
      this.#totals.lines++;
      if (!line.some(({ id }) => pains.has(id))) this.#totals.unusedLines++;
    }
    for (const pain of pains) {
      if (this.#seen.has(pain)) this.#totals.repeats++;
      if (lessons.some(({ id }) => id === pain)) this.#totals.foreseen++;
      this.#seen.add(pain);
    }

    if (events.some(({ type }) => type === 'call'))
      this.#countSession(start, session.host, new Set(lessons.map(({ id }) => id)));
    // An episode counts as known only from its last call, since it includes the fix that was found then.
    const times = new Map(events.map(({ id, at }) => [id, at]));
    const knownAt = ({ at, calls, fix }: Episode): string =>
      [...calls, ...(fix ? [fix.call] : [])]
        .map((id) => times.get(id) ?? at)
        .sort(compareText)
        .at(-1) ?? at;
    for (const episode of episodes)
      this.#pending.push({ at: knownAt(episode), learn: () => this.#tally.apply({ type: 'episode', ...episode }) });
    for (const [id, at] of Object.entries(outcomesIn(events, [this.#tally]).contradicted))
      this.#pending.push({ at, learn: () => addContradictions(this.#trials, { [id]: at }, this.#tally) });
  }

  /** As in a live project, a lesson that has dropped out of the brief retires if its pain then stays away. */
  #countSession(start: string, host: HostName, briefed: ReadonlySet<string>): void {
    this.#trials.starts.push(Date.parse(start));
    for (const id of briefed) this.#everBriefed.add(id);
    for (const id of this.#everBriefed) {
      const pain = this.#tally.tables.pains.get(id);
      if (briefed.has(id) || (pain && !holdsUnder(pain, host))) continue;
      const record = lessonRecord(this.#trials, id, this.#tally);
      const since = pain?.lastAt ?? '';
      record.quiet = { since, shown: 0, withheld: 1 + (record.quiet.since === since ? record.quiet.withheld : 0) };
    }
  }

  report(): BacktestReport {
    const { repeats, foreseen, lines, unusedLines } = this.#totals;
    const sizes = this.#briefs.map(({ text }) => text.length).filter((size) => size > 0);
    return {
      repeats,
      foreseen,
      share: repeats > 0 ? foreseen / repeats : null,
      briefed: sizes.length,
      meanCharacters: Math.round(sizes.reduce((sum, size) => sum + size, 0) / (sizes.length || 1)),
      maxCharacters: sizes.reduce((most, size) => Math.max(most, size), 0),
      lines,
      unusedLines,
      briefs: this.#briefs,
    };
  }
}
