// Splits a session into turns, and sums up how each went.

import { MAIN_AGENT } from '../../hosts/activity.ts';
import type { AgentEvent, CallEvent, PromptEvent } from '../../observe/event.ts';
import { holdsBypass } from '../../pain/repairs/bypass.ts';
import { isAbsolute } from '../../util/portable-path.ts';
import { clip, compareText } from '../../util/text.ts';
import { commandsAndLookupsIn, jobsIn } from './commands.ts';
import type { Turn } from './habit-log.ts';
import { wrongTurnsIn } from './wrong-turns.ts';

const MAX_JOBS = 30;
const MAX_COMMANDS = 20;
const MAX_NOTED = 4;
const MAX_EDITED = 8;
const MAX_LINE = 200;

/** A prompt, and all that any agent did until the next. */
export interface TurnEvents {
  at: string;
  prompt?: PromptEvent;
  events: AgentEvent[];
}

/** `goesOn` says whether a prompt carries on the turn that `opener` began, as a correction or a "yes" does. */
export function splitTurns(
  agents: readonly AgentEvent[][],
  goesOn: (prompt: PromptEvent, opener: PromptEvent | undefined) => boolean,
): TurnEvents[] {
  const all = agents.flat();
  if (agents.length > 1) all.sort((a, b) => compareText(a.at, b.at));
  const turns: TurnEvents[] = [];
  for (const event of all) {
    const turn = turns.at(-1);
    const prompt = event.type === 'prompt' && event.agent === MAIN_AGENT ? event : undefined;
    if (turn && (!prompt || goesOn(prompt, turn.prompt))) turn.events.push(event);
    else turns.push({ at: event.at, prompt, events: prompt ? [] : [event] });
  }
  return turns;
}

/** The distinct items, up to a limit. Undefined for none, so that the log leaves the field out. */
function listOf(items: readonly string[], limit: number): string[] | undefined {
  const distinct = [...new Set(items)].slice(0, limit).map((item) => clip(item, MAX_LINE));
  return distinct.length > 0 ? distinct : undefined;
}

const callsIn = ({ events }: TurnEvents): CallEvent[] => events.filter((event) => event.type === 'call');

export function summaryOf(turn: TurnEvents): Turn {
  const calls = callsIn(turn);
  const wrong = wrongTurnsIn(calls);
  const corrections = turn.events.flatMap((event) => (event.type === 'prompt' && event.correction) || []);
  const skills = turn.events.flatMap((event) => (event.type === 'skill' ? event.name : []));
  const lookups = calls.flatMap((call) => commandsAndLookupsIn(call).lookups);
  const texts = wrong.map(({ text }) => text);
  const stumbles = wrong.flatMap(({ job, isMistyped }) => (job && !isMistyped ? job : []));
  const mistyped = wrong.flatMap(({ job, isMistyped }) => (job && isMistyped ? job : []));
  return {
    at: turn.at,
    calls: calls.length,
    jobs: listOf(calls.flatMap(jobsIn), MAX_JOBS) ?? [],
    failed: wrong.length || undefined,
    wrongTurns: listOf(texts, MAX_NOTED),
    stumbles: listOf(stumbles, MAX_JOBS),
    mistyped: listOf(mistyped, MAX_JOBS),
    corrections: listOf(corrections, MAX_NOTED),
    skills: listOf(skills, MAX_NOTED),
    lookups: listOf(lookups, MAX_NOTED),
  };
}

/** The commands that worked, in full, and the files that were edited. */
export function procedureOf(turn: TurnEvents): Pick<Turn, 'worked' | 'edited'> {
  const calls = callsIn(turn).filter(({ error, status }) => !error && status === 'ok');
  const steps = calls.flatMap(stepsOf);
  // Each is kept where it last ran. A long turn keeps only the last use of each job, and then its last steps.
  const lastOfEach = (key: 'text' | 'job') =>
    steps.filter((step, at) => steps.findLastIndex((other) => other[key] === step[key]) === at);
  const kept = lastOfEach('text').length > MAX_COMMANDS ? lastOfEach('job') : lastOfEach('text');
  const worked = kept.slice(-MAX_COMMANDS).map(({ text }) => text);
  const edited = calls.flatMap(({ changesCode, ran, opened = [] }) => (changesCode && !ran ? opened : []));
  const inCheckout = edited.filter((path) => !isAbsolute(path));
  return { worked: listOf(worked, MAX_COMMANDS), edited: listOf(inCheckout, MAX_EDITED) };
}

function stepsOf(call: CallEvent): { job: string; text: string }[] {
  if (!call.ran) return jobsIn(call).map((job) => ({ job, text: job }));
  return call.ran.flatMap((command, at) => {
    const [job] = jobsIn({ ...call, ran: [command] });
    if (!job) return [];
    const { folder, variables = [] } = call.ranIn?.[at] ?? {};
    const typed = [...variables, command].join(' ');
    // A skill must never teach the way round a guard.
    const text = holdsBypass(typed) ? `${job} # options left out, since they may get round a guard` : typed;
    return { job, text: folder && !isAbsolute(folder) ? `cd ${folder} && ${text}` : text };
  });
}
