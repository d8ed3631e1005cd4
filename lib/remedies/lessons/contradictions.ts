import type { Event } from '../../observe/event.ts';
import type { Tally } from '../../pain/ledger/tally.ts';
import { lessonFor } from './templates.ts';

/** For each lesson that one of a session's calls showed to be false, when that was. */
export function contradictionsIn(events: readonly Event[], tally: Tally): Record<string, string> {
  const calls = events.filter((event) => event.type === 'call');
  const found: Record<string, string> = {};
  for (const id of calls.length > 0 ? tally.recurringPains() : []) {
    const pain = tally.tables.pains.get(id);
    const isContradictedBy = pain && lessonFor(pain)?.isContradictedBy;
    const call = isContradictedBy && calls.findLast((later) => later.at > pain.lastAt && isContradictedBy(later));
    if (call) found[id] = call.at;
  }
  return found;
}
