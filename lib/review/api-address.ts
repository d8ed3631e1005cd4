// Works out the git host's API address from a remote's URL. An API on another site is refused, to protect the token.
import { UserError } from '../util/errors.ts';
import { parseWebUrl } from '../util/lenient-schemas.ts';
import type { GitHostSettings } from './git-host.ts';

export interface ApiAddress {
  /** The API's base URL, with no trailing slash. */
  api: string;
  owner: string;
  name: string;
  /** The remote's http(s) URL without any login. Undefined for other remotes, such as ssh. */
  web: string | undefined;
}

const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;

export function apiAddressOf(remoteUrl: string, settings: GitHostSettings): ApiAddress {
  const spelledOut = remoteUrl.includes('://') ? remoteUrl : remoteUrl.replace(/^([^/:]{2,}):\/?/, 'ssh://$1/');
  const remote = URL.canParse(spelledOut) ? new URL(spelledOut) : undefined;
  const [, prefix, owner, name] = /^(.*)\/([^/]+)\/([^/]+?)(?:\.git)?\/?$/.exec(remote?.pathname ?? '') ?? [];
  if (!remote?.hostname || !owner || !name) {
    throw new UserError(
      `The remote ${settings.remote} does not name a host, an owner and a repository. Set forge.remote to one that does, or forge.kind to git.`,
    );
  }
  const isWeb = /^https?:$/.test(remote.protocol);
  const site = new URL(isWeb ? remote.origin : `https://${remote.hostname.replace(/^ssh\.(?=github\.com$)/, '')}`);
  const api = parseWebUrl(settings.url || usualApi(site, isWeb ? (prefix ?? '') : '', settings.kind));
  // The API must be on the remote's host. The port is not compared for an ssh remote, which does not tell it.
  const isAtSite = (url: URL): boolean =>
    [site.hostname, `api.${site.hostname}`].includes(url.hostname) &&
    (isWeb
      ? url.protocol === site.protocol && url.port === site.port
      : url.protocol === 'https:' || LOOPBACK.test(url.hostname));
  if (!api || !isAtSite(api)) {
    throw new UserError(
      `forge.url is not on ${site.origin}, where the remote ${settings.remote} is, so no token is sent to it. Correct it, or leave it empty.`,
    );
  }
  const web = isWeb ? remote.origin + remote.pathname : undefined;
  return { api: api.origin + api.pathname.replace(/\/+$/, ''), owner, name, web };
}

function usualApi({ hostname, origin }: URL, prefix: string, kind: GitHostSettings['kind']): string {
  if (kind !== 'github') return `${origin}${prefix}/api/v1`;
  return /^github\.com$|\.ghe\.com$/.test(hostname) ? `https://api.${hostname}` : `${origin}/api/v3`;
}
