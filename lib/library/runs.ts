// Runs of a skill on a task, each tied to the exact content that ran.

import * as z from 'zod/mini';
import type { Project } from '../project/project.ts';
import { defineLog } from '../storage/define-log.ts';
import { capture } from '../util/redact.ts';
import { MAX_ENTRY_FIELD } from './files/edit-skill.ts';

export const RESULTS = ['pass', 'fail', 'inconclusive'] as const;

const runSchema = z.object({
  at: z.string(),
  skill: z.string(),
  content: z.string(),
  result: z.enum(RESULTS),
  /** `reported` is somebody's word for it. */
  by: z.string(),
  evidence: z.string(),
});

export type SkillRun = z.output<typeof runSchema>;

const runLog = defineLog({ file: (project: Project) => project.local('skill-runs.jsonl'), schema: () => runSchema });

export function recordRun(project: Project, run: Omit<SkillRun, 'at'>, now: Date): void {
  runLog(project).append([{ at: now.toISOString(), ...run, evidence: capture(run.evidence, MAX_ENTRY_FIELD) }]);
}

export function runsOf(project: Project, skill: string, content: string): SkillRun[] {
  return runLog(project)
    .read()
    .filter((run) => run.skill === skill && run.content === content);
}
