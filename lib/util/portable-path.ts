// Paths from transcripts may come from another system, so they are handled as text with `/`, never by the local rules.
import { posix } from 'node:path';

function hasDrive(path: string): boolean {
  return /^[A-Za-z]:(?:[\\/]|$)/.test(path);
}

/** Whether the path names a Windows share, as `\\server\share` or `//server/share`. */
function hasShare(path: string): boolean {
  return /^(?:\\\\|\/\/)[^\\/]+[\\/][^\\/]/.test(path);
}

const isWindowsPath = (path: string): boolean => hasDrive(path) || hasShare(path);
const isAscii = (text: string): boolean => !/[\u0080-\uffff]/.test(text);

export function isAbsolute(path: string): boolean {
  return path.startsWith('/') || path.startsWith('~') || isWindowsPath(path);
}

/** Normalises a path to `/` separators, an upper-case drive letter and no trailing slash. */
export function toPortable(typed: string): string {
  const path = typed.startsWith('\\\\?\\') ? typed.slice(4).replace(/^UNC\\/i, '\\\\') : typed;
  const slashed = isWindowsPath(path) ? path.charAt(0).toUpperCase().concat(path.slice(1)).replaceAll('\\', '/') : path;
  const normal = (hasShare(path) ? '/' : '') + posix.normalize(slashed);
  return normal.length > 1 && normal.endsWith('/') ? normal.slice(0, -1) : normal;
}

/** Resolves a path against a portable folder. On Windows, Git Bash writes `D:/x` as `/d/x`. */
export function resolvePortable(folder: string, path: string): string {
  if (isWindowsPath(folder)) {
    const spelled = path.startsWith('\\\\')
      ? toPortable(path)
      : path.replaceAll('\\', '/').replace(/^\/([A-Za-z])(?=\/|$)/, '$1:');
    return toPortable(isAbsolute(spelled) ? spelled : `${folder}/${spelled}`);
  }
  // Other systems have no shares: two slashes are one, and a backslash is part of a name.
  const joined = isAbsolute(path) && !path.startsWith('\\') ? path : `${folder}/${path}`;
  return toPortable(joined.replace(/^\/+/, '/'));
}

/** One text for all spellings of a portable path. macOS has two forms of `é`, and Windows ignores letter case. */
function comparable(path: string): string {
  const composed = isAscii(path) ? path : path.normalize('NFC');
  return isWindowsPath(path) ? composed.toLowerCase() : composed;
}

/** Whether two paths, portable or not, are spellings of one. Links are not followed. */
export function isSamePath(a: string, b: string): boolean {
  return a === b || comparable(toPortable(a)) === comparable(toPortable(b));
}

/** The ways in which programs hand us one folder: accents composed or not, and a drive letter in either case. */
export function spellingsOf(path: string): string[] {
  const drives = hasDrive(path)
    ? [path.charAt(0).toUpperCase(), path.charAt(0).toLowerCase()].map((drive) => drive + path.slice(1))
    : [path];
  return [
    ...new Set(drives.flatMap((one) => (isAscii(one) ? one : [one.normalize('NFC'), one.normalize('NFD'), one]))),
  ];
}

function startsWithFolder(folder: string, path: string): boolean {
  return path.startsWith(folder) && (path.length === folder.length || path[folder.length] === '/' || folder === '/');
}

export function isWithin(folder: string, path: string): boolean {
  if (startsWithFolder(folder, path)) return true;
  return (!isAscii(folder) || isWindowsPath(folder)) && startsWithFolder(comparable(folder), comparable(path));
}

/** The path relative to the folder, or undefined when it lies outside. */
export function relativeWithin(folder: string, path: string): string | undefined {
  if (!isWithin(folder, path)) return undefined;
  // Names are counted, since two spellings of the folder can differ in length.
  const depth = folder === '/' ? 1 : folder.split('/').length;
  return path.split('/').slice(depth).join('/') || '.';
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function parentOf(path: string): string {
  return posix.dirname(path);
}

/** The folders on the way to a path, outermost first. A trailing slash counts the path itself. */
export function foldersAbove(path: string): string[] {
  return [...path.matchAll(/(?<=.)\//g)].map(({ index }) => path.slice(0, index));
}
