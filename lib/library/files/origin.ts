// The record of an outside skill's source and status, kept in a file beside it. The skill's own files are never edited,
// and any status that they claim is ignored.
import * as z from 'zod/mini';
import { parseJson } from '../../util/json.ts';
import { withoutBom } from '../../util/text.ts';
import { STATUSES } from './skill-text.ts';

const originSchema = z.looseObject({
  v: z.literal(1),
  /** The address that the skill was fetched from, its folder in the checkout, or `folder` for any other local one. */
  source: z.string(),
  /** The skill's folder within the repository or archive. */
  path: z.optional(z.string()),
  commit: z.optional(z.string()),
  /** The `treeHash` of the skill's files when they were added. */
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
