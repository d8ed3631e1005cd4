import { exportEvidence, findGaps } from '../../lib/evolve/discovery/gaps/find-gaps.ts';
import { readConfig } from '../../lib/project/config/read.ts';
import { projectAround } from '../../lib/project/find-project.ts';
import { bashFails } from './calls.ts';

let stumbles = 0;

/** A failure with a message of its own, so that it troubles a routine and is no recurring pain. */
export function stumble(command) {
  const word = [...String(++stumbles)].map(
    (digit) => ['ba', 'de', 'fi', 'go', 'hu', 'ka', 'le', 'mi', 'no', 'pu'][digit],
  );
  return bashFails(command, `fatal: the ${word.join('')}ter service is not ready`);
}

export async function gapsIn(root, now = new Date()) {
  const project = projectAround(root);
  return findGaps(project, await readConfig(project), now);
}

export async function plannedEvidence(root, now = new Date()) {
  const project = projectAround(root);
  return exportEvidence(project, await readConfig(project), now);
}
