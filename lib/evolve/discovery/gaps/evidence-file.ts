// Reads and writes the committed gaps, for a CI job with no telemetry. Any committer can edit them, so none is trusted.

import * as z from 'zod/mini';
import type { Project } from '../../../project/project.ts';
import { unsafeTextReason } from '../../../remedies/rules/unsafe-text.ts';
import { readText, statOf } from '../../../storage/files.ts';
import { UserError } from '../../../util/errors.ts';
import { parseJson } from '../../../util/json.ts';
import { toStorableText } from '../../../util/redact.ts';
import { withoutBom } from '../../../util/text.ts';
import { type Gap, gapSchema } from '../gap.ts';
import { confidenceOf } from './counting.ts';
import { MAX_WALKTHROUGHS } from './walkthroughs.ts';

export const EVIDENCE_PATH = '.atlas/evidence.json';
export const MAX_GAPS = 50;
/** Only the best gaps keep their walkthroughs, so that the file stays short enough to be read before a commit. */
const GAPS_WALKED_THROUGH = 10;
const MAX_BYTES = 1 << 20;
const MAX_LINE_CHARACTERS = 700;

const line = z.pipe(
  z.string().check(z.minLength(1)),
  z.transform((text: string) => toStorableText(text, MAX_LINE_CHARACTERS)),
);
const lines = z.array(line).check(z.maxLength(20));
const id = z.string().check(z.regex(/^[\da-f]{10}$/));
const count = z.int().check(z.gte(1));

/** Only the checks that our own rubrics use are allowed. None of them runs a command or a pattern. */
const check = z.union([
  z.strictObject({ answer: line }),
  z.strictObject({ names: line }),
  z.strictObject({ does: line }),
  z.strictObject({ 'changes-files': z.boolean() }),
  z.strictObject({ uses: z.literal('Bash'), with: line }),
  z.strictObject({ 'avoids-pain': id }),
  z.strictObject({ 'wasted-calls': z.int().check(z.gte(0)) }),
]);

const amount = z.number().check(z.gte(0), z.lte(1e6));
const walkthrough = z.object({ calls: amount, worked: lines, edited: lines, wrongTurns: lines, corrections: lines });

const committedGapSchema = z.object({
  id,
  kind: gapSchema.shape.kind,
  topic: line,
  saving: z.optional(amount),
  why: z.optional(line),
  evidence: z
    .object({
      sessions: count,
      of: count,
      count,
      examples: lines,
      worked: z.optional(line),
      perDay: z.optional(amount),
      walkthroughs: z.optional(z.array(walkthrough).check(z.maxLength(MAX_WALKTHROUGHS))),
    })
    .check(z.refine((counts) => counts.sessions <= Math.min(counts.of, counts.count))),
  pains: z.array(id),
  rubric: z.optional(z.object({ checks: z.array(check).check(z.minLength(1)), demand: line, spoilers: lines })),
});

const fileSchema = z.object({
  v: z.literal(1),
  at: z.iso.datetime(),
  gaps: z.array(committedGapSchema).check(z.maxLength(MAX_GAPS)),
});

export function evidenceText(all: readonly Gap[], at: string): string {
  const gaps = all.map((gap, place) =>
    place < GAPS_WALKED_THROUGH ? gap : { ...gap, evidence: { ...gap.evidence, walkthroughs: undefined } },
  );
  return `${JSON.stringify({ v: 1, at, gaps }, undefined, 2)}\n`;
}

/** Reads the committed gaps. Confidence is worked out again from the counts, whatever the file claims. */
export function readEvidence(project: Project): { at: string; gaps: Gap[] } | undefined {
  const file = project.tracked(EVIDENCE_PATH);
  const stats = statOf(file);
  if (!stats) return undefined;
  const text = stats.isFile() && stats.size <= MAX_BYTES ? readText(file) : undefined;
  const { data, error } = fileSchema.safeParse(parseJson(withoutBom(text ?? '')));
  if (!data) {
    const place = error.issues[0]?.path.join('.') || 'its start';
    throw new UserError(`${EVIDENCE_PATH} is not valid at ${place}. Export the evidence again, or delete the file.`);
  }
  const gaps = data.gaps.map((gap) => ({ ...gap, confidence: confidenceOf(gap.evidence) }));
  return { at: data.at, gaps: gaps.filter((gap) => !unsafeTextReason(JSON.stringify(gap))) };
}
