// Splits cases into training, validation and test. A case's own id or `split:` decides, so nothing is stored, every
// clone agrees, and no case moves when another is added.

import { type EvalCase, SPLIT_PARTS, type SplitPart } from '../../evals/cases/case.ts';
import { MIN_CASES } from '../../evals/verdict.ts';
import { UserError } from '../../util/errors.ts';
import { numericHash } from '../../util/hash.ts';
import { quoted } from '../../util/quoted.ts';
import { plural } from '../../util/text.ts';

const LEAST: Record<SplitPart, number> = { training: 3, validation: MIN_CASES, test: 3 };
/** A case's hash picks one of these. Changing the list would move cases that the optimizer saw into held-out parts. */
const LOTS = ['training', 'validation', 'validation', 'test'] as const;

export interface CaseSplit extends Record<SplitPart, EvalCase[]> {
  /** Cases with no checks, which only say whether the skill should load. They are held out too. */
  triggers: EvalCase[];
}

export function partOf({ id, split }: Pick<EvalCase, 'id' | 'split'>): SplitPart {
  return split ?? (LOTS[numericHash(id.normalize().toLowerCase()) % LOTS.length] as SplitPart);
}

/** One entry for each further case with checks that training needs, naming the part that lacks it. */
export function missingParts(cases: readonly EvalCase[]): SplitPart[] {
  const parts = cases.flatMap((one) => (one.checks.length > 0 ? partOf(one) : []));
  return SPLIT_PARTS.flatMap((part) =>
    Array<SplitPart>(Math.max(0, LEAST[part] - parts.filter((other) => other === part).length)).fill(part),
  );
}

/** Puts new cases into the parts that lack some, since their hashes alone would seldom fill all three. */
export function withMissingParts(added: readonly EvalCase[], existing: readonly EvalCase[]): EvalCase[] {
  const missing = missingParts(existing);
  return added.map((one) => (one.checks.length > 0 ? { ...one, split: missing.shift() } : one));
}

export function splitOf(cases: readonly EvalCase[], place: string): CaseSplit {
  const within = (part: SplitPart): EvalCase[] => cases.filter((one) => one.checks.length > 0 && partOf(one) === part);
  const split = {
    training: within('training'),
    validation: within('validation'),
    test: within('test'),
    triggers: cases.filter(({ checks }) => checks.length === 0),
  };
  const short = SPLIT_PARTS.map((part) => ({ part, by: LEAST[part] - split[part].length })).filter(({ by }) => by > 0);
  if (short.length === 0) return split;
  const counts = (count: (part: SplitPart) => number): string =>
    SPLIT_PARTS.map((part) => `${count(part)} ${part}`).join(', ');
  const needed = short.reduce((sum, { by }) => sum + by, 0);
  throw new UserError(
    `Too few cases to split: it needs ${plural(needed, 'more case')} with checks in ${place}. ` +
      `The least is ${counts((part) => LEAST[part])}, and there are ${counts((part) => split[part].length)}. ` +
      `Add ${short.map(({ part, by }) => `${by} with \`split: ${part}\``).join(', ')}.`,
  );
}

/** Throws if a held-out case has the same prompt and files as a training case, since the optimizer would read it. */
export function requireHeldOut({ training, validation, test }: CaseSplit): void {
  const taskOf = ({ prompt, files = {} }: EvalCase): string => JSON.stringify([prompt, files]);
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
export function batchOf({ training }: CaseSplit, step: number, size: number): EvalCase[] {
  if (training.length <= size) return training;
  const start = ((step - 1) * size) % training.length;
  return [...training, ...training].slice(start, start + size);
}
