// Running totals over ledger records. A scan keeps the tables in memory, and hooks keep them on disk.
import type { Config } from '../../project/config/schema.ts';
import { shortHash } from '../../util/hash.ts';
import { quoted } from '../../util/quoted.ts';
import { DAY_MS } from '../../util/time.ts';
import { type Episode, isMinor, isSaying, sharedCallKey } from '../episode.ts';
import type { CountedCommand, ObservedFix, PainFacts, PainLevel, PainSubject } from '../kinds/definition.ts';
import { PAIN_KINDS, type PainKind } from '../kinds/table.ts';
import { type Bypass, repairKey, traitsFor, usesRepair } from '../repairs/repair.ts';
import { areAlike } from '../sayings/alike.ts';
import { candidatesFor, indexWords, type WordIndex } from '../sayings/word-index.ts';
import type { LedgerRecord, PainStatus } from './records.ts';

export type TicketThreshold = Pick<Config['tickets'], 'episodes' | 'sessions'>;

export interface EpisodeTotals {
  count: number;
  sessions: number;
  wasted: number;
}

export interface Pain extends EpisodeTotals, PainFacts {
  id: string;
  kind: PainKind;
  key: string;
  topic: string;
  status: PainStatus;
  statusAt?: string;
  /** How many sessions had met the pain when it was last resolved. */
  sessionsWhenResolved?: number;
  /** Digests of the rules that healed the pain in this clone. */
  healedWith?: string[];
  lessonRetired?: boolean;
  firstAt: string;
  lastAt: string;
  /** The number of episodes under each host but the default, which has the rest. */
  otherHosts?: Record<string, number>;
  /** The latest error line. */
  error?: string;
  /** The latest way round a guard, and the number of sessions that took one. */
  bypass?: Omit<Bypass, 'call'> & { sessions: number };
  /** The number of episodes at each of the levels 1 to 4. */
  levels: number[];
  /** For a correction or a standing instruction, the first time that it was said and the latest few. */
  sayings?: Saying[];
}

interface Saying {
  episode: string;
  session: string;
  text: string;
}

/** Related pains, which share one ticket. */
export interface Topic extends EpisodeTotals {
  pains: string[];
  ticket?: number;
  /** The session that filed the topic's ticket. */
  filedIn?: string;
  /** When we closed the topic's ticket. */
  closedAt?: string;
}

/** What is needed to recognise an episode again, and to take it back out of the totals. */
export interface CountedEpisode
  extends Pick<Episode, 'pain' | 'topic' | 'kind' | 'level' | 'calls' | 'wasted' | 'at' | 'commit' | 'host'> {
  /** The episode's `sharedCallKey`. */
  slot: string;
  fix?: string;
  isBypassed?: boolean;
  command?: string;
  digest: string;
}

export interface SessionEntry {
  marks: Record<string, CountedEpisode>;
  /** Whether the session has filed a ticket for recurring pain. It may file only one. */
  filedTicket?: boolean;
}

export interface TallyTable<T> {
  get(key: string): T | undefined;
  set(key: string, value: T): unknown;
}

interface Tables {
  pains: TallyTable<Pain>;
  topics: TallyTable<Topic>;
  sessions: TallyTable<SessionEntry>;
  /** Scores by id for the `recurring`, `unhealed`, `due` and `repeated` lists, so that no hook reads every pain. */
  rankings: TallyTable<Record<string, number>>;
  words: WordIndex;
}

/** A pain seen in this many sessions becomes a lesson. */
export const LESSON_SESSIONS = 2;
/** Among candidates for the brief, a month's age halves a pain's weight. */
const HALF_LIFE_MS = 30 * DAY_MS;

const MAX_FIXES = 6;
const MAX_COMMANDS = 6;
const MAX_SAYINGS = 8;
/** A ranking is trimmed to this length. A pain that is dropped comes back when it next recurs. */
const RANKING_LENGTH = 200;

export function memoryTables() {
  return {
    pains: new Map<string, Pain>(),
    topics: new Map<string, Topic>(),
    sessions: new Map<string, SessionEntry>(),
    rankings: new Map<string, Record<string, number>>(),
    words: new Map<string, string[]>(),
  } satisfies Tables;
}

/** A hash that changes when an episode changes in a way that is worth recording again. */
export function episodeDigest({ pain, level, calls, wasted, subject, fix, bypass, rules }: Episode): string {
  const ending = [fix?.text, fix?.token, bypass?.how, subject.command, subject.cause];
  return shortHash(JSON.stringify([pain, level, calls, wasted, rules, ending]));
}

export class PainTally<T extends Tables = Tables> {
  readonly tables: T;
  readonly #rule: TicketThreshold;

  constructor(tables: T, rule: TicketThreshold) {
    this.tables = tables;
    this.#rule = rule;
  }

