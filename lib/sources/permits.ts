// Gets the user's approval for requests to outside sources. A source can send a request only through a `Permit`, which
// is issued only after that approval.

import { type ApprovalPrompt, type ApprovalRequest, isApproved, saveRequest } from '../project/approvals.ts';
import type { Project } from '../project/project.ts';
import { HttpError, type HttpRequest, type HttpResponse, sendRequest } from '../util/http.ts';

const MAX_REDIRECTS = 5;

/** Describes what one command would send to one source, for the user to approve. */
export interface OutboundRequest {
  source: string;
  /** The only places that may be reached: `https://host` origins, or a git remote's address. */
  origins: string[];
  /** What would be sent, in words, with the exact text in code spans. */
  sends: string;
}

export interface Permit {
  /** Sends a request, and follows redirects among the approved origins. A 3xx with no Location is returned as it is. */
  request(url: string | URL, request: HttpRequest): Promise<HttpResponse>;
}

export interface Permits {
  /** The permit for each approved request. */
  granted: Map<OutboundRequest, Permit>;
  /** Each unapproved request, with the id for `atlas approve`. `allId` approves them all at once. */
  refused: { outbound: OutboundRequest; id: string }[];
  allId?: string;
}

export function outboundRequestText({ source, origins, sends }: OutboundRequest): string {
  return `${source} (${origins.join(', ')}) would be sent ${sends}.`;
}

function requestFor(planned: readonly OutboundRequest[]): ApprovalRequest {
  return { kind: 'source', summary: planned.map(outboundRequestText).join('\n'), content: '' };
}

/** Builds the approval that covers every later request to this source at these origins, until it is revoked. */
export function alwaysAllowRequest({ source, origins }: Pick<OutboundRequest, 'source' | 'origins'>): ApprovalRequest {
  return {
    kind: 'source-always',
    summary: `From now on, ${source} (${origins.join(', ')}) may be sent search words, and the names and versions of packages and skills, with its API key if you have set one, without your being asked.`,
    content: '',
  };
}

/** Issues a permit for each approved request, and files the others for approval. `ask` prompts the user, if given. */
export async function permitsFor(
  project: Project,
  planned: readonly OutboundRequest[],
  ask?: ApprovalPrompt,
): Promise<Permits> {
  const permits: Permits = { granted: new Map(), refused: [] };
  const isAllApproved = isApproved(project, requestFor(planned));
  for (const outbound of planned) {
    const request = requestFor([outbound]);
    const isAllowed =
      isAllApproved ||
      isApproved(project, alwaysAllowRequest(outbound)) ||
      isApproved(project, request) ||
      (await ask?.(request));
    if (isAllowed) permits.granted.set(outbound, permitFor(outbound));
    else permits.refused.push({ outbound, id: saveRequest(project, request) });
  }
  if (permits.refused.length > 1) permits.allId = saveRequest(project, requestFor(planned));
  return permits;
}

function permitFor({ origins }: OutboundRequest): Permit {
  const request = async (address: string | URL, options: HttpRequest, hops = 0): Promise<HttpResponse> => {
    const url = new URL(address);
    if (!origins.includes(url.origin)) throw new HttpError(`it leads to ${url.origin}, which was not approved`);
    const response = await sendRequest(url, options);
    const location = response.status >= 300 && response.status < 400 ? response.headers.get('location') : null;
    if (!location || !URL.canParse(location, url.href)) return response;
    if (hops === MAX_REDIRECTS) throw new HttpError(`${url.host} redirected more than ${MAX_REDIRECTS} times`);
    const next = new URL(location, url);
    // Headers are dropped on a redirect to another origin, so that an API key is not passed on.
    return request(next, next.origin === url.origin ? options : { ...options, headers: {} }, hops + 1);
  };
  return { request };
}
