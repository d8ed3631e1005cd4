// Searches the catalogs in `sources.catalogs`. Each is fetched whole, so none learns the search words.
import { MARKETPLACE_PATH, marketplaceEntries } from '../../hosts/claude-code/marketplace.ts';
import type { LibraryContext } from '../../library/change-library.ts';
import { withTempFolder } from '../../storage/folders.ts';
import { UserError } from '../../util/errors.ts';
import { catalogUrl, type GitTarget } from '../download/add-target.ts';
import { catalogList } from '../download/catalog.ts';
import { fetchFromGit, gitOutboundRequest } from '../download/git.ts';
import { type FetchRemote, prepareRemote } from '../download/git-remote.ts';
import { bestMatches } from '../matching.ts';
import type { Need } from '../needs/need.ts';
import type { OutboundRequest, Permits } from '../permits.ts';
import { ProgramError } from '../program-output.ts';
import type { SourceOffer, SourceOutcome } from '../source.ts';
import { shownLine } from '../untrusted-text.ts';

const MAX_SHOWN = 5;

type Context = Pick<LibraryContext, 'project' | 'config'>;
type Found = { offers: [Need, SourceOffer][]; outcome: SourceOutcome };

export interface CatalogSearch {
  /** The request that `atlas skills add` makes too, so one approval serves both. A local catalog needs none. */
  outbound?: OutboundRequest;
  run(needs: readonly Need[], permits: Permits): Promise<Found>;
}

function nothingFrom(origin: string | null, state: SourceOutcome['state'], details: string[] = []): Found {
  return { offers: [], outcome: { source: 'catalog', origin, state, details } };
}

function failure(origin: string | null, error: unknown): Found {
  if (!(error instanceof UserError || error instanceof ProgramError)) throw error;
  return nothingFrom(origin, 'failed', [shownLine(error.message, 400)]);
}

function offersIn(list: string, catalog: GitTarget, origin: string): SourceOffer[] {
  return marketplaceEntries(list).map(({ name, description, folder, hash }) => ({
    source: 'catalog',
    kind: hash === undefined ? 'plugin' : 'skill',
    trust: folder === undefined ? 'unreviewed' : 'listed',
    name,
    description,
    publisher: origin,
    notes: folder === undefined ? ['the catalog only points to it'] : [],
    location: folder === undefined ? undefined : { ...catalog, slug: name },
  }));
}

async function planSearch(context: Context, typed: string): Promise<CatalogSearch> {
  const { project, config } = context;
  const catalog: GitTarget = { type: 'git', url: catalogUrl(typed, context, project.checkout.mainRoot) };
  const withRemote = <T>(use: (remote: FetchRemote, folder: string, signal: AbortSignal) => Promise<T>): Promise<T> =>
    withTempFolder(async (folder) => {
      const signal = AbortSignal.timeout(config.sources.timeoutSeconds * 1000);
      return use(await prepareRemote(catalog.url, folder, signal), folder, signal);
    });
  const { outbound, origin } = await withRemote(async (remote) => ({
    outbound: gitOutboundRequest(catalog, remote),
    origin: remote.address.shown,
  }));
  const search = async (needs: readonly Need[]): Promise<Found> => {
    const list = await withRemote(async (...remote) => catalogList(await fetchFromGit(project, catalog, ...remote)));
    if (list === undefined) return nothingFrom(origin, 'answered', [`it has no ${MARKETPLACE_PATH}`]);
    const listed = offersIn(list, catalog, origin);
    const offers = needs.flatMap((need) =>
      bestMatches(listed, need.topic)
        .slice(0, MAX_SHOWN)
        .map((offer): [Need, SourceOffer] => [need, offer]),
    );
    return { ...nothingFrom(origin, 'answered'), offers };
  };
  return {
    outbound,
    run: async (needs, { granted }) =>
      outbound && !granted.has(outbound)
        ? nothingFrom(origin, 'not-approved')
        : search(needs).catch((error: unknown) => failure(origin, error)),
  };
}

/** Plans one search for each catalog, and sends nothing. A bad address fails its own search and no other. */
export async function planCatalogSearches(context: Context, isAskedByName: boolean): Promise<CatalogSearch[]> {
  const catalogs = [...new Set(context.config.sources.catalogs)];
  if (catalogs.length === 0 && isAskedByName)
    return [{ run: async () => nothingFrom(null, 'skipped', ['sources.catalogs names none']) }];
  return Promise.all(
    catalogs.map((typed) =>
      planSearch(context, typed).catch((error: unknown) => ({ run: async () => failure(null, error) })),
    ),
  );
}
