// Paths from transcripts may come from another system, so they are handled as text with `/`, never by the local rules.
import { posix } from 'node:path';

function hasDrive(path: string): boolean {
  return /^[A-Za-z]:(?:[\\/]|$)/.test(path);
}

export function isAbsolute(path: string): boolean {
  return path.startsWith('/') || path.startsWith('~') || hasDrive(path);
}

/** Normalises a path to `/` separators, an upper-case drive letter and no trailing slash. */
export function toPortable(path: string): string {
  const slashed = hasDrive(path) ? path.charAt(0).toUpperCase() + path.slice(1).replaceAll('\\', '/') : path;
  const normal = posix.normalize(slashed);
  return normal.length > 1 && normal.endsWith('/') ? normal.slice(0, -1) : normal;
}

/** Resolves a path against a portable folder. On Windows, Git Bash writes `D:/x` as `/d/x`. */
export function resolvePortable(folder: string, path: string): string {
  const spelled = hasDrive(folder) ? path.replaceAll('\\', '/').replace(/^\/([A-Za-z])(?=\/|$)/, '$1:') : path;
  return toPortable(isAbsolute(spelled) ? spelled : `${folder}/${spelled}`);
}

export function isWithin(folder: string, path: string): boolean {
  return path.startsWith(folder) && (path.length === folder.length || path[folder.length] === '/' || folder === '/');
}

/** The path relative to the folder, or undefined when it lies outside. */
export function relativeWithin(folder: string, path: string): string | undefined {
  if (!isWithin(folder, path)) return undefined;
  return path.slice(path[folder.length] === '/' ? folder.length + 1 : folder.length) || '.';
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function parentOf(path: string): string {
  return posix.dirname(path);
}
