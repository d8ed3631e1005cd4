// Runs of a skill on a task, each tied to the exact content that ran.
import * as z from 'zod/mini';
import { appendRecords, forEachRecord } from '../base/log.ts';
import type { Project } from '../base/project.ts';
import { capture } from '../base/redact.ts';
import { MAX_ENTRY_FIELD } from './files/edit-skill.ts';

export const RESULTS = ['pass', 'fail', 'inconclusive'] as const;

const runSchema = z.object({
  v: z.literal(1),
  at: z.string(),
  skill: z.string(),
  content: z.string(),
  result: z.enum(RESULTS),
  /** `reported` is somebody's word for it. */
  by: z.string(),
  evidence: z.string(),
});

export type SkillRun = z.output<typeof runSchema>;

function runsFile(project: Project): string {
  return project.local('skill-runs.jsonl');
}

export function recordRun(project: Project, run: Omit<SkillRun, 'v' | 'at'>, now: Date): void {
  appendRecords(runsFile(project), [
    { v: 1, at: now.toISOString(), ...run, evidence: capture(run.evidence, MAX_ENTRY_FIELD) },
  ]);
}

export function runsOf(project: Project, skill: string, content: string): SkillRun[] {
  const runs: SkillRun[] = [];
  forEachRecord(runsFile(project), (value) => {
    const { data } = runSchema.safeParse(value);
    if (data?.skill === skill && data.content === content) runs.push(data);
  });
  return runs;
}
