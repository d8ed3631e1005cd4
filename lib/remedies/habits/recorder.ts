// Summarises a session's habits while its transcript is replayed, in the catch-up or an import.

import type { Activity } from '../../hosts/activity.ts';
import type { AgentEvent } from '../../observe/event.ts';
import type { Config } from '../../project/config/schema.ts';
import type { Project } from '../../project/project.ts';
import { toStorableText } from '../../util/redact.ts';
import { clip } from '../../util/text.ts';
import { commandsAndLookupsIn } from './commands.ts';
import { type HabitRequest, type Habits, logHabits, readHabits } from './habit-log.ts';
import { areAlike, wordHashes } from './word-hashes.ts';

/** A request's text is stored only once it has come in this many sessions. */
const EXAMPLE_SESSIONS = 3;
const EXAMPLE_CHARACTERS = 120;
/** A longer prompt is not tracked, since it is a one-off task or a pasted document. */
const MAX_REQUEST_CHARACTERS = 300;
const MIN_REQUEST_WORDS = 2;
const MAX_LISTED = 40;
const MAX_RUN_LENGTH = 30;

export class HabitRecorder {
  readonly #project: Project;
  readonly #tracksRequests: boolean;
  readonly #known: Map<string, Habits>;
  /** The redacted prompts of the session that is being replayed. */
  #prompts: string[] = [];

  constructor(project: Project, config: Config) {
    this.#project = project;
    this.#tracksRequests = config.habits.requests;
    this.#known = readHabits(project);
  }

  /** Collects the text of each prompt during a replay, since the events themselves do not keep it. */
  readonly onEvent = (activity: Activity, event: AgentEvent): void => {
    if (!this.#tracksRequests || activity.type !== 'prompt' || event.type !== 'prompt' || event.correction) return;
    // A prompt that starts with `<` is taken for markup that a program wrote, even if we do not know its kind.
    if (activity.text.length <= MAX_REQUEST_CHARACTERS && !activity.text.startsWith('<'))
      this.#prompts.push(toStorableText(activity.text, MAX_REQUEST_CHARACTERS));
  };

  /** Logs the summary of the session that was just replayed, unless the same summary is stored already. */
  record(session: string, agents: readonly AgentEvent[][]): void {
    const requests = this.#prompts
      .splice(0)
      .map((text) => ({ text, words: wordHashes(text) }))
      .filter(({ words }) => words.length >= MIN_REQUEST_WORDS)
      .slice(0, MAX_LISTED);
    const at = agents[0]?.[0]?.at;
    if (!at) return;
    const habits: Habits = {
      session,
      at,
      ...runsAndLookupsOf(agents),
      requests: requests.map(({ words }) => ({ words })),
    };
    const before = this.#known.get(session);
    if (before && comparableText(before) === comparableText(habits)) return;
    this.#known.delete(session);
    habits.requests = requests.map(({ text, words }) => this.#request(text, words));
    this.#known.set(session, habits);
    logHabits(this.#project, habits);
  }

  #request(text: string, words: string[]): HabitRequest {
    const elsewhere = [...this.#known.values()]
      .map(({ requests }) => requests.filter((other) => areAlike(words, other.words)))
      .filter((alike) => alike.length > 0);
    const needsExample = elsewhere.length + 1 >= EXAMPLE_SESSIONS && !elsewhere.flat().some(({ example }) => example);
    return needsExample ? { words, example: clip(text, EXAMPLE_CHARACTERS) } : { words };
  }
}

function comparableText({ runs, lookups, requests }: Habits): string {
  return JSON.stringify([runs, lookups, requests.map(({ words }) => words)]);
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
