// Apart from the types, because hooks load it only when the index is behind the ledger.
import * as z from 'zod/mini';
import { PAIN_KINDS } from '../episode.ts';
import { LEDGER_VERSION, type LedgerRecord, PAIN_STATUSES } from './records.ts';

function recordSchema(): z.ZodMiniType<LedgerRecord> {
  const text = z.string();
  const optional = z.optional(text);
  const id = z.string().check(z.regex(/^[0-9a-f]+$/));
  return z.discriminatedUnion('type', [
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
    z.object({
      type: z.literal('status'),
      pain: id,
      status: z.enum(PAIN_STATUSES),
      at: text,
      reason: optional,
      rule: optional,
    }),
    z.object({
      type: z.literal('ticket'),
      topic: id,
      number: z.number(),
      session: text,
      at: text,
      capped: z.boolean(),
    }),
    z.object({ type: z.literal('closure'), topic: id, closed: z.boolean(), at: text }),
    z.object({ type: z.literal('lesson'), pain: id, retired: z.boolean(), at: text }),
  ]);
}

const schema = recordSchema();

/** Undefined for a damaged line, and for one that a later version wrote. */
export function parseRecord(value: unknown): LedgerRecord | undefined {
  return (value as { v?: unknown } | undefined)?.v === LEDGER_VERSION ? schema.safeParse(value).data : undefined;
}
