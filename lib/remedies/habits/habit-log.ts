// A summary of each session: what it ran, was asked and looked up. docs/files.md gives the format.

import * as z from 'zod/mini';
import type { Project } from '../../project/project.ts';
import { defineLog } from '../../storage/define-log.ts';

export interface Request {
  words: string[];
  /** Only on a request that had come in other sessions too. */
  example?: string;
}

export interface Habits {
  session: string;
  at: string;
  /** The project's commands, in order, for each turn of each agent. */
  runs: string[][];
  requests: Request[];
  lookups: string[];
}

const habitLog = defineLog({
  file: (project: Project) => project.local('habits.jsonl'),
  schema(): z.ZodMiniType<Habits> {
    const texts = z.array(z.string());
    const requests = z.array(z.object({ words: texts, example: z.optional(z.string()) }));
    return z.object({ session: z.string(), at: z.string(), runs: z.array(texts), requests, lookups: texts });
  },
  rotateBytes: 1 << 20,
});

export function logHabits(project: Project, habits: Habits): void {
  habitLog(project).append([habits]);
}

/** By session. A later record replaces an earlier one. */
export function readHabits(project: Project): Map<string, Habits> {
  return new Map(
    habitLog(project)
      .read()
      .map((habits) => [habits.session, habits]),
  );
}
