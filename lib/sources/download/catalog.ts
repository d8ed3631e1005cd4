// Finding a skill by its slug in a catalog that has been fetched.

import { MARKETPLACE_PATH, marketplaceEntryOf } from '../../hosts/claude-code/marketplace.ts';
import { UserError } from '../../util/errors.ts';
import { type Download, SKILL_LIMIT } from './download.ts';

/** The text of the catalog's list of skills. Undefined if it has none. */
export async function catalogList({ entries }: Download): Promise<string | undefined> {
  const list = entries.find(
    ({ path, kind, size }) => path === MARKETPLACE_PATH && kind === 'file' && size <= SKILL_LIMIT.bytes,
  );
  return (await list?.read())?.toString();
}

/** Narrows the download to the folder of the skill with this slug. Undefined if the catalog does not list it. */
export async function listedIn(download: Download, slug: string): Promise<Download | undefined> {
  const list = await catalogList(download);
  const listing = list !== undefined && marketplaceEntryOf(list, slug);
  if (!listing) return undefined;
  if (listing.folder === undefined)
    throw new UserError(
      `The catalog only points to ${slug}, which lives elsewhere. Add it by the address in its entry.`,
    );
  return { ...download, within: listing.folder, listedHash: listing.hash };
}
