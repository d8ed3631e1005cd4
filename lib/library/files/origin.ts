// The record beside an outside skill. Its own files are never edited, and what they claim of their status is ignored.
import * as z from 'zod/mini';
import { parseJson } from '../../storage/log.ts';
import { withoutBom } from '../../util/text.ts';
import { STATUSES } from './skill-text.ts';

const originSchema = z.looseObject({
  v: z.literal(1),
  /** An address, or `folder`. */
  source: z.string(),
  /** Within the repository or archive. */
  path: z.optional(z.string()),
  commit: z.optional(z.string()),
  /** The `treeHash` of what was added. */
  hash: z.string(),
  licence: z.string(),
  addedAt: z.string(),
  status: z.enum(STATUSES),
  validationPrompt: z.optional(z.string()),
});

export type Origin = z.output<typeof originSchema>;

export function parseOrigin(text: string): Origin | undefined {
  return originSchema.safeParse(parseJson(withoutBom(text))).data;
}

export function originFile(origin: Origin): Buffer {
  return Buffer.from(`${JSON.stringify(origin, null, 2)}\n`);
}
