// Logs a summary of each session: what it ran, was asked and looked up. docs/reference/files.md gives the format.

import * as z from 'zod/mini';
import type { Project } from '../../project/project.ts';
import { defineLog } from '../../storage/define-log.ts';
import { type RequestTrace, tellingJobs } from './same-request.ts';

function turnSchema() {
  const texts = z.optional(z.array(z.string()));
  return z.object({
    at: z.string(),
    /** The place in `requests` of the prompt that began it. */
    request: z.optional(z.number()),
    calls: z.number(),
    /** What it ran, each in up to three words. */
    jobs: z.array(z.string()),
    /** The number of wrong turns, and the first few of them. */
    failed: z.optional(z.number()),
    wrongTurns: texts,
    /** The jobs that failed with no edit for a cure, and those that were refused as they were typed. */
    stumbles: texts,
    mistyped: texts,
    corrections: texts,
    skills: texts,
    lookups: texts,
    /** The full commands that worked, and the edited files. They are stored only once the request or a stumble recurs. */
    worked: texts,
    edited: texts,
  });
}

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
    /** These two are missing in a summary from an earlier version. */
    calls: z.optional(z.number()),
    turns: z.optional(z.array(turnSchema())),
  });
}

export type Habits = z.output<ReturnType<typeof habitsSchema>>;
export type HabitRequest = Habits['requests'][number];
export type Turn = z.output<ReturnType<typeof turnSchema>>;

/** A request with the turn that it began, if that made calls. */
export interface TracedRequest extends HabitRequest, RequestTrace {
  session: string;
  at: string;
  turn?: Turn;
}

export function requestsIn({ session, at, requests, turns }: Habits): TracedRequest[] {
  return requests.map((request, index) => {
    const turn = turns?.find((one) => one.request === index);
    return { ...request, session, at, turn, jobs: tellingJobs(turn) };
  });
}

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
