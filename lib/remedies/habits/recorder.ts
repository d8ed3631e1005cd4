// Summarises a session's habits while its transcript is replayed, in the catch-up or an import.

import type { Activity } from '../../hosts/activity.ts';
import type { AgentEvent, PromptEvent } from '../../observe/event.ts';
import type { Config } from '../../project/config/schema.ts';
import type { Project } from '../../project/project.ts';
import { toStorableText } from '../../util/redact.ts';
import { clip } from '../../util/text.ts';
import { commandsAndLookupsIn } from './commands.ts';
import {
  type HabitRequest,
  type Habits,
  logHabits,
  readHabits,
  requestsIn,
  type TracedRequest,
  type Turn,
} from './habit-log.ts';
import { isSameRequest, shareAWord, tellingJobs } from './same-request.ts';
import { procedureOf, splitTurns, summaryOf, type TurnEvents } from './turns.ts';
import { areAlike, wordHashes } from './word-hashes.ts';

/** A request's text, and the full commands that it led to, are stored only once it has come in this many sessions. */
const EXAMPLE_SESSIONS = 3;
const EXAMPLE_CHARACTERS = 120;
const MAX_WORDINGS = 3;
/** A longer prompt is not tracked, since it is a one-off task or a pasted document. */
const MAX_REQUEST_CHARACTERS = 300;
const MAX_LISTED = 40;
const MAX_RUN_LENGTH = 30;

export class HabitRecorder {
  readonly #project: Project;
  readonly #tracksRequests: boolean;
  readonly #known: Map<string, Habits>;
  readonly #knownRequests: Map<string, TracedRequest[]>;
  /** The short prompts of the session that is being replayed, redacted, by event id. */
  readonly #prompts = new Map<string, { text: string; words: string[] }>();
  /** The ids of the prompts that were typed while the agent was working. */
  readonly #midTurn = new Set<string>();

  constructor(project: Project, config: Config) {
    this.#project = project;
    this.#tracksRequests = config.habits.requests;
    this.#known = readHabits(project);
    this.#knownRequests = new Map([...this.#known].map(([session, habits]) => [session, requestsIn(habits)]));
  }

