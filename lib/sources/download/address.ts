// An address with its secrets taken out, so that they cannot be stored or printed by mistake.
import { unescape as decoded } from 'node:querystring';
import { UserError } from '../../util/errors.ts';

/** git's short form for ssh, as in `git@host:owner/repo`. */
export const SCP_FORM = /^(?:\w[\w.-]*@)?\w[\w.-]+:(?![/\\-]{2}|[:-])[^\s@]+$/;

export interface Address {
  /** With no password, token, query or fragment. */
  shown: string;
  protocol: 'https' | 'http' | 'ssh' | 'file';
  /** The header for the credentials that it held. */
  authorization?: string;
  /** It may be a signature, so it is sent and never shown. */
  query: string;
}

const PROTOCOLS = ['https', 'http', 'ssh', 'file'] as const;

/** The error does not repeat the text, which may hold a secret in a place that cannot be told. */
export function addressOf(text: string): Address {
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

/** For an errand's `sends`. */
export function credentialsNote({ authorization }: Address): string {
  return authorization ? ', with the credentials in the address' : '';
}

/** One repository has one address however it ends. */
export function bareAddress(shown: string): string {
  return shown.replace(/(?:\/?\.git)?\/*$/, '');
}

export function repositoryName(shown: string): string {
  return bareAddress(shown).split(/[/:]/).at(-1) ?? '';
}