  /** Adds a record to the totals. Returns the topics that it changed. */
  apply(record: LedgerRecord): string[] {
    const topics = this.#change(record);
    for (const topic of topics) this.#rankForTicket(topic);
    return topics;
  }

  levelOf(pain: Pain): PainLevel {
    const highest = Math.max(1, pain.levels.findLastIndex((count) => count > 0) + 1) as PainLevel;
    return highest < 3 && !isMinor(pain) && !isSaying(pain) && this.#recurs(pain) ? 3 : highest;
  }

  /** The costliest topic that has earned a ticket and has none. */
  dueTopic(): string | undefined {
    const due = this.tables.rankings.get('due') ?? {};
    const costs = Object.values(due);
    return Object.keys(due)[costs.indexOf(Math.max(...costs))];
  }

  /** The pains that may make a lesson, costliest and latest first. */
  recurringPains(): string[] {
    return ranked(this.tables.rankings.get('recurring') ?? {}).map(([pain]) => pain);
  }

  /** Open pains that have reached L2, and struck after this time. Latest first. */
  unhealedSince(ms: number): string[] {
    return ranked(this.tables.rankings.get('unhealed') ?? {}).flatMap(([pain, lastMs]) => (lastMs > ms ? pain : []));
  }

  /** Open pains whose words, or alike ones, have been said in two sessions. Latest first. */
  repeatedSayings(): string[] {
    return ranked(this.tables.rankings.get('repeated') ?? {}).map(([pain]) => pain);
  }

  /** The corrections and standing instructions whose words are alike to a text. */
  painsAlike(text: string): Pain[] {
    const candidates = candidatesFor(this.tables.words, text).flatMap((id) => this.tables.pains.get(id) ?? []);
    return candidates.filter((pain) => saysAlike(pain, text));
  }

  painsIn(session: string): string[] {
    return [...new Set(Object.values(this.tables.sessions.get(session)?.marks ?? {}).map(({ pain }) => pain))];
  }

  painsOf(topic: string): Pain[] {
    const pains = this.tables.topics.get(topic)?.pains.flatMap((id) => this.tables.pains.get(id) ?? []) ?? [];
    return pains.filter(({ count }) => count > 0).sort(costliestFirst);
  }

