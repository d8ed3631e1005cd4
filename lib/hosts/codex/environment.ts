// Codex's folders, and its ways of writing a path.
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { ignoreErrors } from '../../util/errors.ts';

export function codexHome(): string {
  return resolve(process.env.CODEX_HOME || join(homedir(), '.codex'));
}

/** Undoes a `file://` URL or Windows' `\\?\` prefix. The path may be another system's, so Node's own parser will not do. */
export function plainPath(written: string): string {
  if (!written.startsWith('file://')) return written.replace(/^\\\\\?\\(?=[A-Za-z]:)/, '');
  const path = written.replace(/^file:\/\/(?:localhost)?/, '');
  return (ignoreErrors(() => decodeURIComponent(path)) ?? path).replace(/^\/(?=[A-Za-z]:)/, '');
}
