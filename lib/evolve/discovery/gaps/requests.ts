// Finds the requests that the user keeps typing, and whose handling a skill could improve.

import { type Habits, requestsIn, type TracedRequest, type Turn } from '../../../remedies/habits/habit-log.ts';
import { totalsOfTurns } from '../../../remedies/habits/playbook-log.ts';
import { areAlike } from '../../../remedies/habits/word-hashes.ts';
import { shortHash } from '../../../util/hash.ts';
import { quoted } from '../../../util/quoted.ts';
import { plural } from '../../../util/text.ts';
import { CALLS_PER_CORRECTION, CALLS_PER_WRONG_TURN, type GapLead, sessionsIn } from './counting.ts';
import { frequencies, groupRequests } from './group-requests.ts';
import type { IsGiven } from './in-instructions.ts';
import { safeLines, walkthroughsOf } from './walkthroughs.ts';

const MIN_REQUEST_SESSIONS = 3;
/** A job that this share of a group's requests led to is part of its procedure. */
const CORE_SHARE = 0.4;
const LONG_PROCEDURE = 3;
const MANY_CALLS = 10;
/** The most that one turn adds for each of its length, its wrong turns and its detours, so that no outlier decides. */
const MAX_PART = 5;
/** Among this many requests or more, a job that over two thirds of them led to is the project's routine. */
const ROUTINE_SAMPLE = 15;
const ROUTINE_SHARE = 2 / 3;
/** The share of a group's requests that must have a word of the group's own, for them to be one request. */
const OWN_WORD_SHARE = 0.3;

export function requestLeads(habits: readonly Habits[], isGiven: IsGiven): GapLead[] {
  const traced = habits.flatMap(requestsIn);
  const handled = traced.filter(({ turn }) => turn).length;
  const jobCounts = frequencies(traced.map(({ jobs }) => jobs));
  const shareOf = (job: string): number => (jobCounts.get(job) ?? 0) / handled;
  const isRoutine = (job: string): boolean => handled >= ROUTINE_SAMPLE && shareOf(job) > ROUTINE_SHARE;
  // Requests with stored text come first, since the first of a group gives it its id.
  const requests = traced
    .map((request) => ({ ...request, jobs: request.jobs.filter((job) => !isRoutine(job)) }))
    .sort((a, b) => Number(!!b.example) - Number(!!a.example));
  const wordCounts = frequencies(requests.map(({ words }) => words));
  const isLong = (core: readonly string[]): boolean => core.length >= LONG_PROCEDURE && !isGiven(core);
  return groupRequests(requests).flatMap((group) => leadOf(group, wordCounts, isLong) ?? []);
}

