import { UserError } from '../../util/errors.ts';
import { quoted } from '../../util/quoted.ts';
import type { Pain } from './tally.ts';

const SHORTEST_PREFIX = 4;

/** Finds an item by its id or by a prefix of its id. Throws if the prefix is too short or ambiguous. */
export function findById<T extends { id: string }>(all: readonly T[], typed: string): T | undefined {
  const prefix = typed.trim().toLowerCase();
  if (prefix.length < SHORTEST_PREFIX)
    throw new UserError(
      `${quoted(typed)} is too short for an id. Type at least its first ${SHORTEST_PREFIX} characters.`,
    );
  const matches = all.filter(({ id }) => id.startsWith(prefix));
  if (matches.length < 2) return matches[0];
  const ids = matches.slice(0, 5).map(({ id }) => id);
  throw new UserError(`${quoted(typed)} could be ${ids.join(' or ')}. Type more of the id.`);
}

export function findPain(pains: readonly Pain[], typed: string): Pain {
  const pain = findById(pains, typed);
  if (pain) return pain;
  throw new UserError(
    `The records have no pain with the id ${quoted(typed)}. \`atlas status --all\` lists them; for an id from a scan, run \`atlas scan --import\` first.`,
  );
}
