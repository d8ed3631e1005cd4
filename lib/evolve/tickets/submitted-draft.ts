// Keeps the draft that the agent of an /evolve session hands in, until `atlas evolve` tries it.

import type { Project } from '../../project/project.ts';
import { readCache, writeCache } from '../../storage/files.ts';
import { draftSchema, type SkillDraft } from '../drafts/draft.ts';
import { failuresOf } from '../loop/progress-rules.ts';
import type { WorkLog } from '../loop/work-log.ts';

export const FORGE_STEP = 'forge';

/** Each attempt has a file of its own, so that a failed draft is never taken for the next one. */
function draftFile(project: Project, log: WorkLog): string {
  return project.local('work', 'drafts', `${log.id}-${failuresOf(log.attempts, FORGE_STEP).length + 1}.json`);
}

export function submitDraft(project: Project, log: WorkLog, draft: SkillDraft): void {
  writeCache(draftFile(project, log), { v: 1, ...draft });
}

/** The draft that the session's agent has handed in for this attempt, if it has. */
export function submittedDraft(project: Project, log: WorkLog): SkillDraft | undefined {
  return draftSchema.safeParse(readCache(draftFile(project, log))).data;
}
