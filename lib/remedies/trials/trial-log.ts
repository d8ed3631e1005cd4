// Which lessons each session was shown or denied, how it ended, and what we put into its context.

import * as z from 'zod/mini';
import type { Project } from '../../project/project.ts';
import { defineLog } from '../../storage/define-log.ts';
import { numericHash } from '../../util/hash.ts';

export type TrialRecord =
  | { type: 'start'; session: string; at: string; shown: string[]; withheld: string[] }
  /** A later one for the same session replaces it. `contradicted` gives the time of the call for each lesson. */
  | {
      type: 'end';
      session: string;
      at: string;
      calls: number;
      recurred: string[];
      contradicted: Record<string, string>;
    }
  | { type: 'injected'; session: string; at: string; event: string; characters: number };

/** The same for a session and all its subagents, and unrelated from one lesson or session to the next. */
export function isWithheld(lesson: string, session: string, share: number): boolean {
  return numericHash(`${lesson} ${session}`) % 2 ** 24 < share * 2 ** 24;
}

export const trialLog = defineLog({
  file: (project: Project) => project.local('trials.jsonl'),
  schema(): z.ZodMiniType<TrialRecord> {
    const [text, ids] = [z.string(), z.array(z.string())];
    const stamp = { session: text, at: text };
    return z.discriminatedUnion('type', [
      z.object({ type: z.literal('start'), ...stamp, shown: ids, withheld: ids }),
      z.object({
        type: z.literal('end'),
        ...stamp,
        calls: z.number(),
        recurred: ids,
        contradicted: z.record(text, text),
      }),
      z.object({ type: z.literal('injected'), ...stamp, event: text, characters: z.number() }),
    ]);
  },
  // With the rotated file, about 5,000 sessions.
  rotateBytes: 2 << 20,
});
