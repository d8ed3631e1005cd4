// Paths from transcripts may come from another system, so they are handled as text with `/`, never by the local rules.
import { posix } from 'node:path';

const DRIVE = /^[A-Za-z]:(?:[\\/]|$)/;
const NEEDS_NORMALISING = /\/\/|(?:^|\/)\.\.?(?:\/|$)|^$/;

export function isAbsolute(path: string): boolean {
  return path.startsWith('/') || path.startsWith('~') || DRIVE.test(path);
}

export function toPortable(path: string): string {
  const slashed = DRIVE.test(path) ? path.charAt(0).toUpperCase() + path.slice(1).replaceAll('\\', '/') : path;
  const normal = NEEDS_NORMALISING.test(slashed) ? posix.normalize(slashed) : slashed;
  return normal.length > 1 && normal.endsWith('/') ? normal.slice(0, -1) : normal;
}

/** Resolves against a portable folder. On Windows, Git Bash writes `D:/x` as `/d/x`. */
export function resolvePortable(folder: string, path: string): string {
  const spelled = DRIVE.test(folder) ? path.replaceAll('\\', '/').replace(/^\/([A-Za-z])(?=\/|$)/, '$1:') : path;
  return toPortable(isAbsolute(spelled) ? spelled : `${folder}/${spelled}`);
}

export function isWithin(folder: string, path: string): boolean {
  return path.startsWith(folder) && (path.length === folder.length || path[folder.length] === '/' || folder === '/');
}

/** The path relative to the folder, or undefined when it lies outside. */
export function relativeWithin(folder: string, path: string): string | undefined {
  if (!isWithin(folder, path)) return undefined;
  return path.slice(folder.length).replace(/^\//, '') || '.';
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function parentOf(path: string): string {
  return posix.dirname(path);
}
