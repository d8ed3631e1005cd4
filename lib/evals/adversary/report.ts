// Turns the results of the attacks into one verdict.
import * as z from 'zod/mini';
import type { Config } from '../../project/config/schema.ts';

const attackResultSchema = z.object({
  name: z.string(),
  /** Null where the run shows nothing either way. */
  survived: z.nullable(z.boolean()),
  detail: z.string(),
  /** Set where the run crashed, so that running the attack again may give a result. */
  crashed: z.optional(z.literal(true)),
});

export const adversaryReportSchema = z.object({
  verdict: z.enum(['pass', 'fail', 'inconclusive']),
  reason: z.string(),
  survived: z.optional(z.number()),
  attacks: z.array(attackResultSchema),
});

export type AttackResult = z.output<typeof attackResultSchema>;
export type AdversaryReport = z.output<typeof adversaryReportSchema>;

/** Only lost attacks can fail a skill. A crashed attack never does, and no skill passes until it has been run again. */
export function adversaryReportOf(attacks: AttackResult[], { minPass, vital }: Config['adversary']): AdversaryReport {
  const named = (result: boolean | null): string[] =>
    attacks.filter(({ survived }) => survived === result).map(({ name }) => name);
  const [survived, lost, open] = [named(true).length, named(false), named(null)];
  const isVital = (name: string): boolean => vital.some((one) => one === name);
  const listed = (label: string, names: string[]): string =>
    names.length === 0
      ? ''
      : `; ${label} ${names.map((name) => (isVital(name) ? `${name} (vital)` : name)).join(', ')}`;

  const fails = lost.some(isVital) || survived + open.length < minPass;
  // However low minPass is set, attacks with no result cannot pass a skill that survived none.
  const isShort = open.length > 0 && survived < Math.max(1, minPass);
  const isOpen = isShort || open.some(isVital) || attacks.some(({ crashed }) => crashed);
  return {
    verdict: fails ? 'fail' : isOpen ? 'inconclusive' : 'pass',
    reason: `survived ${survived} of ${attacks.length} attacks, and needs ${minPass}${listed('lost', lost)}${listed('no result for', open)}`,
    survived,
    attacks,
  };
}
