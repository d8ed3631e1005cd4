// The ledger's format. docs/files.md describes it.
import * as z from 'zod/mini';
import { type Episode, PAIN_KINDS } from './episode.ts';

export const PAIN_STATUSES = ['open', 'resolved', 'dismissed'] as const;
export type PainStatus = (typeof PAIN_STATUSES)[number];

export type LedgerRecord =
  /** A later record with the same id replaces an earlier one. */
  | ({ type: 'episode' } & Episode)
  | { type: 'withdrawal'; episode: string; session: string; at: string }
  | { type: 'status'; pain: string; status: PainStatus; at: string; reason?: string }
  | { type: 'ticket'; topic: string; number: number; session: string; at: string; capped: boolean };

export const LEDGER_VERSION = 1;

function recordSchema(): z.ZodMiniType<LedgerRecord> {
  const text = z.string();
  const optional = z.optional(text);
  const id = z.string().check(z.regex(/^[0-9a-f]+$/));
  const shapes = z.discriminatedUnion('type', [
    z.object({
      type: z.literal('episode'),
      id,
      pain: id,
      topic: id,
      kind: z.enum(PAIN_KINDS),
      key: text,
      subject: z.object({ name: text, cause: optional, scope: optional, note: optional }),
      session: text,
      agent: text,
      at: text,
      level: z.literal([1, 2, 3, 4]),
      calls: z.array(text),
      wasted: z.number(),
      retries: z.number(),
      evidence: z.array(text),
      fix: z.optional(z.object({ text, token: optional, call: text })),
      commit: optional,
    }),
    z.object({ type: z.literal('withdrawal'), episode: id, session: text, at: text }),
    z.object({ type: z.literal('status'), pain: id, status: z.enum(PAIN_STATUSES), at: text, reason: optional }),
    z.object({
      type: z.literal('ticket'),
      topic: id,
      number: z.number(),
      session: text,
      at: text,
      capped: z.boolean(),
    }),
  ]);
  return shapes;
}

let schema: z.ZodMiniType<LedgerRecord> | undefined;

/** Undefined for a damaged line, and for one that a later version wrote. */
export function parseRecord(value: unknown): LedgerRecord | undefined {
  schema ??= recordSchema();
  return (value as { v?: unknown } | undefined)?.v === LEDGER_VERSION ? schema.safeParse(value).data : undefined;
}
