import { isLive, storedSkill } from '../../../library/skill.ts';
import type { Project } from '../../../project/project.ts';
import { type PlaybookRecord, playbookLog } from '../../../remedies/habits/playbook-log.ts';

/** The playbooks whose skill agents are given in this checkout, oldest first. */
export function livePlaybooks(project: Project): PlaybookRecord[] {
  const records = playbookLog(project).read();
  return [...new Map(records.map((record) => [record.skill, record])).values()].filter((record) => {
    const skill = storedSkill(project, record.skill);
    return skill !== undefined && isLive(skill);
  });
}
