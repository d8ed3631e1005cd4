// The ledger's format. docs/files.md describes it.
import type { Episode } from '../episode.ts';

export const PAIN_STATUSES = ['open', 'resolved', 'dismissed'] as const;
export type PainStatus = (typeof PAIN_STATUSES)[number];

export type LedgerRecord =
  /** A later record with the same id replaces an earlier one. */
  | ({ type: 'episode' } & Episode)
  | { type: 'withdrawal'; episode: string; session: string; at: string }
  /** `rule` is the digest of the rule that healed the pain. */
  | { type: 'status'; pain: string; status: PainStatus; at: string; reason?: string; rule?: string }
  | { type: 'ticket'; topic: string; number: number; session: string; at: string; capped: boolean }
  /** We closed a ticket, or opened again one that we had closed. */
  | { type: 'closure'; topic: string; closed: boolean; at: string }
  | { type: 'lesson'; pain: string; retired: boolean; at: string };

export const LEDGER_VERSION = 1;
