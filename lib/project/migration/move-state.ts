// Moves files into a private folder that may hold state already. Every step can be repeated, so a kill loses nothing.

import { cpSync, existsSync, linkSync, lstatSync, renameSync, rmdirSync, type Stats } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { retryWhileBusy } from '../../storage/busy-files.ts';
import { sameBytes } from '../../storage/changes.ts';
import {
  listFolder,
  readBytes,
  readCache,
  remove,
  statOf,
  TEMP_FILE_ENDING,
  unlessMissing,
  withFolder,
  writeAtomic,
  writeCache,
} from '../../storage/files.ts';
import { appendLines } from '../../storage/line-log.ts';
import { errorCode, ignoreErrors } from '../../util/errors.ts';
import { shortHash } from '../../util/hash.ts';
import { vanishedPluginUsers } from '../plugin-projects.ts';
import { checkoutKeysByRoot } from '../private-files/private-folder.ts';
import type { Project } from '../project.ts';

/** A log has this ending while it is being merged, so that a hook which appends meanwhile starts a new one. */
const MERGING = '.merging';
const LOG = /^(?!work\/|revisions\/|archive\/).*\.(?:jsonl|log)(?:\.1)?$|^claims\//;
const MAX_LOG_BYTES = 400 << 20;
/** Folders that a running hook writes and reads back with no lock. Recent files in them are copied, and moved later. */
export const IN_USE_BY_HOOKS = /^(?:cache|claims|sessions)\b/;
/** A file or folder that has not changed for this long is no longer in use by a hook. */
const SETTLED_MS = 10_000;

/** Moves the named entries of `source`. The caller holds the ledger's lock. */
export function moveState(source: string, names: readonly string[], project: Project): void {
  const keys = keysByPathHash(project);
  const visit = (path: string): void => {
    const from = join(source, path);
    const stats = lstatSync(from, { throwIfNoEntry: false });
    if (!stats) return;
    if (stats.isDirectory()) {
      for (const name of inOrder(listFolder(from))) visit(`${path}/${name}`);
      // The folder stays if a hook has just written in it, and the next run moves that file.
      if (!IN_USE_BY_HOOKS.test(path) || isSettled(stats)) ignoreErrors(() => rmdirSync(from));
    } else if (TEMP_FILE_ENDING.test(path)) {
      if (isSettled(stats)) remove(from);
    } else if (!stats.isFile()) {
      setAside(from, path, project);
    } else if (IN_USE_BY_HOOKS.test(path) && !isSettled(stats) && !path.endsWith(MERGING)) {
      copyFile(from, path, project);
    } else {
      const rekeyed = path.replace(/(?<=^(?:map|revisions)\/)[0-9a-f]{10}\b/, (hash) => keys.get(hash) ?? hash);
      unlessMissing(() => moveFile(from, rekeyed.replace(MERGING, ''), project));
    }
  };
  const cache = statOf(join(source, 'cache'));
  for (const name of inOrder(names)) if (!name.startsWith('cache')) visit(name);
  // Caches are rebuilt, but without the stored trial totals a brief would ignore the trials until the next catch-up.
  if (!existsSync(project.local('cache', 'trials.json'))) visit('cache/trials.json');
  // The old cache is renamed before it is deleted, so that a hook which starts meanwhile makes a new one.
  const discarded = join(source, 'cache.discarded');
  remove(discarded);
  if (cache && isSettled(cache)) retryWhileBusy(() => renameSync(join(source, 'cache'), discarded));
  remove(discarded);
}

function isSettled({ mtimeMs }: Stats): boolean {
  return Math.abs(Date.now() - mtimeMs) > SETTLED_MS;
}

/** Sorts revisions by number, and a half-merged log before the log that followed it. */
function inOrder(names: readonly string[]): string[] {
  const rank = (name: string): number => (name.endsWith(MERGING) ? -1 : Number.parseInt(name, 10) || 0);
  return names.toSorted((a, b) => rank(a) - rank(b));
}

