// Records what the user says directly: a correction of the agent, a dismissed pain or a retired lesson.
import { randomUUID } from 'node:crypto';
import { MAIN_AGENT } from '../hosts/activity.ts';
import { CORRECTION_LIMIT } from '../observe/observe.ts';
import { detect } from '../pain/detect.ts';
import { type Episode, OUTSIDE_ANY_SESSION } from '../pain/episode.ts';
import { Ledger } from '../pain/ledger/ledger.ts';
import { setMachineLessonRetired } from '../pain/ledger/machine-log.ts';
import { recordLive } from '../pain/ledger/reconcile.ts';
import type { Pain } from '../pain/ledger/tally.ts';
import { headCommit } from '../project/checkout.ts';
import type { Config } from '../project/config/schema.ts';
import type { Project } from '../project/project.ts';
import { LOCK_WAIT_MS } from '../storage/lock.ts';
import { UserError } from '../util/errors.ts';
import { toStorableText } from '../util/redact.ts';
import { TicketFiler } from './tickets/ticket-filer.ts';

export async function recordCorrection(
  project: Project,
  config: Config,
  typed: string,
  session: string | undefined,
  now: Date,
): Promise<{ id: string; ticket: number | undefined; dismissed?: true }> {
  const text = toStorableText(typed, CORRECTION_LIMIT);
  if (text === '') throw new UserError('Say what the agent got wrong, as in: atlas wrong "we use pnpm here, not npm"');
  const origin = {
    id: randomUUID(),
    session: session ?? OUTSIDE_ANY_SESSION,
    agent: MAIN_AGENT,
    at: now.toISOString(),
  };
  const [detected] = detect([{ type: 'prompt', ...origin, correction: text }], config.detect);
  const episode = { ...(detected as Episode), commit: headCommit(project.checkout) };
  return new Ledger(project, config.tickets).transact(LOCK_WAIT_MS, (transaction) => {
    const { pains, topics } = transaction.tally.tables;
    // The prompt hook may have just recorded the same words as a correction.
    const known = transaction.tally.painsIn(episode.session).find((id) => {
      const pain = pains.get(id);
      const isSaid = pain?.sayings?.some((saying) => saying.session === episode.session && saying.text === text);
      return pain?.kind === 'correction' && pain.status === 'open' && isSaid;
    });
    const id = known ?? recordLive(transaction, episode).pain;
    const filer = new TicketFiler(project, transaction, now);
    filer.refreshCounts();
    filer.fileCorrection(id, episode.session);
    return { id, ticket: topics.get(id)?.ticket, dismissed: pains.get(id)?.status === 'dismissed' || undefined };
  });
}

/** A dismissed pain is still counted, but gets no notice and no ticket. */
export function setDismissed(
  project: Project,
  config: Config,
  pain: Pain,
  dismissed: boolean,
  reason: string | undefined,
  now: Date,
): Promise<void> {
  return new Ledger(project, config.tickets).transact(LOCK_WAIT_MS, (transaction) => {
    const { tally, add } = transaction;
    if ((tally.tables.pains.get(pain.id)?.status === 'dismissed') === dismissed) return;
    const hasOpenPain = (): boolean => tally.painsOf(pain.topic).some(({ status }) => status === 'open');
    const hadOpenPain = hasOpenPain();
    add({
      type: 'status',
      pain: pain.id,
      status: dismissed ? 'dismissed' : 'open',
      at: now.toISOString(),
      reason: reason && toStorableText(reason, CORRECTION_LIMIT),
    });
    // A shared ticket is rejected only when none of its pains is open, and reopened when one is again.
    if (hadOpenPain === hasOpenPain()) return;
    const filer = new TicketFiler(project, transaction, now);
    if (dismissed) filer.moveStatus(pain.topic, 'PENDING', 'REJECTED');
    else filer.moveStatus(pain.topic, 'REJECTED', 'PENDING');
  });
}

export function setLessonRetired(
  project: Project,
  config: Config,
  pain: string,
  retired: boolean,
  now: Date,
): Promise<void> {
  setMachineLessonRetired(pain, retired, now);
  return new Ledger(project, config.tickets).transact(LOCK_WAIT_MS, ({ tally, add }) => {
    const known = tally.tables.pains.get(pain);
    if (known && (known.lessonRetired ?? false) !== retired)
      add({ type: 'lesson', pain, retired, at: now.toISOString() });
  });
}
