// Unpacks tar, tar.gz and zip archives in memory. Nothing is written to disk here.
import { constants } from 'node:fs';
import type { ReadEntry } from 'tar';
import { errorCode, errorMessage, UserError } from '../../util/errors.ts';
import { quoted } from '../../util/quoted.ts';
import { type DownloadEntry, downloadRefused, overLimit, requireSafe, type SizeLimit } from './download.ts';

/** The limit is larger than a skill's, because an archive may hold a whole repository. */
export const ARCHIVE_LIMIT: SizeLimit = { bytes: 50 << 20, files: 10_000 };

const TAR_KINDS: Record<string, DownloadEntry['kind']> = { File: 'file', OldFile: 'file', Directory: 'folder' };

const isGzip = (bytes: Buffer): boolean => bytes[0] === 0x1f && bytes[1] === 0x8b;

/** Returns a function that adds an entry to `entries`, and throws at the first one past the size limit. */
function collector(entries: DownloadEntry[]): (entry: DownloadEntry) => void {
  let [bytes, count] = [0, 0];
  return (entry) => {
    bytes += entry.size;
    if (bytes > ARCHIVE_LIMIT.bytes || ++count > ARCHIVE_LIMIT.files) throw overLimit(ARCHIVE_LIMIT);
    const path = entry.path.replace(/^(?:\.\/)+/, '').replace(/(?<=.)\/$/, '');
    if (entry.kind !== 'folder' || !/^\.?$/.test(path)) entries.push({ ...entry, path });
  };
}

async function readTar(packed: Buffer, add: (entry: DownloadEntry) => void): Promise<void> {
  const { Parser } = await import('./unpackers.ts');
  const { gunzipSync } = process.getBuiltinModule('node:zlib');
  const bytes = isGzip(packed) ? gunzipSync(packed, { maxOutputLength: ARCHIVE_LIMIT.bytes }) : packed;
  // A second gzip layer is refused, because the tar parser would unpack it with no size limit.
  if (isGzip(bytes)) throw new Error('it is compressed twice');
  await new Promise((resolve, reject) => {
    new Parser({ strict: true, zstd: false, brotli: false })
      .on('entry', (entry: ReadEntry) => {
        const chunks: Buffer[] = [];
        const { path, type, size, mode = 0 } = entry;
        const read = async () => Buffer.concat(chunks);
        add({ path, kind: TAR_KINDS[type] ?? 'special', size, executable: (mode & 0o100) !== 0, read });
        entry.on('data', (chunk) => chunks.push(chunk));
      })
      .on('ignoredEntry', ({ path }) => reject(downloadRefused(`${quoted(path)} is a special entry`)))
      .on('error', reject)
      .on('end', resolve)
      .end(bytes);
  });
}

async function readZip(bytes: Buffer, add: (entry: DownloadEntry) => void): Promise<void> {
  const { fromBufferPromise } = await import('./unpackers.ts');
  const { buffer } = process.getBuiltinModule('node:stream/consumers');
  const zip = await fromBufferPromise(bytes, { strictFileNames: true, validateEntrySizes: true });
  for await (const entry of zip.eachEntry()) {
    const { fileName: path, uncompressedSize: size } = entry;
    const mode = entry.externalFileAttributes >>> 16;
    const isPlain = [0, constants.S_IFREG, constants.S_IFDIR].includes(mode & constants.S_IFMT);
    const kind = !isPlain ? 'special' : path.endsWith('/') ? 'folder' : 'file';
    add({ path, kind, size, executable: (mode & 0o100) !== 0, read: async () => content });
    // yauzl fails the stream as soon as it yields more than the declared size, which `add` has checked.
    const content: Buffer = await buffer(await zip.openReadStreamPromise(entry));
  }
}

/** Returns the archive's files. One unsafe entry anywhere makes it refuse the whole archive. */
export async function unpack(bytes: Buffer): Promise<DownloadEntry[]> {
  const entries: DownloadEntry[] = [];
  try {
    await (bytes.toString('latin1', 0, 2) === 'PK' ? readZip : readTar)(bytes, collector(entries));
  } catch (error) {
    if (error instanceof UserError) throw error;
    if (errorCode(error) === 'ERR_BUFFER_TOO_LARGE') throw overLimit(ARCHIVE_LIMIT);
    throw downloadRefused(`it is not a sound tar.gz or zip archive (${quoted(errorMessage(error), 200)})`);
  }
  requireSafe(entries);
  return entries.filter(({ kind }) => kind === 'file');
}