/** Maps 0.1's name for a checkout, the hash of its path, to its key. A vanished path may be this project's old one. */
function keysByPathHash({ checkout }: Project): Map<string, string> {
  return new Map([
    ...vanishedPluginUsers().map((root) => [shortHash(root), 'main'] as const),
    ...[...checkoutKeysByRoot(checkout)].map(([root, key]) => [shortHash(root), key] as const),
  ]);
}

function copyFile(from: string, path: string, project: Project): void {
  const to = project.local(path);
  if (LOG.test(path)) {
    appendMissingLines(from, to);
  } else if (!existsSync(to)) {
    const content = readBytes(from);
    if (content) writeAtomic(to, content);
  }
}

function moveFile(from: string, path: string, project: Project): void {
  const to = project.local(path);
  if (LOG.test(path)) mergeLog(from, to);
  else if (!existsSync(to)) rename(from, to);
  else if (statOf(to)?.size && sameBytes(readBytes(from), readBytes(to))) remove(from);
  else if (path.startsWith('map/')) mergeMapMemory(from, to);
  else if (/^revisions\/(?!set-aside).*\/\d+\.json$/.test(path)) rename(from, nextRevision(dirname(to)));
  else if (/^(?:work|revisions|archive)\//.test(path)) setAside(from, path, project);
  else if ((statOf(from)?.mtimeMs ?? 0) > (statOf(to)?.mtimeMs ?? 0)) rename(from, to);
  else remove(from);
}

/** Moves an entry to `revisions/set-aside/`: a file that cannot be merged, or a link, which must not replace a file. */
function setAside(from: string, path: string, project: Project): void {
  rename(from, project.local('revisions', 'set-aside', `migrated-${Date.now()}`, path));
}

/** Renames a file, even between two disks. It keeps the file's time, by which markers are read and old runs pruned. */
function rename(from: string, to: string): void {
  try {
    withFolder(to, () => renameSync(from, to));
  } catch (error) {
    if (errorCode(error) !== 'EXDEV') throw error;
    const draft = `${to}.${process.pid}.tmp`;
    cpSync(from, draft, { preserveTimestamps: true });
    retryWhileBusy(() => renameSync(draft, to));
    remove(from);
  }
}

/** Adds the lines that the target lacks, so doing it twice adds nothing. */
function appendMissingLines(from: string, to: string): void {
  const linesOf = (file: string): string[] => (readBytes(file, MAX_LOG_BYTES)?.toString('utf8') ?? '').split('\n');
  const present = new Set(['', ...linesOf(to)]);
  const missing = linesOf(from).filter((line) => !present.has(line));
  if (missing.length > 0) appendLines(to, missing);
}

function mergeLog(from: string, to: string): void {
  const merging = from.endsWith(MERGING) ? from : from + MERGING;
  if (merging !== from) retryWhileBusy(() => renameSync(from, merging));
  try {
    // Unlike a rename, a hard link never replaces a log that another hook has just started.
    withFolder(to, () => linkSync(merging, to));
  } catch {
    // A hook that opened the log just before it was renamed may still be writing to it.
    for (let size = -1; size !== (statOf(merging)?.size ?? size); ) {
      size = statOf(merging)?.size ?? 0;
      appendMissingLines(merging, to);
    }
  }
  remove(merging);
}

interface MapMemory {
  sections?: [key: string, memory: { taggedByUs?: boolean }][];
}

/** Merges 0.1's record of the map's sections into ours. Ours wins, but a tag that 0.1 set becomes ours to clear. */
function mergeMapMemory(from: string, to: string): void {
  const memory = readCache<MapMemory>(to);
  const sections = new Map(memory?.sections);
  for (const [key, theirs] of readCache<MapMemory>(from)?.sections ?? [])
    sections.set(key, { ...(sections.get(key) ?? theirs), ...(theirs.taggedByUs && { taggedByUs: true }) });
  writeCache(to, { v: 1, ...memory, sections: [...sections] });
  remove(from);
}

function nextRevision(folder: string): string {
  const numbers = listFolder(folder).map((name) => Number(basename(name, '.json')) || 0);
  return join(folder, `${Math.max(...numbers) + 1}.json`);
}
