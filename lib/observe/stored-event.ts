// What a session's log keeps of an event: a command's text only where a later hook can have a use for it.
import { shortHash } from '../util/hash.ts';
import { includesAny } from '../util/text.ts';
import type { CallEvent, Event } from './event.ts';

const OPENING_WORDS = 4;
const NAME = /^[\w@.][\w@.:/-]*$/;
const FLAG = /^(?:--[A-Za-z][\w-]*|-[A-Za-z][a-z]{0,8})(?==|$)/;
const NEVER_IN_A_NAME = ['"', "'", '=', ','];

/** The program, its subcommands and the names of its flags. */
function outlineOf(command: string): string {
  // Habits count the needs that skills are sought for, which are queries.
  if (command.includes('atlas skills resolve ')) return command;
  const [program = '', ...args] = command.replace(/"[^"]*"?|'[^']*'?/g, '…').split(' ');
  const opening = args.slice(0, OPENING_WORDS - 1);
  const runsModule = args[0] === '-m' && program.includes('py');
  const end = opening.findIndex((arg, at) => !NAME.test(arg) && !(runsModule && at === 0));
  // The fields of `--json` are refused like flags.
  const rest = args.slice(runsModule ? 1 : 0);
  const flags = rest.flatMap((arg, at) => (rest[at - 1] === '--json' ? arg : (FLAG.exec(arg)?.[0] ?? [])));
  return [program, ...(end === -1 ? opening : opening.slice(0, end)), ...flags].join(' ');
}

/** A command's words, and the parts of those such as `--json=a,b`. */
function wordsOf(command: string): string[] {
  return command.split(' ').flatMap((word) => (includesAny(word, ['=', ',']) ? [word, ...word.split(/[=,]/)] : word));
}

/** It has 16 bits: enough to recognise a lesson's word, and too few to give a value back. */
function wordHash(word: string): string {
  return shortHash(word, 4);
}

/** Any operand may be a script or module that a lesson calls missing, and may as well be a value. So it is hashed. */
function hashesBeyond(outline: string, command: string): string[] {
  if (outline === command) return [];
  const shown = outline.split(' ');
  const others = wordsOf(command).filter((word) => !shown.includes(word) && !includesAny(word, NEVER_IN_A_NAME));
  return others.map(wordHash).sort();
}

/** Whether one of the commands that ran holds all of these words, be the event whole or from a session's log. */
export function ranWith({ ran = [], ranHashes }: CallEvent, words: readonly string[]): boolean {
  return ran.some((command, at) => {
    const shown = wordsOf(command);
    return words.every((word) => shown.includes(word) || ranHashes?.[at]?.includes(wordHash(word)));
  });
}

/**
 * `earlier` holds the agent's events before this one, as far back as a hook's detectors look. A command that ran is
 * kept whole only after a refusal, which it may repair.
 */
export function storedEvent(event: Event, earlier: readonly Event[]): Event {
  if (event.type !== 'call' || !event.ran) return event;
  const sincePrompt = earlier.slice(earlier.findLastIndex(({ type }) => type === 'prompt') + 1);
  if (sincePrompt.some((other) => other.type === 'call' && other.refusal)) return event;
  const ran = event.ran.map(outlineOf);
  const hashes = event.ran.map((command, at) => hashesBeyond(ran[at] ?? '', command));
  return { ...event, ran, ranHashes: hashes.some(({ length }) => length > 0) ? hashes : undefined };
}
