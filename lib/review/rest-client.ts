// The client for a git host's REST API. It adds the token, pages through lists and waits out short rate limits.
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { HttpError, type HttpRequest, type HttpResponse, sendRequest } from '../util/http.ts';
import { parseJson } from '../util/json.ts';
import { listOfValid, optionalText } from '../util/lenient-schemas.ts';
import type { ApiAddress } from './api-address.ts';
import { GitHostError } from './git-host.ts';
import { type GitHostToken, redactToken } from './token.ts';

const REQUEST_MS = 60_000;
/** The longest rate limit that is waited out. A longer one throws, and the caller tries again later. */
const MAX_WAIT_SECONDS = 30;
const MAX_WAITS = 2;
const MAX_PAGES = 1000;

type Method = NonNullable<HttpRequest['method']>;

export interface ApiConventions {
  headers: Record<string, string>;
  pageSize: Record<string, string>;
  /** The seconds to wait, if the response is a rate limit in this git host's own format. */
  limitSeconds?(response: HttpResponse, message: string): number | undefined;
}

export class ApiStatusError extends GitHostError {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export class RestClient {
  /** The repository's API path, which nearly every request starts with. */
  readonly repo: string;

  constructor(
    readonly address: ApiAddress,
    private readonly token: GitHostToken,
    private readonly conventions: ApiConventions,
  ) {
    this.repo = `/repos/${address.owner}/${address.name}`;
  }

  async send(method: Method, path: string, json?: unknown): Promise<HttpResponse> {
    const url = new URL(this.address.api + path);
    for (let waits = 0; ; waits++) {
      const response = await this.exchange(url, method, json);
      if (response.status < 300) return response;
      const message = redactToken(errorMessageIn(response), this.token);
      const seconds = this.limitSeconds(response, message);
      if (seconds === undefined) {
        const what = `${url.host} answered ${response.status} to ${method} ${url.pathname}`;
        throw new ApiStatusError(
          response.status,
          `${what}${message && ` (${message})`}. ${this.adviceFor(response.status)}`,
        );
      }
      if (seconds > MAX_WAIT_SECONDS || waits === MAX_WAITS) {
        throw new GitHostError(
          `${url.host} is limiting our requests. Try again in ${Math.ceil(seconds / 60) || 1} min.`,
        );
      }
      await sleep(seconds * 1000);
    }
  }

  async read<Schema extends z.ZodMiniType>(schema: Schema, method: Method, path: string, json?: unknown) {
    return this.parse(schema, await this.send(method, path, json));
  }

  /** Yields a paged list's items. Pages are requested by number, so the token never goes to a URL from the server. */
  async *each<Schema extends z.ZodMiniType>(schema: Schema, path: string, query: Record<string, string> = {}) {
    let seen = 0;
    for (let page = 1; page <= MAX_PAGES; page++) {
      const parameters = new URLSearchParams({ ...query, ...this.conventions.pageSize, page: `${page}` });
      const response = await this.send('GET', `${path}?${parameters}`);
      const count = this.parse(z.array(z.unknown()), response).length;
      yield* this.parse(listOfValid(schema), response);
      seen += count;
      const hasNext = /rel="next"/.test(response.headers.get('link') ?? '');
      if (!hasNext && (count === 0 || seen >= Number(response.headers.get('x-total-count')))) return;
    }
    throw new GitHostError(`${path} has more than ${MAX_PAGES} pages, so it could not be read in full.`);
  }

  async all<Schema extends z.ZodMiniType>(schema: Schema, path: string): Promise<z.output<Schema>[]> {
    const items: z.output<Schema>[] = [];
    for await (const item of this.each(schema, path)) items.push(item);
    return items;
  }

  private exchange(url: URL, method: Method, json: unknown): Promise<HttpResponse> {
    const headers = { ...this.conventions.headers, authorization: `Bearer ${this.token.value}` };
    const signal = AbortSignal.timeout(REQUEST_MS);
    return sendRequest(url, { method, json, headers, maxBytes: 64 << 20, signal }).catch((error: unknown) => {
      if (!(error instanceof HttpError)) throw error;
      throw new GitHostError(`${redactToken(error.message, this.token)}. Check the network, and try again.`);
    });
  }

  private parse<Schema extends z.ZodMiniType>(schema: Schema, response: HttpResponse): z.output<Schema> {
    const { success, data } = schema.safeParse(parseJson(response.body.toString()));
    if (success) return data;
    throw new GitHostError(
      `${this.address.api} did not answer as this kind of git host does. Check forge.kind and forge.url.`,
    );
  }

  private limitSeconds(response: HttpResponse, message: string): number | undefined {
    if (response.status !== 403 && response.status !== 429) return undefined;
    const asked = Number.parseInt(response.headers.get('retry-after') ?? '', 10);
    if (asked >= 0) return asked;
    return this.conventions.limitSeconds?.(response, message) ?? (response.status === 429 ? 60 : undefined);
  }

  private adviceFor(status: number): string {
    const { variable } = this.token;
    if (status < 400) return 'Redirects are not followed: point the remote at the new address.';
    if (status === 401) return `Put a valid token in ${variable}.`;
    if (status === 403) return `Give the token in ${variable} write access to contents, issues and pull requests.`;
    if (status === 404) return `Check the remote, forge.url, and that the token in ${variable} can see the repository.`;
    return status < 500 ? 'Resolve that on the git host, and try again.' : 'Try again later.';
  }
}

function errorMessageIn(response: HttpResponse): string {
  const details = z.catch(listOfValid(z.union([z.string(), z.object({ message: z.string() })])), []);
  const { data } = z.object({ message: optionalText, errors: details }).safeParse(parseJson(response.body.toString()));
  const parts = data?.errors.map((one) => (typeof one === 'string' ? one : one.message)) ?? [];
  return [data?.message, ...parts].filter(Boolean).join(': ');
}
