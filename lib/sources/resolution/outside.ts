// Searches the outside sources in parallel, each with its own deadline.

import type { Asker } from '../../project/approvals.ts';
import type { Project } from '../../project/project.ts';
import type { Need } from '../needs/need.ts';
import { type Permits, permitsFor } from '../permits.ts';
import { addressesOf, type Offer, reachOf, type Source, type SourceName } from '../source.ts';
import type { Settings } from '../visit.ts';
import { Visit } from '../visit.ts';

export interface Outcome {
  source: SourceName;
  origin: string | null;
  /** `partial` means that the source gave results, but some of its requests failed. */
  state: 'answered' | 'partial' | 'failed' | 'not-approved' | 'skipped';
  details: string[];
}

export interface Search {
  offers: [Need, Offer][];
  outcomes: Outcome[];
  permits: Permits;
}

export function outcomeOf(source: SourceName, visit: Visit, hasResults: boolean): Outcome {
  const state = visit.problems.size === 0 ? 'answered' : hasResults ? 'partial' : 'failed';
  return { source, origin: new URL(visit.address).origin, state, details: [...visit.problems, ...visit.notes] };
}

export function notApproved(source: SourceName, address: string): Outcome {
  return { source, origin: new URL(address).origin, state: 'not-approved', details: [] };
}

export function skipped({ name, whySkipped }: Source): Outcome {
  return { source: name, origin: null, state: 'skipped', details: whySkipped ? [whySkipped] : [] };
}

/** Plans one search per address of the source, since the needs may name different vendor sites. */
function planSearches(source: Source, settings: Settings, all: readonly Need[]) {
  const { addresses, problem } = addressesOf(source, settings, all);
  const searches = [...new Set(addresses)].flatMap((address) => {
    if (address === undefined) return [];
    const needs = all.filter((_, at) => addresses[at] === address);
    return { source, address, needs, errand: { ...reachOf(source, address), sends: source.sends(needs, address) } };
  });
  const otherwise: Outcome = problem
    ? { source: source.name, origin: null, state: 'failed', details: [problem] }
    : skipped(source);
  return { searches, otherwise };
}

export async function searchOutside(
  project: Project,
  settings: Settings,
  sources: readonly Source[],
  all: readonly Need[],
  ask?: Asker,
): Promise<Search> {
  const plans = sources.map((source) => planSearches(source, settings, all));
  const searches = plans.flatMap((plan) => plan.searches);
  const permits = await permitsFor(
    project,
    searches.map(({ errand }) => errand),
    ask,
  );
  const done = await Promise.all(
    searches.map(async ({ source, address, needs, errand }) => {
      const permit = permits.granted.get(errand);
      if (!permit) return { offers: [], outcome: notApproved(source.name, address) };
      const visit = new Visit(permit, address, settings);
      const offersFor = async (need: Need): Promise<[Need, Offer][]> =>
        ((await visit.attempt(() => source.search(visit, need))) ?? []).map((offer) => [need, offer]);
      const offers = (await Promise.all(needs.map(offersFor))).flat();
      return { offers, outcome: outcomeOf(source.name, visit, offers.length > 0) };
    }),
  );
  const outcomes = plans.flatMap(({ otherwise }) => {
    const own = done.map(({ outcome }) => outcome).filter((outcome) => outcome.source === otherwise.source);
    return own.length > 0 ? own : otherwise;
  });
  return { offers: done.flatMap(({ offers }) => offers), outcomes, permits };
}
