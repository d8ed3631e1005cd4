// Splits the credentials and query off a URL, so that they cannot be stored or printed by mistake.
import { unescape as decoded } from 'node:querystring';
import { UserError } from '../../util/errors.ts';

/** git's short form for ssh, as in `git@host:owner/repo`. */
export const SCP_FORM = /^(?:\w[\w.-]*@)?\w[\w.-]+:(?![/\\-]{2}|[:-])[^\s@]+$/;

export interface SourceAddress {
  /** The address with no password, token, query or fragment. It is safe to print and store. */
  shown: string;
  protocol: 'https' | 'http' | 'ssh' | 'file';
  /** The Authorization header for the credentials that the URL held. */
  authorization?: string;
  /** The URL's query string. It is sent but never shown, because it may hold a signature. */
  query: string;
}

const PROTOCOLS = ['https', 'http', 'ssh', 'file'] as const;

/** Parses a typed address. The error does not repeat the text, which could hold a secret anywhere. */
export function parseSourceAddress(text: string): SourceAddress {
  if (SCP_FORM.test(text)) return { shown: text, protocol: 'ssh', query: '' };
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const protocol = PROTOCOLS.find((known) => url?.protocol === `${known}:`);
  if (!url || !protocol || /^(?:-|%2d)/i.test(url.host) || (protocol === 'file' && url.host !== ''))
    throw new UserError('That address cannot be used. Give an https://, http://, ssh:// or local file:// one.');
  const { username, password, search: query } = url;
  const login = protocol !== 'ssh' && username + password !== '' && `${decoded(username)}:${decoded(password)}`;
  Object.assign(url, { username: protocol === 'ssh' ? username : '', password: '', search: '', hash: '' });
  const authorization = login ? `Basic ${Buffer.from(login).toString('base64')}` : undefined;
  return { shown: url.href, protocol, query, authorization };
}

/** The phrase that tells the user, in an approval prompt, that credentials would be sent. */
export function credentialsNote({ authorization }: SourceAddress): string {
  return authorization ? ', with the credentials in the address' : '';
}

/** Drops a trailing `.git` or slash, so that one repository always has the same address. */
export function bareAddress(shown: string): string {
  return shown.replace(/(?:\/?\.git)?\/*$/, '');
}

export function repositoryName(shown: string): string {
  return bareAddress(shown).split(/[/:]/).at(-1) ?? '';
}
