// The list of files that every kind of download produces, and the checks on their sizes and paths.

import { MAX_TREE_BYTES, MAX_TREE_FILES } from '../../library/files/tree.ts';
import { UserError } from '../../util/errors.ts';
import { quoted } from '../../util/quoted.ts';
import { oneLine, plural } from '../../util/text.ts';

export interface DownloadEntry {
  /** The path with `/`, as the source gave it. It is not safe to use before `requireSafe`. */
  path: string;
  /** `special` is a link, a submodule, a device or the like, and is never read. */
  kind: 'file' | 'folder' | 'special';
  size: number;
  executable?: boolean;
  read(): Promise<Buffer>;
}

export interface Download {
  /** Where the download came from. It gets committed, so it holds no credentials and no absolute path. */
  source: string;
  /** The name to use for a skill at the download's top level, which has no folder of its own. */
  rootName: string;
  entries: DownloadEntry[];
  /** The folder to look for skills in. */
  within?: string;
  commit?: string;
  digest?: string;
  /** The `treeHash` that a catalog records for the skill. */
  listedHash?: string;
}

export interface SizeLimit {
  bytes: number;
  files: number;
}

/** The largest skill that can be added. It leaves room for the origin record within the store's own limit. */
export const SKILL_LIMIT: SizeLimit = { bytes: MAX_TREE_BYTES - (16 << 10), files: MAX_TREE_FILES - 1 };

const MAX_NAME_BYTES = 200;

export function downloadRefused(cause: string): UserError {
  return new UserError(`Nothing was added: ${oneLine(cause)}. Tell its publisher, or choose another skill.`);
}

export function overLimit({ bytes, files }: SizeLimit): UserError {
  return downloadRefused(`it holds more than ${Math.ceil(bytes / 2 ** 20)} MB or ${plural(files, 'file')}`);
}

export function requireSkillSize(entries: readonly Pick<DownloadEntry, 'size'>[]): void {
  if (entries.length > SKILL_LIMIT.files || entries.reduce((sum, { size }) => sum + size, 0) > SKILL_LIMIT.bytes)
    throw overLimit(SKILL_LIMIT);
}

/** Throws unless the store can take these files as one skill. */
export function requireStorable(entries: readonly Omit<DownloadEntry, 'read'>[]): void {
  requireSkillSize(entries);
  requireSafe(entries);
}

export function fileEntry(path: string, content: Buffer): DownloadEntry {
  return { path, kind: 'file', size: content.length, read: async () => content };
}

/** Normalises a path as Windows and macOS compare names: ignoring case, Unicode form, and trailing dots and spaces. */
function folded(path: string): string {
  const trimmed = path.split('/').map((part) => part.replace(/[. ]+$/, ''));
  return trimmed.join('/').normalize('NFC').toUpperCase().toLowerCase();
}

function problemWith(path: string): string | undefined {
  const parts = path.split(/[\\/]/);
  if (/^(?:[\\/]|[a-z]:)/i.test(path)) return 'is an absolute path';
  if (parts.includes('..')) return 'leads out of its folder';
  if (parts.some((part) => Buffer.byteLength(part) > MAX_NAME_BYTES)) return 'has too long a name';
  if (parts.some((part) => /^(?:\.git|git~1)$/.test(folded(part)))) return 'is a .git entry';
  if (/[\\:\p{Cc}\p{Cf}]/u.test(path) || parts.some((part) => folded(part) === ''))
    return 'has a name that is not safe on every system';
  return undefined;
}

/** Throws on a link, or a path that is unsafe or collides on any system, since teammates check the skill out. */
export function requireSafe(entries: readonly Pick<DownloadEntry, 'path' | 'kind'>[]): void {
  const taken = new Map<string, { path: string; isFolder: boolean }>();
  for (const entry of entries) {
    const problem = problemWith(entry.path) ?? (entry.kind === 'special' && 'is a link or another special entry');
    if (problem) throw downloadRefused(`${quoted(entry.path)} ${problem}`);
    let path = '';
    for (const part of entry.path.split('/')) {
      path += path ? `/${part}` : part;
      const isFolder = path !== entry.path || entry.kind === 'folder';
      const other = taken.get(folded(path));
      if (other && !(other.path === path && other.isFolder && isFolder))
        throw downloadRefused(`${quoted(other.path)} and ${quoted(path)} collide`);
      taken.set(folded(path), { path, isFolder });
    }
  }
}

/** The folder that holds this path. The top folder is the empty string. */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

export function isBelow(folder: string, path: string): boolean {
  return folder === '' || path.startsWith(`${folder}/`);
}
