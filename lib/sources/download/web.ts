// Downloads an archive, a single SKILL.md or a list of files over HTTP.

import { SKILL_FILE } from '../../library/finding.ts';
import { quoted } from '../../pain/describe.ts';
import { UserError } from '../../util/errors.ts';
import { contentHash } from '../../util/hash.ts';
import { HttpError } from '../../util/http.ts';
import { baseName } from '../../util/portable-path.ts';
import { plural } from '../../util/text.ts';
import type { Errand, Permit } from '../permits.ts';
import { addressOf, credentialsNote } from './address.ts';
import { ARCHIVE_LIMIT, unpack } from './archive.ts';
import {
  type Download,
  type Entry,
  fileEntry,
  folderOf,
  refusal,
  requireSafe,
  requireWithin,
  SKILL_LIMIT,
} from './download.ts';
import type { WantedOnWeb } from './wanted.ts';

/** Describes the download for the user to approve. Throws first if the target could never be added. */
export function webErrand(wanted: WantedOnWeb): Errand {
  const address = addressOf(wanted.url);
  if (!address.protocol.startsWith('http')) throw refusal(`${address.shown} is no http or https address`);
  if (wanted.type === 'files') {
    const listed = wanted.files.map((path) => ({ path, kind: 'file' as const, size: 0 }));
    requireWithin(SKILL_LIMIT, listed);
    requireSafe(listed);
  } else if (wanted.digest !== undefined && !/^sha256:[0-9a-f]{64}$/i.test(wanted.digest)) {
    throw new UserError(`${quoted(wanted.digest)} is no digest. Give --digest as sha256: and 64 hex digits.`);
  }
  const { origin, pathname } = new URL(address.shown);
  const asked = wanted.type === 'files' ? `requests for ${plural(wanted.files.length, 'file')} below` : 'a request for';
  const sends = `${asked} ${quoted(pathname, 2000)}${address.query ? ' and its query' : ''}${credentialsNote(address)}`;
  return { source: 'download', origins: [origin], sends };
}

export async function fetchFromWeb(wanted: WantedOnWeb, permit: Permit, signal: AbortSignal): Promise<Download> {
  const { shown: source, query, authorization } = addressOf(wanted.url);
  const get = async (url: string, maxBytes: number): Promise<Buffer> => {
    try {
      const headers = authorization ? { authorization } : undefined;
      const { status, body } = await permit.request(url + query, { signal, maxBytes, headers });
      if (status !== 200) throw new HttpError(`it answered ${status}`);
      return body;
    } catch (error) {
      if (!(error instanceof HttpError)) throw error;
      throw new UserError(
        `Could not download ${url}: ${error.message}. Check the address, or fetch it yourself and add the folder.`,
      );
    }
  };

  // A single file or a list of files has no folder name, so the name from the index or the URL is used.
  const rootName = wanted.skill ?? baseName(folderOf(source));
  if (wanted.type === 'files') {
    const entries: Entry[] = [];
    for (const path of wanted.files) {
      const url = new URL(path.split('/').map(encodeURIComponent).join('/'), source);
      entries.push(fileEntry(path, await get(url.href, SKILL_LIMIT.bytes)));
      requireWithin(SKILL_LIMIT, entries);
    }
    return { source, rootName, entries };
  }

  const bytes = await get(source, (wanted.type === 'file' ? SKILL_LIMIT : ARCHIVE_LIMIT).bytes);
  const digest = `sha256:${contentHash(bytes)}`;
  if (wanted.digest !== undefined && wanted.digest.toLowerCase() !== digest)
    throw refusal(`its digest is ${digest}, and ${wanted.digest} was expected`);
  if (wanted.type === 'file') return { source, digest, rootName, entries: [fileEntry(SKILL_FILE, bytes)] };
  const archiveName = baseName(source).replace(/(?:\.tar)?\.\w+$/i, '');
  return { source, digest, rootName: archiveName, entries: await unpack(bytes), within: wanted.path };
}
