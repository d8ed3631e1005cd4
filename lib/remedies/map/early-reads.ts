// Finds the files that agents read to get their bearings: those opened before a session's first edit.
import type { Activity } from '../../hosts/activity.ts';
import type { SessionFiles } from '../../hosts/host.ts';
import { checkoutRoots } from '../../observe/checkout-roots.ts';
import type { CallEvent } from '../../observe/event.ts';
import { replaySession } from '../../observe/replay.ts';
import { numericHash } from '../../util/hash.ts';
import { isAbsolute } from '../../util/portable-path.ts';
import { compareText } from '../../util/text.ts';

/** For each file, the sessions that read it before their first edit. */
export type EarlyReads = Map<string, Set<string>>;

/** Replays past sessions, and stores nothing. */
export function earlyReadsIn(sessions: readonly SessionFiles[], onBytes?: (count: number) => void): EarlyReads {
  const roots = checkoutRoots(sessions.map(({ startFolder }) => startFolder));
  const seen = new Set<number>();
  const reads: EarlyReads = new Map();
  for (const session of sessions) {
    // A resumed session repeats an earlier one's calls. Their edits still count, and their reads do not count again.
    const copied = new Set<string>();
    const isOwn = ({ id, type }: Activity): boolean => {
      if (seen.has(numericHash(id))) copied.add(id);
      seen.add(numericHash(id));
      return type === 'call';
    };
    const { agents } = replaySession(session, roots.get(session.startFolder) || '/', { isOwn, onBytes });
    const calls = agents
      .flat()
      .filter((event) => event.type === 'call')
      .sort((a, b) => compareText(a.at, b.at));
    const firstEdit = calls.findIndex(editsCheckout);
    for (const { id, opened = [] } of firstEdit === -1 ? calls : calls.slice(0, firstEdit)) {
      if (!copied.has(id)) for (const file of opened) reads.set(file, (reads.get(file) ?? new Set()).add(session.id));
    }
  }
  return reads;
}

/** Writing a plan or a note outside the checkout is still part of getting started. */
function editsCheckout({ changesCode, status, opened, created }: CallEvent): boolean {
  const paths = [...(opened ?? []), ...(created ?? [])];
  return !!changesCode && status !== 'failed' && (paths.length === 0 || !paths.every(isAbsolute));
}