function leadOf(
  group: readonly TracedRequest[],
  wordCounts: ReadonlyMap<string, number>,
  isLong: (core: readonly string[]) => boolean,
): GapLead | undefined {
  const [first] = group;
  if (!first || sessionsIn(group) < MIN_REQUEST_SESSIONS) return undefined;
  const turns = group.flatMap(({ turn }) => turn ?? []);
  const counts = frequencies(group.map(({ jobs, turn }) => jobs.filter((job) => turn?.jobs.includes(job))));
  const core = [...counts.keys()].filter((job) => (counts.get(job) ?? 0) >= Math.max(2, CORE_SHARE * turns.length));
  const [example] = safeLines(group.flatMap((request) => request.example ?? []));
  const isOneWording = 2 * group.filter(({ words }) => areAlike(first.words, words)).length > group.length;
  // One word, such as "next", is a request only if it leads to the same work.
  const isSaid = core.length > 0 ? isOneWording || hasOwnWords(group, wordCounts, core.length) : first.words.length > 1;
  const isOneRequest = example !== undefined && isSaid;
  // Without words in common, only trouble with the shared jobs themselves shows that there is something to teach.
  const stumbled = turns.filter(({ stumbles = [], mistyped = [] }) =>
    [...stumbles, ...mistyped].some((job) => core.includes(job)),
  );
  if (!isOneRequest && (core.length < 2 || 3 * stumbled.length < turns.length)) return undefined;

  const steps = isOneRequest && isLong(core) ? Math.min(MAX_PART, core.length) : 0;
  const detoursOf = ({ jobs }: TracedRequest): number => jobs.filter((job) => !core.includes(job)).length;
  const savingOf = (request: TracedRequest): number => {
    const { turn } = request;
    if (!turn) return 0;
    if (!isOneRequest) return stumbled.includes(turn) ? CALLS_PER_WRONG_TURN : 0;
    const all = troubleIn(turn) + lengthOf(turn) + steps + Math.min(MAX_PART, detoursOf(request));
    // Where the turns share no procedure, there is less for a skill to say.
    return core.length > 0 ? all : all / 2;
  };
  const saving = group.reduce((sum, request) => sum + savingOf(request), 0);
  // A request with no recorded handling, as in a log from before turns were kept, ranks last but still counts.
  const isUnmeasured = 2 * turns.length < group.length && first.words.length > 1;
  if (!isUnmeasured && (turns.length === 0 || (isOneRequest && saving < turns.length))) return undefined;
  const listed = core.slice(0, 4).map((job) => quoted(job));
  return {
    id: shortHash(`request\n${first.words.join()}`),
    kind: 'request',
    topic: isOneRequest
      ? `The user keeps asking: ${quoted(example)}`
      : `Requests in different words keep leading to ${listed.join(', ')}`,
    sightings: group.map(({ session, at, example, turn }) => ({ session, at, example, turn })),
    saving,
    why: whyOf(group, turns, steps > 0 ? core.length : 0),
    walkthroughs: walkthroughsOf(group, core),
    commands: core,
    requests: group.map(({ words, jobs }) => ({ words, jobs })),
  };
}

function troubleIn({ failed = 0, corrections = [] }: Turn): number {
  return CALLS_PER_WRONG_TURN * Math.min(MAX_PART, failed) + CALLS_PER_CORRECTION * corrections.length;
}

/** A part of a long turn's calls, since the reading and editing remain. */
function lengthOf({ calls }: Turn): number {
  return Math.min(MAX_PART, Math.max(0, calls - MANY_CALLS) / 4);
}

/**
 * Whether enough of the requests hold a word of the group's own: one that recurs in it and is rare outside it, or that
 * most of it holds. With one job in common, most of the requests must.
 */
function hasOwnWords(group: readonly TracedRequest[], overall: ReadonlyMap<string, number>, jobs: number): boolean {
  const counts = frequencies(group.map(({ words }) => words));
  const isOwn = (word: string): boolean => {
    const count = counts.get(word) ?? 0;
    const shareInside = count / (overall.get(word) ?? count);
    return count >= Math.max(2, group.length / 7) && shareInside >= (2 * count > group.length ? 1 / 4 : 2 / 3);
  };
  const needed = Math.max(MIN_REQUEST_SESSIONS, (jobs > 1 ? OWN_WORD_SHARE : 2 * OWN_WORD_SHARE) * group.length);
  return group.filter(({ words }) => words.some(isOwn)).length >= needed;
}

function whyOf(group: readonly TracedRequest[], turns: readonly Turn[], steps: number): string {
  if (turns.length === 0) return 'No calls are recorded for it.';
  const { requests, calls, wrongTurns, corrections } = totalsOfTurns(turns);
  const ways = new Set(group.filter(({ turn }) => turn).map(({ jobs }) => jobs.toSorted().join())).size;
  const facts = [
    `${plural(requests, 'request')} took ${plural(Math.round(calls / requests), 'call')} each`,
    steps > 0 && `${steps} steps in common`,
    ways > 1 && `${ways} different sets of commands`,
    wrongTurns > 0 && plural(wrongTurns, 'wrong turn'),
    corrections > 0 && plural(corrections, 'correction'),
  ];
  return `${facts.filter(Boolean).join('; ')}.`;
}
