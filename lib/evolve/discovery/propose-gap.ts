// Stage 1: chooses the gap, if any, that gets a new candidate today.

import type { Config } from '../../project/config/schema.ts';
import { GAP_PROPOSAL_PATH } from '../../project/paths.ts';
import { privateFile } from '../../project/private-files/keep-out-of-git.ts';
import type { Project } from '../../project/project.ts';
import { writeAtomic } from '../../storage/files.ts';
import { plural } from '../../util/text.ts';
import type { DiscoveryCandidate } from './candidate.ts';
import { hasNewSetup } from './check-cases.ts';
import type { Gap } from './gap.ts';
import { findGaps } from './gaps/find-gaps.ts';
import { canaryTerms, type DiscoverySettings } from './settings.ts';

/** The most candidates that may be under way at once. More canaries would crowd the lessons out of the brief. */
const MAX_IN_FLIGHT = 3;
const RUNNERS_UP = 4;

export interface GapProposal {
  /** The best open gap, even if its confidence is too low. */
  gap: Gap | null;
  runnersUp: Gap[];
  /** Why no skill is drafted for the gap now. Null if one is. */
  obstacle: string | null;
}

/** Two sequences that share two commands count as one gap, since adding or dropping a command changes the id. */
export function isSameGap(a: Gap, b: Gap): boolean {
  const commands = ({ kind, rubric }: Gap): string[] =>
    (kind === 'sequence' && rubric?.checks.map((check) => JSON.stringify(check))) || [];
  const shared = commands(a).filter((command) => commands(b).includes(command));
  return a.id === b.id || shared.length >= 2;
}

/** Forecasts the canary at the gap's own pace, as if each offered session loaded the skill on every occasion. */
function whyCanaryCannotFill({ evidence: { perDay } }: Gap, settings: DiscoverySettings): string | undefined {
  if (!perDay) return undefined;
  const daysWith = (canary_preset: DiscoverySettings['gates']['canary_preset']): number => {
    const { window, share } = canaryTerms({ ...settings, gates: { ...settings.gates, canary_preset } });
    return Math.ceil(window / (perDay * share));
  };
  const { canary_preset: preset, canary_max_days: maxDays } = settings.gates;
  if (daysWith(preset) <= maxDays) return undefined;
  const problem = `its canary would take about ${plural(daysWith(preset), 'day')} to fill, and expires after ${maxDays}`;
  return daysWith('solo') <= maxDays
    ? `${problem}. Set gates.canary_preset to solo, which would take about ${daysWith('solo')}, or use \`atlas playbook\`, which needs no canary`
    : `${problem}${preset === 'solo' ? '' : '. The solo preset is too slow as well'}. \`atlas playbook\` needs no canary`;
}

export async function proposeGap(
  project: Project,
  config: Config,
  settings: DiscoverySettings,
  candidates: readonly DiscoveryCandidate[],
  now: Date,
): Promise<GapProposal> {
  const { cadence, gates } = settings;
  const holdsItsGap = (candidate: DiscoveryCandidate): boolean =>
    candidate.isInHand || (candidate.daysSince('end', now) < cadence.cooldown_days && !hasNewSetup(candidate, config));
  const held = candidates.filter(holdsItsGap).map(({ origin }) => origin.gap);
  const open = (await findGaps(project, config, now)).filter((one) => !held.some((other) => isSameGap(one, other)));
  const gap = open.find(({ confidence }) => confidence >= gates.min_confidence) ?? open[0];
  const today = candidates.filter(({ createdAt }) => createdAt.slice(0, 10) === now.toISOString().slice(0, 10)).length;
  const inFlight = candidates.filter(({ ending, merged }) => !ending && !merged).length;
  const obstacles = [
    !gap && `no gap is open${held.length > 0 ? ', besides those in hand or cooling down' : ''}`,
    gap && gap.confidence < gates.min_confidence && `the best gap has a confidence below ${gates.min_confidence}`,
    today >= cadence.proposals_per_day_max && `today has had its ${plural(cadence.proposals_per_day_max, 'proposal')}`,
    inFlight >= MAX_IN_FLIGHT && `${inFlight} candidates are still on their way`,
    gap && whyCanaryCannotFill(gap, settings),
  ];
  return {
    gap: gap ?? null,
    runnersUp: open.filter((other) => other !== gap).slice(0, RUNNERS_UP),
    obstacle: obstacles.find((obstacle) => typeof obstacle === 'string') ?? null,
  };
}

export function writeGapProposal(project: Project, gap: Gap, now: Date): void {
  writeAtomic(
    privateFile(project, GAP_PROPOSAL_PATH),
    `${JSON.stringify({ v: 1, at: now.toISOString(), ...gap }, null, 2)}\n`,
  );
}
