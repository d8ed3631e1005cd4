// The ledger's format. docs/reference/files.md describes it.
import * as z from 'zod/mini';
import { PAIN_KIND_NAMES, PAIN_KINDS } from '../kinds/table.ts';
import { BYPASS_WAYS } from '../repairs/repair.ts';

export const LEDGER_VERSION = 1;

const PAIN_STATUSES = ['open', 'resolved', 'dismissed'] as const;
export type PainStatus = (typeof PAIN_STATUSES)[number];

export type LedgerRecord = z.output<ReturnType<typeof recordSchema>>;

/** What an episode says of its host, its pain and its repair. */
export function findingShape() {
  const text = z.string();
  const [optional, texts, mark] = [z.optional(text), z.optional(z.array(text)), z.optional(z.literal(true))];
  const repair = z.object({
    ...{ job: text, command: optional, isNear: z.boolean(), opening: optional, unwrapped: optional, word: optional },
    ...{ variables: texts, folder: optional, added: texts, dropped: texts, steps: texts, given: texts },
  });
  return {
    host: optional,
    kind: z.enum(PAIN_KIND_NAMES),
    key: text,
    subject: z.object({
      ...{ name: text, cause: optional, scope: optional, note: optional, folder: optional, command: optional },
      ...{ isUntyped: mark, isUnproven: mark, hostCause: z.optional(z.enum(['sandbox', 'shell'])) },
    }),
    fix: z.optional(z.object({ text, token: optional, call: text, repair: z.optional(repair) })),
  };
}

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
      ...findingShape(),
      session: text,
      agent: text,
      at: text,
      level: z.literal([1, 2, 3, 4]),
      calls: z.array(text),
      wasted: z.number(),
      retries: z.number(),
      evidence: z.array(text),
      error: optional,
      bypass: z.optional(z.object({ how: z.enum(BYPASS_WAYS), text, call: text })),
      tried: z.optional(z.array(text)),
      rules: z.optional(z.number()),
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

/** Undefined for a damaged line, and for one that a later version wrote. An older version's episode is reworked. */
export function parseLedgerRecord(value: unknown): LedgerRecord | undefined {
  schema ??= recordSchema();
  const record =
    (value as { v?: unknown } | undefined)?.v === LEDGER_VERSION ? schema.safeParse(value).data : undefined;
  const isOld = record?.type === 'episode' && record.rules === undefined;
  return isOld ? { ...record, ...PAIN_KINDS[record.kind].rework?.(record) } : record;
}
