// Downloads an archive, a single SKILL.md or a list of files over HTTP.

import { SKILL_FILE } from '../../library/lint-finding.ts';
import { rewording, UserError } from '../../util/errors.ts';
import { contentHash } from '../../util/hash.ts';
import { HttpError } from '../../util/http.ts';
import { baseName } from '../../util/portable-path.ts';
import { quoted } from '../../util/quoted.ts';
import { plural } from '../../util/text.ts';
import type { OutboundRequest, Permit } from '../permits.ts';
import type { WebTarget } from './add-target.ts';
import { credentialsNote, parseSourceAddress } from './address.ts';
import { ARCHIVE_LIMIT, unpack } from './archive.ts';
import {
  type Download,
  type DownloadEntry,
  downloadRefused,
  fileEntry,
  folderOf,
  requireSkillSize,
  requireStorable,
  SKILL_LIMIT,
} from './download.ts';

/** Describes the download for the user to approve. Throws first if the target could never be added. */
export function webOutboundRequest(target: WebTarget): OutboundRequest {
  const address = parseSourceAddress(target.url);
  if (!address.protocol.startsWith('http')) throw downloadRefused(`${address.shown} is no http or https address`);
  if (target.type === 'files') {
    requireStorable(target.files.map((path) => ({ path, kind: 'file', size: 0 })));
  } else if (target.digest !== undefined && !/^sha256:[0-9a-f]{64}$/i.test(target.digest)) {
    throw new UserError(`${quoted(target.digest)} is no digest. Give --digest as sha256: and 64 hex digits.`);
  }
  const { origin, pathname } = new URL(address.shown);
  const asked = target.type === 'files' ? `requests for ${plural(target.files.length, 'file')} below` : 'a request for';
  const sends = `${asked} ${quoted(pathname, 2000)}${address.query ? ' and its query' : ''}${credentialsNote(address)}`;
  return { source: 'download', origins: [origin], sends };
}

export async function fetchFromWeb(target: WebTarget, permit: Permit, signal: AbortSignal): Promise<Download> {
  const { shown: source, query, authorization } = parseSourceAddress(target.url);
  const headers = authorization ? { authorization } : undefined;
  const get = async (url: string, maxBytes: number): Promise<Buffer> => {
    const failure = (why: string): string =>
      `Could not download ${url}: ${why}. Check the address, or fetch it yourself and add the folder.`;
    const { status, body } = await permit
      .request(url + query, { signal, maxBytes, headers })
      .catch(rewording(HttpError, failure));
    if (status !== 200) throw new UserError(failure(`it answered ${status}`));
    return body;
  };

  // A single file or a list of files has no folder name, so the name from the index or the URL is used.
  const rootName = target.skill ?? baseName(folderOf(source));
  if (target.type === 'files') {
    const entries: DownloadEntry[] = [];
    for (const path of target.files) {
      const url = new URL(path.split('/').map(encodeURIComponent).join('/'), source);
      entries.push(fileEntry(path, await get(url.href, SKILL_LIMIT.bytes)));
      requireSkillSize(entries);
    }
    return { source, rootName, entries };
  }

  const bytes = await get(source, (target.type === 'file' ? SKILL_LIMIT : ARCHIVE_LIMIT).bytes);
  const digest = `sha256:${contentHash(bytes)}`;
  if (target.digest !== undefined && target.digest.toLowerCase() !== digest)
    throw downloadRefused(`its digest is ${digest}, and ${target.digest} was expected`);
  if (target.type === 'file') return { source, digest, rootName, entries: [fileEntry(SKILL_FILE, bytes)] };
  const archiveName = baseName(source).replace(/(?:\.tar)?\.\w+$/i, '');
  return { source, digest, rootName: archiveName, entries: await unpack(bytes), within: target.path };
}
