// The ledger's format. docs/files.md describes it.
import * as z from 'zod/mini';
import { PAIN_KIND_NAMES } from '../kinds/table.ts';

export const LEDGER_VERSION = 1;

const PAIN_STATUSES = ['open', 'resolved', 'dismissed'] as const;
export type PainStatus = (typeof PAIN_STATUSES)[number];

export type LedgerRecord = z.output<ReturnType<typeof recordSchema>>;

function recordSchema() {
  const text = z.string();
  const optional = z.optional(text);
  const id = z.string().check(z.regex(/^[0-9a-f]+$/));
  return z.discriminatedUnion('type', [
    // A later episode with the same id replaces an earlier one.
    z.object({
      type: z.literal('episode'),
      id,
      pain: id,
      topic: id,
      kind: z.enum(PAIN_KIND_NAMES),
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
      /** The digest of the rule that healed the pain. */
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
    // We closed a ticket, or reopened one that we had closed.
    z.object({ type: z.literal('closure'), topic: id, closed: z.boolean(), at: text }),
    z.object({ type: z.literal('lesson'), pain: id, retired: z.boolean(), at: text }),
  ]);
}

/** The schema is built on first use, since most hooks parse no record. */
let schema: ReturnType<typeof recordSchema> | undefined;

/** Undefined for a damaged line, and for one that a later version wrote. */
export function parseLedgerRecord(value: unknown): LedgerRecord | undefined {
  schema ??= recordSchema();
  return (value as { v?: unknown } | undefined)?.v === LEDGER_VERSION ? schema.safeParse(value).data : undefined;
}
