// Logs which lessons each session was shown or denied, how it ended, and how much text we added to its context.

import * as z from 'zod/mini';
import type { Project } from '../../project/project.ts';
import { defineLog } from '../../storage/define-log.ts';
import { numericHash } from '../../util/hash.ts';

function trialSchema() {
  const [text, ids] = [z.string(), z.array(z.string())];
  const stamp = { session: text, at: text };
  return z.discriminatedUnion('type', [
    // A `live` start was logged before the session made any call. An imported one is logged for its first call.
    z.object({ type: z.literal('start'), ...stamp, shown: ids, withheld: ids, live: z.optional(z.boolean()) }),
    // A session's later `end` replaces its earlier one. `contradicted` has the time of the call, by lesson.
    z.object({
      type: z.literal('end'),
      ...stamp,
      calls: z.number(),
      recurred: ids,
      contradicted: z.record(text, text),
      confirmed: z.optional(ids),
    }),
    z.object({ type: z.literal('injected'), ...stamp, event: text, characters: z.number() }),
  ]);
}

export type TrialRecord = z.output<ReturnType<typeof trialSchema>>;

/** Draws whether a lesson is withheld from a session. The draw is a hash, so all of the session's hooks agree. */
export function isWithheld(lesson: string, session: string, share: number): boolean {
  return numericHash(`${lesson} ${session}`) % 2 ** 24 < share * 2 ** 24;
}

export const trialLog = defineLog({
  file: (project: Project) => project.local('trials.jsonl'),
  schema: trialSchema,
  // Together with the rotated file, this holds about 5,000 sessions.
  rotateBytes: 2 << 20,
});
