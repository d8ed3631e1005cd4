// The two sources of a ticket's draft: a headless run, or the agent of an /evolve session, through a command.

import type { Answer } from '../../evals/ask.ts';
import type { Lab } from '../../evals/lab.ts';
import type { Project } from '../../project/project.ts';
import { readCache, writeCache } from '../../storage/files.ts';
import { askForDraft, draftSchema, type SkillDraft } from '../drafts/draft.ts';
import { failuresOf } from '../loop/judge.ts';
import type { WorkLog } from '../loop/work-log.ts';

export const FORGE_STEP = 'forge';

/** Gives a draft, or undefined while the session's agent has not handed one in. */
export type Drafter = (approach: string, brief: object) => Promise<Answer<SkillDraft> | undefined>;

export function headlessDrafter(lab: Lab, log: WorkLog): Drafter {
  return (approach, brief) => askForDraft(lab, [log.id], approach, brief);
}

/** Each attempt has a file of its own, so that a failed draft is never taken for the next one. */
function draftFile(project: Project, log: WorkLog): string {
  return project.local('work', 'drafts', `${log.id}-${failuresOf(log.attempts, FORGE_STEP).length + 1}.json`);
}

export function submitDraft(project: Project, log: WorkLog, draft: SkillDraft): void {
  writeCache(draftFile(project, log), { v: 1, ...draft });
}

export function sessionDrafter(project: Project, log: WorkLog): Drafter {
  return async () => {
    const { data } = draftSchema.safeParse(readCache(draftFile(project, log)));
    return data && { answer: data };
  };
}
