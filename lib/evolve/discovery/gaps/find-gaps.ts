// Finds what the skill library lacks, from counts alone. docs/reference/forging.md explains it.

import type { Config } from '../../../project/config/schema.ts';
import type { Project } from '../../../project/project.ts';
import { changeTo, type FileChange } from '../../../storage/changes.ts';
import { DAY_MS } from '../../../util/time.ts';
import type { Gap } from '../gap.ts';
import { withoutSkilled } from './coverage.ts';
import { EVIDENCE_PATH, evidenceText, MAX_GAPS, readEvidence } from './evidence-file.ts';
import { localGaps } from './local-gaps.ts';

/** Committed evidence expires after this long, since nothing corrects it when its pain stops. */
const EVIDENCE_LASTS_MS = 90 * DAY_MS;

/** Every gap that no skill covers and no ticket has taken up, best first, whatever its confidence. */
export async function findGaps(project: Project, config: Config, now: Date): Promise<Gap[]> {
  const { gaps, settled } = await localGaps(project, config, now);
  const file = readEvidence(project);
  const committed = file && now.getTime() - Date.parse(file.at) <= EVIDENCE_LASTS_MS ? file.gaps : [];
  const all = new Map(gaps.map((gap) => [gap.id, gap]));
  for (const gap of committed) {
    const isSettled = settled.has(gap.id) || (gap.pains.length > 0 && gap.pains.every((pain) => settled.has(pain)));
    if (!isSettled && !all.has(gap.id)) all.set(gap.id, gap);
  }
  return bestFirst(withoutSkilled(project, [...all.values()]));
}

/** Plans the write of the committed evidence file. A checkout with no telemetry leaves the file as it is. */
export async function exportEvidence(project: Project, config: Config, now: Date): Promise<FileChange[]> {
  const { gaps, sessions } = await localGaps(project, config, now);
  if (sessions === 0) return [];
  const best = bestFirst(withoutSkilled(project, gaps)).slice(0, MAX_GAPS);
  // Only the day is written, so that a second export on the same day changes nothing.
  const day = `${now.toISOString().slice(0, 10)}T00:00:00Z`;
  return changeTo(project.tracked(EVIDENCE_PATH), evidenceText(best, day));
}

/** Sorts by what a skill could save, then by confidence, and then gaps with a rubric first. */
function bestFirst(gaps: Gap[]): Gap[] {
  return gaps.sort(
    (a, b) =>
      (b.saving ?? 0) - (a.saving ?? 0) || b.confidence - a.confidence || Number(!!b.rubric) - Number(!!a.rubric),
  );
}
