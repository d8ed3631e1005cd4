// Writes a planned fix, records it, and closes the tickets of its pains.
import { Ledger, type LedgerTransaction } from '../../pain/ledger/ledger.ts';
import { LESSON_SESSIONS, type Pain } from '../../pain/ledger/tally.ts';
import type { Config } from '../../project/config/schema.ts';
import type { Project } from '../../project/project.ts';
import { applyChanges } from '../../storage/changes.ts';
import { LOCK_WAIT_MS, withLock } from '../../storage/lock.ts';
import { shortHash } from '../../util/hash.ts';
import type { Edits } from '../instructions/edits.ts';
import { assertTicketsCanClose, TicketFiler } from '../tickets/ticket-filer.ts';
import { type Fix, fixLog } from './fix-log.ts';
import { resolutionsOf, type StatusRecord } from './in-force.ts';

export interface FixPlan extends Pick<Fix, 'way' | 'text' | 'checks'> {
  /** The pains that the fix cures, costliest first. */
  pains: Pain[];
  problem: string;
  edits: Edits;
}

/** `run` names the command, so that its fixes can be undone together. */
export async function applyFix(project: Project, config: Config, plan: FixPlan, run: string, now: Date): Promise<void> {
  const { way, text, checks, edits } = plan;
  const pains = plan.pains.map(({ id }) => id);
  const fix: Fix = {
    type: 'fix',
    id: shortHash(run + pains.join()),
    run,
    at: now.toISOString(),
    checkout: project.checkoutKey,
    ...{ way, pains, text, checks },
    before: plan.pains.reduce((sum, { count }) => sum + count, 0),
    edits: edits.splices.map(({ file, ...splice }) => ({
      file: file.owner === 'user' ? file.file : file.name,
      ...splice,
      isLoaded: file.loaded !== 'never',
    })),
  };
  const topics = plan.pains.map(({ topic }) => topic);
  if (project.takesPart()) assertTicketsCanClose(project, topics);
  await whileEditing(project, () => applyChanges(edits.changes(), () => fixLog(project).append([fix])));
  if (!project.takesPart()) return;
  await new Ledger(project, config.tickets).transact(LOCK_WAIT_MS, (transaction) =>
    resolvePains(project, transaction, resolutionsOf([fix], transaction.tally), now),
  );
}

/** Holds the lock on the instruction files, so that two commands keep each other's lines. */
export function whileEditing<T>(project: Project, work: () => T, waitMs = LOCK_WAIT_MS): Promise<T> {
  return withLock(fixLog(project).file, waitMs, work);
}

/** Adds the records, and closes each ticket whose pains are then all settled. */
export function resolvePains(
  project: Project,
  transaction: LedgerTransaction,
  records: readonly StatusRecord[],
  now: Date,
): void {
  const { tally, add } = transaction;
  for (const record of records) add(record);
  for (const topic of new Set(records.flatMap(({ pain }) => tally.tables.pains.get(pain)?.topic ?? []))) {
    // A related pain that was seen once keeps no ticket open.
    const isSettled = tally
      .painsOf(topic)
      .every(({ status, sessions }) => status !== 'open' || sessions < LESSON_SESSIONS);
    if (isSettled) new TicketFiler(project, transaction, now).close(topic);
  }
}
