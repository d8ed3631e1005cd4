// From the result of each attack to one verdict.
import type { Config } from '../../project/config/schema.ts';
import type { AttackName } from './attacks.ts';

export interface AttackResult {
  name: AttackName;
  /** Null where the run shows nothing either way. */
  survived: boolean | null;
  detail: string;
  /** Running it again may give a result. */
  crashed?: true;
}

export interface AdversaryReport {
  verdict: 'pass' | 'fail' | 'inconclusive';
  reason: string;
  survived: number;
  attacks: AttackResult[];
}

export function reportOn(attacks: AttackResult[], { minPass, vital }: Config['adversary']): AdversaryReport {
  const named = (result: boolean | null): AttackName[] =>
    attacks.filter(({ survived }) => survived === result).map(({ name }) => name);
  const [survived, lost, open] = [named(true).length, named(false), named(null)];
  const isVital = (name: AttackName): boolean => vital.includes(name);
  const listed = (label: string, names: AttackName[]): string =>
    names.length === 0
      ? ''
      : `; ${label} ${names.map((name) => (isVital(name) ? `${name} (vital)` : name)).join(', ')}`;

  const fails = lost.some(isVital) || survived + open.length < minPass;
  // However low the bar is set, silence alone does not clear it.
  const isOpen = open.some(isVital) || (open.length > 0 && survived < Math.max(1, minPass));
  return {
    verdict: fails ? 'fail' : isOpen ? 'inconclusive' : 'pass',
    reason: `survived ${survived} of ${attacks.length} attacks, and needs ${minPass}${listed('lost', lost)}${listed('no result for', open)}`,
    survived,
    attacks,
  };
}