  #recurs({ count, sessions }: Pain): boolean {
    return count >= this.#rule.episodes && sessions >= this.#rule.sessions;
  }

  #change(record: LedgerRecord): string[] {
    const { pains, topics, sessions } = this.tables;
    switch (record.type) {
      case 'episode':
        return [...new Set([...this.#remove(record.session, record.id), this.#add(record)])];
      case 'withdrawal':
        return this.#remove(record.session, record.episode);
      case 'status': {
        const pain = pains.get(record.pain);
        if (!pain) return [];
        const sessionsWhenResolved = record.status === 'resolved' ? pain.sessions : pain.sessionsWhenResolved;
        const healedWith = record.rule ? [...(pain.healedWith ?? []), record.rule] : pain.healedWith;
        this.#store({ ...pain, status: record.status, statusAt: record.at, sessionsWhenResolved, healedWith });
        if (isSaying(pain)) this.#rankIfRepeated(pain.id);
        return [pain.topic];
      }
      case 'lesson': {
        const pain = pains.get(record.pain);
        if (pain) this.#store({ ...pain, lessonRetired: record.retired });
        return [];
      }
      case 'closure': {
        const topic = topics.get(record.topic);
        if (topic) topics.set(record.topic, { ...topic, closedAt: record.closed ? record.at : undefined });
        return [];
      }
      case 'ticket': {
        const topic = topics.get(record.topic);
        if (topic) topics.set(record.topic, { ...topic, ticket: record.number, filedIn: record.session });
        if (record.capped)
          sessions.set(record.session, { marks: {}, ...sessions.get(record.session), filedTicket: true });
        return [record.topic];
      }
    }
  }

  #add(episode: Episode): string {
    const { pains, topics, sessions } = this.tables;
    const { id, kind, key, subject, level, calls, wasted, at, commit, fix, host } = episode;
    const none = { count: 0, sessions: 0, wasted: 0 };
    const pain: Pain = pains.get(episode.pain) ?? {
      ...{ id: episode.pain, kind, key, topic: episode.topic, subject, status: 'open' },
      ...{ ...none, firstAt: at, lastAt: at, levels: [0, 0, 0, 0], fixes: [] },
    };
    const topic = topics.get(pain.topic) ?? { ...none, pains: [] };
    const session = sessions.get(episode.session) ?? { marks: {} };
    const counted = { pain: pain.id, topic: pain.topic, kind, level, calls, wasted, at, commit, host };
    const ending = { fix: fix && fixKey(fix), isBypassed: episode.bypass && true, command: commandKey(subject) };
    const mark = { ...counted, ...ending, slot: sharedCallKey(episode), digest: episodeDigest(episode) };

    if (!topic.pains.includes(pain.id)) topic.pains.push(pain.id);
    if (at < pain.firstAt) pain.firstAt = at;
    if (pain.status === 'resolved' && at > (pain.statusAt ?? '')) pain.status = 'open';
    if (at >= pain.lastAt) noteLatest(pain, episode);
    noteCommand(pain, subject);
    noteEnding(pain, episode);
    if (isSaying(pain)) noteSaying(pain, episode);
    this.#count(mark, 1, pain, topic, session);
    session.marks[id] = mark;
    sessions.set(episode.session, session);
    if (isSaying(pain)) {
      indexWords(this.tables.words, subject.name, pain.id);
      this.#rankIfRepeated(pain.id);
    }
    return pain.topic;
  }

  #remove(sessionId: string, episode: string): string[] {
    const { pains, topics, sessions } = this.tables;
    const session = sessions.get(sessionId);
    const mark = session?.marks[episode];
    const pain = mark && pains.get(mark.pain);
    const topic = mark && topics.get(mark.topic);
    if (!session || !mark || !pain || !topic) return [];
    delete session.marks[episode];
    sessions.set(sessionId, session);
    // The last saying stays, so that the same words find this pain and its ticket again.
    if (pain.sayings && pain.count > 1) pain.sayings = pain.sayings.filter((saying) => saying.episode !== episode);
    this.#count(mark, -1, pain, topic, session);
    if (isSaying(pain)) this.#rankIfRepeated(pain.id);
    return [mark.topic];
  }

  /** Adds an episode to its pain's and topic's totals, or subtracts it. `session.marks` must not hold the episode. */
  #count(mark: CountedEpisode, sign: 1 | -1, pain: Pain, topic: Topic, session: SessionEntry): void {
    const others = Object.values(session.marks);
    for (const [totals, field] of [
      [pain, 'pain'],
      [topic, 'topic'],
    ] as const) {
      totals.count += sign;
      totals.wasted += sign * mark.wasted;
      if (!others.some((other) => other[field] === mark[field])) totals.sessions += sign;
    }
    if (mark.host) pain.otherHosts = { ...pain.otherHosts, [mark.host]: (pain.otherHosts?.[mark.host] ?? 0) + sign };
    pain.levels[mark.level - 1] = (pain.levels[mark.level - 1] ?? 0) + sign;
    const fix = pain.fixes.find((known) => fixKey(known) === mark.fix);
    const isFirstIn = (field: 'fix' | 'isBypassed' | 'command'): boolean =>
      !others.some((other) => other.pain === mark.pain && other[field] === mark[field]);
    if (fix) fix.count += sign;
    if (fix && isFirstIn('fix')) fix.sessions += sign;
    if (pain.bypass && mark.isBypassed && isFirstIn('isBypassed')) pain.bypass.sessions += sign;
    const command = pain.commands?.find((known) => commandKey(known) === mark.command);
    if (command && isFirstIn('command')) command.sessions += sign;
    pain.fixes = pain.fixes
      .filter(({ count }) => count > 0)
      .sort((a, b) => b.count - a.count)
      .slice(0, MAX_FIXES);
    this.#store(pain);
    this.tables.topics.set(mark.topic, topic);
  }

  #store(pain: Pain): void {
    const { id, kind, status, sessions, wasted, levels } = pain;
    this.tables.pains.set(id, pain);
    const lastMs = Date.parse(pain.lastAt) || 0;
    const mayTeach =
      PAIN_KINDS[kind].lesson &&
      !isMinor(pain) &&
      sessions >= LESSON_SESSIONS &&
      status !== 'dismissed' &&
      !pain.lessonRetired;
    const weight = Math.round(10 * (Math.log2(wasted + 0.01) + lastMs / HALF_LIFE_MS));
    this.#rank('recurring', id, mayTeach ? weight : undefined);
    this.#rank('unhealed', id, status === 'open' && !isMinor(pain) && levels[1] && !levels[3] ? lastMs : undefined);
  }

  #rankForTicket(id: string): void {
    const topic = this.tables.topics.get(id);
    const earned = (pain: Pain): boolean =>
      pain.status === 'open' && !isSaying(pain) && !isMinor(pain) && this.#recurs(pain);
    const isDue = topic && topic.ticket === undefined && this.painsOf(id).some(earned);
    this.#rank('due', id, isDue ? topic.wasted : undefined);
  }

  #rankIfRepeated(id: string): void {
    const pain = this.tables.pains.get(id) as Pain;
    const isOpen = ({ status, count }: Pain): boolean => status === 'open' && count > 0;
    const isRepeated =
      isOpen(pain) && (pain.sessions > 1 || sessionsSaying(this.painsAlike(pain.subject.name).filter(isOpen)) > 1);
    this.#rank('repeated', id, isRepeated ? Date.parse(pain.lastAt) || 0 : undefined);
  }

  #rank(name: string, id: string, score: number | undefined): void {
    const ranking = this.tables.rankings.get(name) ?? {};
    if (ranking[id] === score) return;
    if (score === undefined) delete ranking[id];
    else ranking[id] = score;
    const isLong = Object.keys(ranking).length > 1.25 * RANKING_LENGTH;
    this.tables.rankings.set(name, isLong ? Object.fromEntries(ranked(ranking).slice(0, RANKING_LENGTH)) : ranking);
  }
}

