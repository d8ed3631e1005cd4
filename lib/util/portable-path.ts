// Paths from transcripts may come from another system, so they are handled as text with `/`, never by the local rules.
import { posix } from 'node:path';

// Every hook comes through here, so the usual path compiles no pattern.
function hasDrive(path: string): boolean {
  return path[1] === ':' && /^[A-Za-z]:(?:[\\/]|$)/.test(path);
}

function needsNormalising(path: string): boolean {
  if (path === '' || path.includes('//')) return true;
  const hasDottedName = path.startsWith('.') || path.includes('/.');
  return hasDottedName && path.split('/').some((name) => name === '.' || name === '..');
}

export function isAbsolute(path: string): boolean {
  return path.startsWith('/') || path.startsWith('~') || hasDrive(path);
}

export function toPortable(path: string): string {
  const slashed = hasDrive(path) ? path.charAt(0).toUpperCase() + path.slice(1).replaceAll('\\', '/') : path;
  const normal = needsNormalising(slashed) ? posix.normalize(slashed) : slashed;
  return normal.length > 1 && normal.endsWith('/') ? normal.slice(0, -1) : normal;
}

/** Resolves against a portable folder. On Windows, Git Bash writes `D:/x` as `/d/x`. */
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
