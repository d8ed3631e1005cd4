// The HTTP client for one approved search of a source. It holds the deadline, and collects what went wrong.

import type * as z from 'zod/mini';
import type { Config } from '../project/config/schema.ts';
import { HttpError, type HttpResponse } from '../util/http.ts';
import { parseJson } from '../util/json.ts';
import { plural, withoutBom } from '../util/text.ts';
import type { Permit } from './permits.ts';

export type SourceSettings = Config['sources'];

type Query = Record<string, string | undefined>;

export class SourceClient {
  /** Failures, which leave the answer incomplete. */
  readonly problems = new Set<string>();
  /** Remarks for the user that are not failures. */
  readonly notes = new Set<string>();
  readonly #signal: AbortSignal;
  readonly #responses = new Map<string, Promise<HttpResponse>>();

  constructor(
    private readonly permit: Permit,
    readonly address: string,
    readonly settings: SourceSettings,
  ) {
    this.#signal = AbortSignal.timeout(settings.timeoutSeconds * 1000);
  }

  url(path: string, query: Query = {}, address = this.address): URL {
    const url = new URL(joinUrl(address, path));
    for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, value);
    return url;
  }

  /** Sends a GET. Each URL is requested only once, however many needs ask for it. */
  get(url: URL, headers?: Record<string, string>): Promise<HttpResponse> {
    const response = this.#responses.get(url.href) ?? this.permit.request(url, { headers, signal: this.#signal });
    this.#responses.set(url.href, response);
    return response;
  }

  async json<T>(url: URL, schema: z.ZodMiniType<T>): Promise<T> {
    return bodyOf(await this.get(url), schema);
  }

  /** Runs an optional part of a search. On an HTTP error it passes the reason to `record`, and returns undefined. */
  async attempt<T>(
    part: () => Promise<T>,
    record = (why: string): unknown => this.problems.add(why),
  ): Promise<T | undefined> {
    try {
      return await part();
    } catch (error) {
      if (!(error instanceof HttpError)) throw error;
      record(error.message);
      return undefined;
    }
  }
}

export function textOf({ body }: HttpResponse): string {
  return withoutBom(body.toString('utf8'));
}

export function jsonOf<T>(response: HttpResponse, schema: z.ZodMiniType<T>): T | undefined {
  return schema.safeParse(parseJson(textOf(response))).data;
}

export function bodyOf<T>(response: HttpResponse, schema: z.ZodMiniType<T>): T {
  if (response.status !== 200) throw failureOf(response);
  const body = jsonOf(response, schema);
  if (body === undefined) throw new HttpError('its answer is not in the form that we know; check its address');
  return body;
}

export function failureOf({ status, headers }: HttpResponse): HttpError {
  const retryAfter = headers.get('retry-after');
  if (status === 429 || (status === 403 && retryAfter !== null)) {
    const wait = /^\d{1,9}$/.test(retryAfter ?? '') ? `in ${plural(Number(retryAfter), 'second')}` : 'later';
    return new HttpError(`it is rate-limited (${status}); try again ${wait}`);
  }
  if (headers.get('x-deny-reason')) return new HttpError(`this network blocks it (${status}); allow its host`);
  return new HttpError(status >= 500 ? `it is out of order (${status}); try again later` : `it answered ${status}`);
}

export function joinUrl(address: string, path: string): string {
  return `${address.replace(/\/+$/, '')}/${path}`;
}
