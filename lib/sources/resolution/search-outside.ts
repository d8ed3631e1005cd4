// Searches the outside sources in parallel, each with its own deadline.

import type { ApprovalPrompt } from '../../project/approvals.ts';
import type { Project } from '../../project/project.ts';
import type { Need } from '../needs/need.ts';
import { type Permits, permitsFor } from '../permits.ts';
import {
  addressesOf,
  type Source,
  type SourceName,
  type SourceOffer,
  type SourceOutcome,
  sourceOrigins,
} from '../source.ts';
import { SourceClient, type SourceSettings } from '../source-client.ts';
import type { CatalogSearch } from './search-catalogs.ts';

export interface OutsideSearch {
  offers: [Need, SourceOffer][];
  outcomes: SourceOutcome[];
  permits: Permits;
}

export function outcomeOf(source: SourceName, client: SourceClient, hasResults: boolean): SourceOutcome {
  const state = client.problems.size === 0 ? 'answered' : hasResults ? 'partial' : 'failed';
  return { source, origin: new URL(client.address).origin, state, details: [...client.problems, ...client.notes] };
}

export function notApprovedOutcome(source: SourceName, address: string): SourceOutcome {
  return { source, origin: new URL(address).origin, state: 'not-approved', details: [] };
}

export function skippedOutcome({ name, whySkipped }: Source): SourceOutcome {
  return { source: name, origin: null, state: 'skipped', details: whySkipped ? [whySkipped] : [] };
}

/** Plans one search per address of the source, since the needs may name different vendor sites. */
function planSearches(source: Source, settings: SourceSettings, all: readonly Need[]) {
  const { addresses, problem } = addressesOf(source, settings, all);
  const searches = [...new Set(addresses)].flatMap((address) => {
    if (address === undefined) return [];
    const needs = all.filter((_, at) => addresses[at] === address);
    const outbound = { ...sourceOrigins(source, address), sends: source.sends(needs, address) };
    return { source, address, needs, outbound };
  });
  const otherwise: SourceOutcome = problem
    ? { source: source.name, origin: null, state: 'failed', details: [problem] }
    : skippedOutcome(source);
  return { searches, otherwise };
}

export async function searchOutside(
  project: Project,
  settings: SourceSettings,
  sources: readonly Source[],
  catalogs: readonly CatalogSearch[],
  all: readonly Need[],
  ask?: ApprovalPrompt,
): Promise<OutsideSearch> {
  const plans = sources.map((source) => planSearches(source, settings, all));
  const searches = plans.flatMap((plan) => plan.searches);
  const planned = [...catalogs, ...searches].flatMap(({ outbound }) => outbound ?? []);
  const permits = await permitsFor(project, planned, ask);
  const searching = Promise.all(
    searches.map(async ({ source, address, needs, outbound }) => {
      const permit = permits.granted.get(outbound);
      if (!permit) return { offers: [], outcome: notApprovedOutcome(source.name, address) };
      const client = new SourceClient(permit, address, settings);
      const offersFor = async (need: Need): Promise<[Need, SourceOffer][]> =>
        ((await client.attempt(() => source.search(client, need))) ?? []).map((offer) => [need, offer]);
      const offers = (await Promise.all(needs.map(offersFor))).flat();
      return { offers, outcome: outcomeOf(source.name, client, offers.length > 0) };
    }),
  );
  const [listed, done] = await Promise.all([Promise.all(catalogs.map(({ run }) => run(all, permits))), searching]);
  const outcomes = plans.flatMap(({ otherwise }) => {
    const own = done.map(({ outcome }) => outcome).filter((outcome) => outcome.source === otherwise.source);
    return own.length > 0 ? own : otherwise;
  });
  return {
    offers: [...listed, ...done].flatMap(({ offers }) => offers),
    outcomes: [...listed.map(({ outcome }) => outcome), ...outcomes],
    permits,
  };
}
