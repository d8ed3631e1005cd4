// The one place where a request leaves the machine. Node 20's own fetch ignores proxy settings, so this uses undici's.
import { errorCode, errorMessage } from './errors.ts';
import { VERSION } from './package.ts';

const DEFAULT_MAX_BYTES = 8 << 20;

export interface HttpRequest {
  method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  headers?: Record<string, string>;
  /** Sent as JSON. */
  json?: unknown;
  maxBytes?: number;
  /** Carries the deadline, which every request must have. */
  signal: AbortSignal;
}

export interface HttpResponse {
  status: number;
  headers: { get(name: string): string | null };
  body: Buffer;
}

/** A request got no usable answer. The message names the server and the cause, and never the query. */
export class HttpError extends Error {}

/** Sends one request. It follows no redirect, since the caller decides whether the next server may be asked. */
export async function sendRequest(url: URL, request: HttpRequest): Promise<HttpResponse> {
  const { method, headers, json, signal, maxBytes = DEFAULT_MAX_BYTES } = request;
  const { EnvHttpProxyAgent, fetch } = await import('undici');
  const dispatcher = new EnvHttpProxyAgent();
  try {
    const response = await fetch(url, {
      method,
      signal,
      dispatcher,
      redirect: 'manual',
      body: json === undefined ? undefined : JSON.stringify(json),
      headers: {
        'user-agent': `spiral-atlas/${VERSION}`,
        ...(json !== undefined && { 'content-type': 'application/json' }),
        ...headers,
      },
    });
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      size += chunk.length;
      if (size > maxBytes) throw new HttpError(`${url.host} sent more than ${Math.ceil(maxBytes / 2 ** 20)} MB`);
      chunks.push(chunk);
    }
    return { status: response.status, headers: response.headers, body: Buffer.concat(chunks) };
  } catch (error) {
    if (error instanceof HttpError) throw error;
    if (signal.aborted) throw new HttpError(`${url.host} did not answer in time`);
    const cause = (error as Error).cause ?? error;
    throw new HttpError(`${url.host} could not be reached (${errorCode(cause) ?? errorMessage(cause)})`);
  } finally {
    await dispatcher.destroy();
  }
}