/** Has the pain described as in its latest episode. */
function noteLatest(pain: Pain, { at, subject, error }: Episode): void {
  pain.lastAt = at;
  pain.subject = { ...subject, note: pain.subject.note ?? subject.note };
  pain.error = error ?? pain.error;
}

function noteSaying(pain: Pain, { id, session, subject }: Episode): void {
  const earlier = pain.count > 0 ? (pain.sayings ?? []) : [];
  pain.sayings = [...earlier, { episode: id, session, text: subject.name }];
  if (pain.sayings.length > MAX_SAYINGS) pain.sayings.splice(1, 1);
}

export function saysAlike({ sayings = [] }: Pain, text: string): boolean {
  return sayings.some((saying) => areAlike(saying.text, text));
}

/** In how many sessions any of these pains was said. It can be too low, since a pain lists only its latest sayings. */
export function sessionsSaying(pains: readonly Pain[]): number {
  const listed = new Set(pains.flatMap(({ sayings = [] }) => sayings.map(({ session }) => session)));
  return Math.max(listed.size, ...pains.map(({ sessions }) => sessions));
}

/** Lists the failed command, in place of the one that failed least. Its count is left to the caller. */
function noteCommand(pain: Pain, { command, folder, cause }: PainSubject): void {
  const { commands = [] } = pain;
  const entry = { command, folder, cause, sessions: 0 };
  if (!command || commands.some((known) => commandKey(known) === commandKey(entry))) return;
  pain.commands = [entry, ...commands.sort((a, b) => b.sessions - a.sessions).slice(0, MAX_COMMANDS - 1)];
}

function commandKey({ command, folder, cause }: Omit<CountedCommand, 'sessions'>): string | undefined {
  return command && `${cause} ${folder} ${command}`;
}

/** Notes what an episode shows to work, and to have failed. The counts are left to the caller. */
function noteEnding(pain: Pain, { at, fix, bypass, tried = [] }: Episode): void {
  for (const known of pain.fixes) {
    const { repair } = known;
    if (repair && traitsFor(repair).length > 0 && usesRepair(tried, repair) && at > known.lastAt) known.failedAt = at;
  }
  if (bypass) pain.bypass = { how: bypass.how, text: bypass.text, sessions: pain.bypass?.sessions ?? 0 };
  if (!fix) return;
  const known = pain.fixes.find((other) => fixKey(other) === fixKey(fix));
  const { text, token, repair } = fix;
  const latest =
    known && known.lastAt > at ? known : { count: 0, sessions: 0, ...known, text, token, repair, lastAt: at };
  pain.fixes = [latest, ...pain.fixes.filter((other) => other !== known)];
}

/** Fixes that give the same advice count as one. */
function fixKey({ repair, token, text }: Omit<ObservedFix, 'call'>): string {
  return repair ? repairKey(repair) : (token ?? text);
}

function ranked(ranking: Record<string, number>): [string, number][] {
  return Object.entries(ranking).sort((a, b) => b[1] - a[1]);
}

/** Pain that recurs comes before pain seen in one session, and minor pain last. Ties go to what can be acted on. */
export function costliestFirst(a: Pain, b: Pain): number {
  const actionable = ({ fixes, kind }: Pain): number =>
    fixes.length > 0 ? 2 : PAIN_KINDS[kind].ranksLastWithoutFix ? 0 : 1;
  return (
    Number(isMinor(a)) - Number(isMinor(b)) ||
    Number(b.sessions > 1) - Number(a.sessions > 1) ||
    Math.round((b.wasted - a.wasted) * 1000) ||
    b.sessions - a.sessions ||
    actionable(b) - actionable(a) ||
    (a.id < b.id ? -1 : 1)
  );
}

/** What worked most often, as a phrase that can follow "Worked:". */
export function remedyOf({ kind, subject, fixes: [fix] }: Pain): string | undefined {
  return fix && (PAIN_KINDS[kind].remedy?.(fix.text, subject) ?? quoted(fix.text, 140));
}
