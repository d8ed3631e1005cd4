// Splits cases into training, validation and test. A case's own id or `split:` decides, so nothing is stored, every
// clone agrees, and no case moves when another is added.

import { type Case, PARTS, type Part } from '../../evals/cases/case.ts';
import { LEAST_CASES } from '../../evals/verdict.ts';
import { quoted } from '../../pain/describe.ts';
import { UserError } from '../../util/errors.ts';
import { numericHash } from '../../util/hash.ts';
import { plural } from '../../util/text.ts';

const LEAST: Record<Part, number> = { training: 3, validation: LEAST_CASES, test: 3 };
/** A case's hash picks one of these. Changing the list would move cases that the optimizer saw into held-out parts. */
const LOTS = ['training', 'validation', 'validation', 'test'] as const;

export interface CaseSplit extends Record<Part, Case[]> {
  /** Cases with no checks, which only say whether the skill should load. They are held out too. */
  triggers: Case[];
}

export function partOf({ id, split }: Pick<Case, 'id' | 'split'>): Part {
  return split ?? (LOTS[numericHash(id.normalize().toLowerCase()) % LOTS.length] as Part);
}

export function splitOf(cases: readonly Case[], place: string): CaseSplit {
  const within = (part: Part): Case[] => cases.filter((one) => one.checks.length > 0 && partOf(one) === part);
  const split = {
    training: within('training'),
    validation: within('validation'),
    test: within('test'),
    triggers: cases.filter(({ checks }) => checks.length === 0),
  };
  const short = PARTS.map((part) => ({ part, by: LEAST[part] - split[part].length })).filter(({ by }) => by > 0);
  if (short.length === 0) return split;
  const counts = (count: (part: Part) => number): string => PARTS.map((part) => `${count(part)} ${part}`).join(', ');
  const needed = short.reduce((sum, { by }) => sum + by, 0);
  throw new UserError(
    `Too few cases to split: it needs ${plural(needed, 'more case')} with checks in ${place}. ` +
      `The least is ${counts((part) => LEAST[part])}, and there are ${counts((part) => split[part].length)}. ` +
      `Add ${short.map(({ part, by }) => `${by} with \`split: ${part}\``).join(', ')}.`,
  );
}

/** Throws if a held-out case has the same prompt and files as a training case, since the optimizer would read it. */
export function requireHeldOut({ training, validation, test }: CaseSplit): void {
  const taskOf = ({ prompt, files = {} }: Case): string => JSON.stringify([prompt, files]);
  const seen = new Map(training.map((one) => [taskOf(one), one.id]));
  for (const one of [...validation, ...test]) {
    const twin = seen.get(taskOf(one));
    if (twin !== undefined)
      throw new UserError(
        `The cases ${quoted(twin)} and ${quoted(one.id)} set the same task, so the second is not held out. Give them the same \`split:\`.`,
      );
  }
}

/** The training cases of one step, counted from 1. The steps go round the cases in batches of `size`. */
export function batchOf({ training }: CaseSplit, step: number, size: number): Case[] {
  if (training.length <= size) return training;
  const start = ((step - 1) * size) % training.length;
  return [...training, ...training].slice(start, start + size);
}
