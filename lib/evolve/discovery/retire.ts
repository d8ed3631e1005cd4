// How a candidate that did not make it is put away, at whatever stage.
import { applyChanges, changeTo } from '../../base/changes.ts';
import type { Forge } from '../../forge/forge.ts';
import { deleteBranch } from '../../forge/workbench.ts';
import { endCanary } from '../../heal/canary/canary.ts';
import { changeLibrary, type Library, type Step } from '../../library/change.ts';
import { readDecisions } from '../../library/decisions.ts';
import { changesToTree } from '../../library/files/tree.ts';
import { deprecate } from '../../library/lifecycle.ts';
import { isLive, storedSkill } from '../../library/skill.ts';
import type { Candidate, Ending } from './candidate.ts';
import { LABELS } from './review.ts';
import { trailOf } from './trail.ts';

/** Each part can be done again after a kill. The forge is opened only if there is a pull request to close. */
export async function retire(
  library: Library,
  openForge: () => Forge,
  candidate: Candidate,
  ending: Ending,
): Promise<void> {
  const { outcome, reason } = ending;
  const { project } = library;
  const { name, label, branch, iteration, merged } = candidate;
  const wasInUse = merged !== undefined || candidate.log.passed('adversary') !== undefined;
  if (name) endCanary(project, name);
  if (!merged && candidate.log.passed('regression')) {
    const forge = openForge();
    const pull = await forge.find(branch);
    if (pull?.state === 'open' && outcome === 'stale') await forge.label(pull, LABELS.stale);
    if (pull?.state === 'open') await forge.close(pull, `Closed by the skill discovery loop: ${outcome}.`);
  }

  const archive = project.local('archive', `${label}-${iteration}`);
  applyChanges([
    ...(name ? changesToTree(`${archive}/${name}`, candidate.tree()) : []),
    ...changeTo(`${archive}/report.md`, `# ${label}\n\n${trailOf(candidate, ending)}\n`),
  ]);
  const opening = `Discovery ${iteration}, ${outcome}:`;
  await changeLibrary(library, async (): Promise<Step[]> => {
    const decision = {
      skill: label,
      action: wasInUse ? 'rollback' : 'reject',
      reason: `${opening} ${reason}`,
    } as const;
    const live = merged && storedSkill(project, label);
    if (live && isLive(live)) return [{ ...(await deprecate(library, label, reason)), decision }];
    return readDecisions(project).some((made) => made.skill === label && made.reason.startsWith(opening))
      ? []
      : [{ decision }];
  });
  if (name) deleteBranch(project, branch);
}
