// Reduces an event to what a session's log keeps. A command's full text is kept only where a later hook may need it.
import { shortHash } from '../util/hash.ts';
import type { AgentEvent, CallEvent, TypedCommand } from './event.ts';

const OPENING_WORDS = 4;
const NAME = /^[\w@.][\w@.:/-]*$/;
const FLAG = /^(?:--[A-Za-z][\w-]*|-[A-Za-z][a-z]{0,8})(?==|$)/;
const NEVER_IN_A_NAME = /["'=,]/;

/** Reduces a command to its program, its subcommands and the names of its flags. */
function outlineOf(command: string): string {
  // This command is kept whole, since the habit log counts the queries that skills were sought for.
  if (command.includes('atlas skills resolve ')) return command;
  const [program = '', ...args] = command.replace(/"[^"]*"?|'[^']*'?/g, '…').split(' ');
  const opening = args.slice(0, OPENING_WORDS - 1);
  const runsModule = args[0] === '-m' && program.includes('py');
  const end = opening.findIndex((arg, at) => !NAME.test(arg) && !(runsModule && at === 0));
  // The value of `--json` is kept, since a program refuses an unknown field as it does a flag.
  const rest = args.slice(runsModule ? 1 : 0);
  const flags = rest.flatMap((arg, at) => (rest[at - 1] === '--json' ? arg : (FLAG.exec(arg)?.[0] ?? [])));
  return [program, ...(end === -1 ? opening : opening.slice(0, end)), ...flags].join(' ');
}

/** A command's words, and the parts of those such as `--json=a,b`. */
function wordsOf(command: string): string[] {
  return command.split(' ').flatMap((word) => (/[=,]/.test(word) ? [word, ...word.split(/[=,]/)] : word));
}

/** Hashes a word to 16 bits: enough to recognise a lesson's word, and too few to give a secret value back. */
function wordHash(word: string): string {
  return shortHash(word, 4);
}

/** Hashes the words that the outline drops. Each may be a script that a lesson calls missing, or a private value. */
function hashesBeyond(outline: string, command: string): string[] {
  if (outline === command) return [];
  const shown = outline.split(' ');
  const others = wordsOf(command).filter((word) => !shown.includes(word) && !NEVER_IN_A_NAME.test(word));
  return others.map(wordHash).sort();
}

/** The commands that a call ran, each with its folder and variables. */
export function commandsOf({ ran = [], ranIn }: CallEvent): TypedCommand[] {
  return ran.map((text, at) => ({ text, ...ranIn?.[at] }));
}

/** The commands that ran and hold all of these words, be the event whole or from a session's log. */
export function commandsWith(call: CallEvent, words: readonly string[]): TypedCommand[] {
  const { ran, ranHashes } = call;
  if (!ranHashes && !ran?.some((text) => words.every((word) => text.includes(word)))) return [];
  return commandsOf(call).filter(({ text }, at) => {
    const shown = wordsOf(text);
    return words.every((word) => shown.includes(word) || ranHashes?.[at]?.includes(wordHash(word)));
  });
}

/**
 * Outlines the commands that ran, unless they follow a failure, which they may repair. `earlier` holds the agent's
 * preceding events, as far back as a hook's detectors look.
 */
export function storedEvent(event: AgentEvent, earlier: readonly AgentEvent[]): AgentEvent {
  if (event.type !== 'call' || !event.ran) return event;
  const sincePrompt = earlier.slice(earlier.findLastIndex(({ type }) => type === 'prompt') + 1);
  if (sincePrompt.some((other) => other.type === 'call' && other.suspects)) return event;
  const ran = event.ran.map(outlineOf);
  const hashes = event.ran.map((command, at) => hashesBeyond(ran[at] ?? '', command));
  return { ...event, ran, ranHashes: hashes.some(({ length }) => length > 0) ? hashes : undefined };
}
