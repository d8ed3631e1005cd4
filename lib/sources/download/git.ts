// Fetches one commit, and reads its files from git's objects. With no checkout, no hook, filter or submodule runs.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Project } from '../../project/project.ts';
import { listFolder, statOf } from '../../storage/files.ts';
import { UserError } from '../../util/errors.ts';
import { quoted } from '../../util/quoted.ts';
import type { OutboundRequest } from '../permits.ts';
import { ProgramError } from '../program-output.ts';
import type { GitTarget } from './add-target.ts';
import { bareAddress, credentialsNote, repositoryName } from './address.ts';
import { type Download, type DownloadEntry, downloadRefused } from './download.ts';
import { localSource } from './folder.ts';
import type { FetchRemote } from './git-remote.ts';

const MAX_FETCH_MB = 200;
const COMMIT = /^[0-9a-f]{40}$/i;
const TREE_ROW = /^(\d+) \w+ ([0-9a-f]+) +(\S+)\t(.*)$/s;

/** Returns the ref, or throws if git could read it as an option or as a refspec. */
function checkedRef(ref: string): string {
  if (/^[^-+]/.test(ref) && !/[\s\p{Cc}:*?[\\^~]|\.\.|@\{/u.test(ref)) return ref;
  throw new UserError(`${quoted(ref)} is no branch, tag or commit. Give another with --ref.`);
}

/** Describes the fetch for the user to approve. Undefined for a local repository, which needs no approval. */
export function gitOutboundRequest(
  { commit, ref, refAndPath }: GitTarget,
  { address, reached }: FetchRemote,
): OutboundRequest | undefined {
  if (commit !== undefined && !COMMIT.test(commit))
    throw downloadRefused(`it is pinned to ${quoted(commit)}, which is no commit`);
  const named = commit ?? ref;
  const asked =
    named !== undefined
      ? quoted(checkedRef(named))
      : refAndPath
        ? `its branches and tags, and for the one that ${quoted(refAndPath, 2000)} begins with`
        : 'its default branch';
  if (reached.protocol === 'file') return undefined;
  const sends = `a request for ${asked}${credentialsNote(address)}, and your login if git or ssh holds one for it`;
  return { source: 'git', origins: [reached.shown], sends };
}

async function splitRefAndPath(joined: string, { git, address }: FetchRemote, signal: AbortSignal) {
  const [first = ''] = joined.split('/');
  const listing = await git(['ls-remote', '--heads', '--tags', '--refs', '--', address.shown], signal);
  const names = [...listing.toString().matchAll(/\t(refs\/\w+\/(.+))/g)].flatMap((match) => match.slice(1));
  const begins = names.filter((name) => `${joined}/`.startsWith(`${name}/`)).sort((a, b) => b.length - a.length);
  const ref = COMMIT.test(first) || first === 'HEAD' ? first : begins[0];
  if (ref) return { ref, path: joined.slice(ref.length + 1) };
  throw new UserError(
    `${quoted(joined)} begins with no branch, tag or whole commit id of ${address.shown}. Check the link.`,
  );
}

/** Fetches a ref, and aborts once the pack on disk passes `MAX_FETCH_MB`. Git has no such limit of its own. */
async function fetchBounded(
  ref: string,
  { git, address }: FetchRemote,
  folder: string,
  signal: AbortSignal,
): Promise<void> {
  const packs = join(folder, 'objects', 'pack');
  const tooLarge = new AbortController();
  const measure = (): void => {
    const bytes = listFolder(packs).reduce((sum, name) => sum + (statOf(join(packs, name))?.size ?? 0), 0);
    if (bytes > MAX_FETCH_MB << 20) tooLarge.abort();
  };
  const watch = setInterval(measure, 100);
  try {
    const flags = ['--quiet', '--depth=1', '--no-tags', '--no-recurse-submodules'];
    await git(['fetch', ...flags, '--', address.shown, checkedRef(ref)], AbortSignal.any([signal, tooLarge.signal]));
  } catch (error) {
    if (!tooLarge.signal.aborted) throw error;
    throw new UserError(
      `${address.shown} is larger than ${MAX_FETCH_MB} MB. Clone it yourself, and add the skill's folder.`,
    );
  } finally {
    clearInterval(watch);
  }
}

async function entriesAt(commit: string, { git }: FetchRemote, signal: AbortSignal): Promise<DownloadEntry[]> {
  const rows = (await git(['ls-tree', '-r', '-l', '-z', commit], signal)).toString().split('\0').slice(0, -1);
  return rows.map((row) => {
    const [, mode = '', id = '', size, path = ''] = TREE_ROW.exec(row) ?? [];
    return {
      path,
      kind: mode.startsWith('100') ? 'file' : 'special',
      size: Number(size) || 0,
      executable: mode === '100755',
      read: () => git(['cat-file', 'blob', id], signal),
    };
  });
}

/** Fetches the target into the bare repository in `folder`. The entries can be read only while that folder exists. */
export async function fetchFromGit(
  project: Project,
  target: GitTarget,
  remote: FetchRemote,
  folder: string,
  signal: AbortSignal,
): Promise<Download> {
  const { shown, protocol } = remote.address;
  try {
    const linked = target.refAndPath ? await splitRefAndPath(target.refAndPath, remote, signal) : undefined;
    await fetchBounded(target.commit ?? target.ref ?? linked?.ref ?? 'HEAD', remote, folder, signal);
    const commit = (await remote.git(['rev-parse', '--verify', 'FETCH_HEAD^{commit}'], signal)).toString().trim();
    return {
      source: protocol === 'file' ? localSource(project, fileURLToPath(shown)) : bareAddress(shown),
      rootName: repositoryName(shown),
      entries: await entriesAt(commit, remote, signal),
      within: target.path ?? linked?.path,
      commit,
    };
  } catch (error) {
    if (!(error instanceof ProgramError)) throw error;
    const next = /error: 30\d/.test(error.message)
      ? 'Redirects are not followed, so give the address that it has moved to.'
      : 'Check the address, your access and the ref; a commit needs all 40 digits.';
    throw new UserError(`Could not fetch ${shown} (${error.message}). ${next}`);
  }
}
