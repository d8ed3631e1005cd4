// Downloads and checks the skill for `atlas skills add`. The result is in memory; no project file is written here.

import type { Provenance } from '../../library/admit-outside-skill.ts';
import type { LibraryContext } from '../../library/change-library.ts';
import { type Tree, treeHash } from '../../library/files/tree.ts';
import { checkedName } from '../../library/skill.ts';
import type { ApprovalPrompt } from '../../project/approvals.ts';
import { withTempFolder } from '../../storage/folders.ts';
import { rewording, UserError } from '../../util/errors.ts';
import { baseName } from '../../util/portable-path.ts';
import { type OutboundRequest, type Permits, permitsFor } from '../permits.ts';
import { ProgramError } from '../program-output.ts';
import type { AddTarget, CatalogTarget, GitTarget } from './add-target.ts';
import { parseSourceAddress } from './address.ts';
import { listedIn } from './catalog.ts';
import { chooseSkill, nameFor } from './choose-skill.ts';
import { type Download, downloadRefused, folderOf, isBelow, requireStorable } from './download.ts';
import { openFolder } from './folder.ts';
import { fetchFromGit, gitOutboundRequest } from './git.ts';
import { prepareRemote } from './git-remote.ts';
import { licenceOf } from './licence.ts';
import { fetchFromWeb, webOutboundRequest } from './web.ts';

/** A download may take this many times as long as a search. */
const TIMEOUT_FACTOR = 6;

export interface FetchOptions {
  name?: string;
  acceptLicence?: boolean;
}

interface FetchedSkill {
  name: string;
  tree: Tree;
  provenance: Provenance;
  /** The SHA-256 of the downloaded bytes, for an archive or a single file. */
  digest?: string;
}

async function skillIn(download: Download, target: AddTarget, options: FetchOptions): Promise<FetchedSkill> {
  const main = await chooseSkill(download, target.skill);
  const folder = folderOf(main.path);
  const own = download.entries.filter(({ path }) => isBelow(folder, path));
  requireStorable(own);

  const { label: licence, isRecognised, carried } = await licenceOf(download, main);
  if (!isRecognised && !options.acceptLicence && target.type !== 'folder')
    throw new UserError(
      `Nothing was added: it is not known whether it may be copied (licence: ${licence}). Read its terms at the source. If they allow a copy, run this again with --accept-licence.`,
    );
  const files = [
    ...own.map((entry) => ({ ...entry, path: entry.path.slice(folder ? folder.length + 1 : 0) })),
    ...carried.map((entry) => ({ ...entry, path: baseName(entry.path) })),
  ];
  requireStorable(files);

  const tree: Tree = new Map();
  for (const { path, read, executable } of files) tree.set(path, { content: await read(), executable });
  const { source, commit, digest, listedHash } = download;
  // The catalog's hash covers only the skill's own files, and not a licence copied in from a parent folder.
  if (listedHash !== undefined && treeHash(new Map([...tree].slice(0, own.length))) !== listedHash)
    throw downloadRefused('its files are not the ones whose hash the catalog records');
  // No path is recorded for a local folder outside the checkout, since it would mean nothing to a teammate.
  const path = target.type === 'folder' && source === 'folder' ? undefined : folder || undefined;
  return {
    name: options.name ?? (await nameFor(download, main)),
    tree,
    provenance: { source, path, commit, licence },
    digest,
  };
}

/** Fetches the skill. If the source is not approved yet, it returns the requests that the user must approve. */
export async function fetchSkill(
  { project, config }: LibraryContext,
  target: AddTarget | CatalogTarget,
  options: FetchOptions,
  ask?: ApprovalPrompt,
): Promise<FetchedSkill | Permits> {
  if (options.name !== undefined) checkedName(options.name);
  // Each step gets a new deadline, so that the time that the user takes to approve does not count.
  const deadline = (): AbortSignal => AbortSignal.timeout(TIMEOUT_FACTOR * config.sources.timeoutSeconds * 1000);
  const askFor = async (outbound: OutboundRequest) => {
    const permits = await permitsFor(project, [outbound], ask);
    return permits.granted.get(outbound) ?? permits;
  };
  const fromGit = <T>(repository: GitTarget, read: (download: Download) => Promise<T>): Promise<T | Permits> =>
    withTempFolder(async (folder) => {
      const remote = await prepareRemote(repository.url, folder, deadline());
      const outbound = gitOutboundRequest(repository, remote);
      const permit = outbound && (await askFor(outbound));
      if (permit && 'refused' in permit) return permit;
      return read(await fetchFromGit(project, repository, remote, folder, deadline()));
    }).catch(rewording(ProgramError, (why) => `git failed (${why}). Check that it works here.`));

  if (target.type === 'folder') return skillIn(openFolder(project, target.folder), target, options);
  if (target.type === 'git')
    return fromGit(target, async (download) => {
      const listed = target.slug === undefined ? download : await listedIn(download, target.slug);
      if (!listed) throw new UserError('The catalog no longer lists that skill. Run `atlas skills resolve` again.');
      return skillIn(listed, target, options);
    });
  if (target.type !== 'slug') {
    const permit = await askFor(webOutboundRequest(target));
    return 'refused' in permit ? permit : skillIn(await fetchFromWeb(target, permit, deadline()), target, options);
  }
  // An unreadable catalog ends the search with an error. Otherwise a later catalog could supply a different skill.
  for (const catalog of target.catalogs) {
    const found = await fromGit(catalog, async (download) => {
      const listed = await listedIn(download, target.slug);
      return listed && skillIn(listed, catalog, options);
    });
    if (found) return found;
  }
  const searched = target.catalogs.map(({ url }) => parseSourceAddress(url).shown).join(', ');
  throw new UserError(
    `${target.slug} is not listed in ${searched}. Check the name. Until its proposal is merged, it takes --ref graduate/${target.slug}.`,
  );
}
