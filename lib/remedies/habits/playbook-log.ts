// Logs each installed playbook with how its occasions went until then, so that `status` can compare later ones.

import * as z from 'zod/mini';
import type { Project } from '../../project/project.ts';
import { defineLog } from '../../storage/define-log.ts';
import type { Turn } from './habit-log.ts';

function playbookSchema() {
  const [texts, count] = [z.array(z.string()), z.number()];
  return z.object({
    skill: z.string(),
    at: z.string(),
    gap: z.string(),
    kind: z.string(),
    /** What a later occasion is recognised by. Which of these four is filled depends on the gap's kind. */
    requests: z.array(z.object({ words: texts, jobs: texts })),
    commands: texts,
    pains: texts,
    lookups: texts,
    before: z.object({
      requests: count,
      calls: count,
      wrongTurns: count,
      corrections: count,
      sessions: count,
      of: count,
    }),
  });
}

export type PlaybookRecord = z.output<ReturnType<typeof playbookSchema>>;
/** The totals of some requests, and in how many `sessions` of `of` the gap was met. */
export type PlaybookTotals = PlaybookRecord['before'];

export const playbookLog = defineLog({
  file: (project: Project) => project.local('playbooks.jsonl'),
  schema: playbookSchema,
  rotateBytes: 1 << 20,
});

export function totalsOfTurns(turns: readonly Turn[]): Omit<PlaybookTotals, 'sessions' | 'of'> {
  const sum = (count: (turn: Turn) => number | undefined): number =>
    turns.reduce((total, turn) => total + (count(turn) ?? 0), 0);
  return {
    requests: turns.length,
    calls: sum(({ calls }) => calls),
    wrongTurns: sum(({ failed }) => failed),
    corrections: sum(({ corrections }) => corrections?.length),
  };
}