  /** Collects the text of each prompt during a replay, since the events themselves do not keep it. */
  readonly onEvent = (activity: Activity, event: AgentEvent): void => {
    if (!this.#tracksRequests || activity.type !== 'prompt' || event.type !== 'prompt' || event.correction) return;
    if (activity.midTurn) this.#midTurn.add(event.id);
    // A prompt that starts with `<` is taken for markup that a program wrote. A slash command has its skill already.
    if (activity.text.length > MAX_REQUEST_CHARACTERS || /^(?:<|\/[\w:-]+(?:\s|$))/.test(activity.text)) return;
    const text = toStorableText(activity.text, MAX_REQUEST_CHARACTERS);
    this.#prompts.set(event.id, { text, words: wordHashes(text) });
  };

  /** Logs the summary of the session that was just replayed, unless the same summary is stored already. */
  record(session: string, agents: readonly AgentEvent[][]): void {
    const turns = splitTurns(agents, this.#goesOn);
    const asked = [...this.#prompts].filter(([, { words }]) => words.length > 0).slice(0, MAX_LISTED);
    this.#prompts.clear();
    this.#midTurn.clear();
    const at = agents[0]?.[0]?.at;
    if (!at) return;
    const promptIds = asked.map(([id]) => id);
    const kept = this.#turnsToKeep(turns, promptIds);
    const habits: Habits = {
      session,
      at,
      ...runsAndLookupsOf(agents),
      requests: asked.map(([, { words }]) => ({ words })),
      calls: agents.flat().filter(({ type }) => type === 'call').length,
      turns: [...kept.keys()],
    };
    const before = this.#known.get(session);
    if (before && comparableText(before) === comparableText(habits)) return;
    this.#known.delete(session);
    this.#knownRequests.delete(session);

    const requests = requestsIn(habits).map((request) => ({ request, earlier: this.#earlierLike(request) }));
    habits.requests = requests.map(({ request, earlier }, index) =>
      storedRequest(request, asked[index]?.[1].text ?? '', earlier),
    );
    for (const [turn, events] of kept) {
      const isRepeated = requests.some(({ request, earlier }) => request.turn === turn && earlier.length > 0);
      const isEventful = tellingJobs(turn).length > 0 || turn.failed || turn.corrections;
      if ((isRepeated && isEventful) || this.#stumblesAgain(turn)) Object.assign(turn, procedureOf(events));
    }
    this.#known.set(session, habits);
    this.#knownRequests.set(session, requestsIn(habits));
    logHabits(this.#project, habits);
  }

  /** A correction belongs to the turn that drew it, and "yes, go ahead" to the request before it. */
  readonly #goesOn = ({ id, correction }: PromptEvent, opener: PromptEvent | undefined): boolean => {
    const wordsOf = (prompt = ''): number | undefined => this.#prompts.get(prompt)?.words.length;
    return !!correction || this.#midTurn.has(id) || (wordsOf(id) === 0 && wordsOf(opener?.id) !== 0 && !!opener);
  };

  /** The summaries of the turns that a gap could come from, each with its events. */
  #turnsToKeep(turns: readonly TurnEvents[], promptIds: readonly string[]): Map<Turn, TurnEvents> {
    const kept = new Map<Turn, TurnEvents>();
    for (const events of turns) {
      const turn = summaryOf(events);
      const request = promptIds.indexOf(events.prompt?.id ?? '');
      if (request !== -1) turn.request = request;
      if (!this.#tracksRequests) turn.corrections = undefined;
      const isOfUse =
        turn.jobs.length > 1 ||
        (turn.request ?? turn.stumbles ?? turn.corrections ?? turn.skills ?? turn.lookups) !== undefined;
      if (turn.calls > 0 && isOfUse && kept.size < MAX_LISTED) kept.set(turn, events);
    }
    return kept;
  }

  /** The same request in other sessions. Empty until it has come in enough of them. */
  #earlierLike(request: TracedRequest): TracedRequest[] {
    const bySession = [...this.#knownRequests.values()]
      .map((others) => others.filter((other) => isSameRequest(request, other)))
      .filter((same) => same.length > 0);
    return bySession.length + 1 >= EXAMPLE_SESSIONS ? bySession.flat() : [];
  }

  /** Whether another session stumbled over one of the same jobs. */
  #stumblesAgain({ stumbles }: Turn): boolean {
    const isShared = (other: Turn): boolean => other.stumbles?.some((job) => stumbles?.includes(job)) ?? false;
    return !!stumbles && [...this.#known.values()].some(({ turns }) => turns?.some(isShared));
  }
}

/** Keeps the text of a repeated request, unless this wording or enough others are stored already. */
function storedRequest(request: TracedRequest, text: string, earlier: readonly TracedRequest[]): HabitRequest {
  const { words } = request;
  const worded = earlier.filter(({ example }) => example);
  const isNew = worded.length < MAX_WORDINGS && !worded.some((other) => areAlike(words, other.words));
  // The same jobs alone do not show that the same was asked.
  const needsExample = isNew && earlier.some((other) => shareAWord(request, other));
  return needsExample ? { words, example: clip(text, EXAMPLE_CHARACTERS) } : { words };
}

function comparableText({ runs, lookups, requests, calls, turns }: Habits): string {
  const counts = turns?.map(({ calls, failed, corrections }) => [calls, failed, corrections]);
  return JSON.stringify([runs, lookups, requests.map(({ words }) => words), calls !== 0, counts]);
}

function runsAndLookupsOf(agents: readonly AgentEvent[][]): Pick<Habits, 'runs' | 'lookups'> {
  const runs: string[][] = [];
  const lookups = new Set<string>();
  for (const events of agents) {
    let run: string[] = [];
    runs.push(run);
    for (const event of events) {
      if (event.type === 'prompt') {
        run = [];
        runs.push(run);
      }
      if (event.type !== 'call') continue;
      const usage = commandsAndLookupsIn(event);
      for (const command of usage.commands) if (command !== run.at(-1)) run.push(command);
      for (const lookup of usage.lookups) lookups.add(lookup);
    }
  }
  const listed = runs.filter((run) => run.length > 1).slice(0, MAX_LISTED);
  return { runs: listed.map((run) => run.slice(-MAX_RUN_LENGTH)), lookups: [...lookups].slice(0, MAX_LISTED) };
}
