// A repair is a later call that did a failed call's job. This is what it had that the failed call lacked.

import type { TypedCommand } from '../../observe/event.ts';
import { flagName, jobOf, typedWords, unquoted } from '../../observe/shell/command-words.ts';

export interface Difference {
  /** The start of the command that worked, up to its program, as in `uv run pytest`. */
  opening?: string;
  /** The wrapper that was left out. */
  unwrapped?: string;
  /** What stood in the place of the word that was refused. */
  word?: string;
  variables?: string[];
  folder?: string;
  /** Flags, or a tool's arguments. */
  added?: string[];
  dropped?: string[];
  /** The commands that ran first. */
  steps?: string[];
}

export interface Repair extends Difference {
  /** The failed command without its flags and operands, or the failed tool. */
  job: string;
  /** The failed command with those of its words that may be shown. */
  command?: string;
  /** The variables in front of the failed command, where only flags repaired it. They may be why it failed. */
  given?: string[];
  /** Whether the repair is the failed call with one small change. Any other has to be seen in two sessions. */
  isNear: boolean;
}

/** A repair that got round a guard. The user is told of it, and no agent. */
export interface Bypass {
  how: (typeof BYPASS_WAYS)[number];
  text: string;
  call: string;
}

export const BYPASS_WAYS = ['skipped', 'forced', 'privilege', 'tls', 'evaded'] as const;

export function partsOf({ opening, unwrapped, word, variables, folder, added, dropped, steps }: Difference): string[] {
  return Object.entries({ opening, unwrapped, word, variables, folder, added, dropped, steps }).flatMap(
    ([name, value]) => (value?.length ? name : []),
  );
}

/** What a command shows of the ways in which it might have been repaired. `earlier` are the commands just before it. */
export function traitsOf({ text, folder = '.', variables = [] }: TypedCommand, earlier: readonly string[]): string[] {
  const words = typedWords(text).map((word) => flagName(unquoted(word)));
  const names = variables.map((variable) => `${flagName(variable)}=`);
  return [...new Set([...words, ...names, `in ${folder}`, ...earlier.map((step) => `after ${stepJob(step)}`)])];
}

function stepJob(step: string): string {
  return jobOf(step.replace(/^cd \S+ && /, ''));
}

/** The traits of a command that uses this repair. */
export function traitsFor({ opening, word, variables = [], folder, added = [], steps = [] }: Difference): string[] {
  return [
    ...[opening, word].flatMap((words) => words?.split(' ') ?? []),
    ...added.flatMap((flag) => flag.split(' ').filter((part, at) => at === 0 || part.startsWith('-'))).map(flagName),
    ...variables.map((variable) => `${flagName(variable)}=`),
    ...(folder ? [`in ${folder}`] : []),
    ...steps.map((step) => `after ${stepJob(step)}`),
  ];
}

export function usesRepair(traits: readonly string[], repair: Difference): boolean {
  const leftOut = [...(repair.dropped ?? []), ...(repair.unwrapped?.split(' ', 1) ?? [])];
  return traitsFor(repair).every((trait) => traits.includes(trait)) && !leftOut.some((word) => traits.includes(word));
}

/** Equal for two repairs that give the same advice. */
export function repairKey(repair: Difference): string {
  return JSON.stringify([traitsFor(repair), repair.unwrapped, repair.dropped]);
}
