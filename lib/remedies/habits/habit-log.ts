// Logs a summary of each session: what it ran, was asked and looked up. docs/files.md gives the format.

import * as z from 'zod/mini';
import type { Project } from '../../project/project.ts';
import { defineLog } from '../../storage/define-log.ts';

function habitsSchema() {
  const texts = z.array(z.string());
  return z.object({
    session: z.string(),
    at: z.string(),
    /** The project's commands, in order, for each turn of each agent. */
    runs: z.array(texts),
    /** A request's redacted text is stored, as `example`, only if a like request came in other sessions too. */
    requests: z.array(z.object({ words: texts, example: z.optional(z.string()) })),
    lookups: texts,
  });
}

export type Habits = z.output<ReturnType<typeof habitsSchema>>;
export type HabitRequest = Habits['requests'][number];

const habitLog = defineLog({
  file: (project: Project) => project.local('habits.jsonl'),
  schema: habitsSchema,
  rotateBytes: 1 << 20,
});

export function logHabits(project: Project, habits: Habits): void {
  habitLog(project).append([habits]);
}

/** Reads the summaries, by session id. A session's later record replaces its earlier one. */
export function readHabits(project: Project): Map<string, Habits> {
  const records = habitLog(project).read();
  return new Map(records.map((habits) => [habits.session, habits]));
}
