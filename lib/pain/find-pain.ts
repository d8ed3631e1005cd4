import { UserError } from '../base/errors.ts';
import { quoted } from './describe.ts';
import type { Pain } from './tally.ts';

const SHORTEST_PREFIX = 4;

/** By its id, or by enough of the start of it. */
export function findPain(pains: readonly Pain[], typed: string): Pain {
  const prefix = typed.trim().toLowerCase();
  const matches = prefix.length < SHORTEST_PREFIX ? [] : pains.filter(({ id }) => id.startsWith(prefix));
  if (matches.length > 1)
    throw new UserError(
      `${quoted(typed)} could be ${matches
        .slice(0, 5)
        .map(({ id }) => id)
        .join(' or ')}. Type more of the id.`,
    );
  if (!matches[0]) {
    throw new UserError(
      `The ledger has no pain with the id ${quoted(typed)}. \`atlas status --all\` lists them; for an id from a scan, run \`atlas scan --import\` first.`,
    );
  }
  return matches[0];
}
