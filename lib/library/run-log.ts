// The log of a skill's runs on tasks. Each run is tied to the exact content that ran.

import * as z from 'zod/mini';
import type { Project } from '../project/project.ts';
import { defineLog } from '../storage/define-log.ts';
import { toStorableText } from '../util/redact.ts';
import { MAX_ENTRY_FIELD } from './files/edit-skill.ts';

export const SKILL_RUN_RESULTS = ['pass', 'fail', 'inconclusive'] as const;

const runSchema = z.object({
  at: z.string(),
  skill: z.string(),
  content: z.string(),
  result: z.enum(SKILL_RUN_RESULTS),
  /** What recorded the run. `reported` means that it came from `atlas skills record`, and was not measured. */
  by: z.string(),
  evidence: z.string(),
});

export type SkillRun = z.output<typeof runSchema>;

const runLog = defineLog({ file: (project: Project) => project.local('skill-runs.jsonl'), schema: () => runSchema });

export function recordRun(project: Project, run: Omit<SkillRun, 'at'>, now: Date): void {
  runLog(project).append([{ at: now.toISOString(), ...run, evidence: toStorableText(run.evidence, MAX_ENTRY_FIELD) }]);
}

export function runsOf(project: Project, skill: string, content: string): SkillRun[] {
  return runLog(project)
    .read()
    .filter((run) => run.skill === skill && run.content === content);
}
