// Asks the outside sources, all at once and each against its own deadline.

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
  /** `partial` gave results, and failed in part. */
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

/** One for each address, since every vendor has its own. */
function tripsTo(source: Source, settings: Settings, all: readonly Need[]) {
  const { addresses, problem } = addressesOf(source, settings, all);
  const trips = [...new Set(addresses)].flatMap((address) => {
    if (address === undefined) return [];
    const needs = all.filter((_, at) => addresses[at] === address);
    return { source, address, needs, errand: { ...reachOf(source, address), sends: source.sends(needs, address) } };
  });
  const otherwise: Outcome = problem
    ? { source: source.name, origin: null, state: 'failed', details: [problem] }
    : skipped(source);
  return { trips, otherwise };
}

export async function searchOutside(
  project: Project,
  settings: Settings,
  sources: readonly Source[],
  all: readonly Need[],
  ask?: Asker,
): Promise<Search> {
  const plans = sources.map((source) => tripsTo(source, settings, all));
  const trips = plans.flatMap((plan) => plan.trips);
  const permits = await permitsFor(
    project,
    trips.map(({ errand }) => errand),
    ask,
  );
  const done = await Promise.all(
    trips.map(async ({ source, address, needs, errand }) => {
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
