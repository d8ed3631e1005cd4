import { exportEvidence, findGaps } from '../../lib/evolve/discovery/gaps/find-gaps.ts';
import { readConfig } from '../../lib/project/config/read.ts';
import { projectAround } from '../../lib/project/find-project.ts';

export async function gapsIn(root, now = new Date()) {
  const project = projectAround(root);
  return findGaps(project, await readConfig(project), now);
}

export async function plannedEvidence(root, now = new Date()) {
  const project = projectAround(root);
  return exportEvidence(project, await readConfig(project), now);
}
