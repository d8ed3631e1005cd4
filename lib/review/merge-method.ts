// Merges a pull request by the first method that its repository allows.
import * as z from 'zod/mini';
import type { ApiAdapter } from './api-adapter.ts';
import { GitHostError } from './git-host.ts';
import { ApiStatusError, type RestClient } from './rest-client.ts';

const ABOUT_THE_METHOD = /merge (?:commits|method|style)|(?:squash|rebase) merges|linear history/i;

function refusesMethod(error: unknown): error is ApiStatusError {
  return error instanceof ApiStatusError && error.status === 405 && ABOUT_THE_METHOD.test(error.message);
}

/** The repository's settings may be hidden from the token, and omit a branch's rules, so a refusal tries the next. */
export async function mergeAsAllowed(
  adapter: ApiAdapter,
  rest: RestClient,
  number: number,
  head: string,
): Promise<void> {
  const settings = await rest.read(z.record(z.string(), z.unknown()), 'GET', rest.repo);
  let refusal = new GitHostError(
    `The repository allows no merge method that we can use. Merge pull request ${number} by hand, or allow one.`,
  );
  for (const [method, field] of Object.entries(adapter.mergeMethods)) {
    if (settings[field] === false) continue;
    try {
      await adapter.merge(rest, number, head, method);
      return;
    } catch (error) {
      if (!refusesMethod(error)) throw error;
      refusal = error;
    }
  }
  throw refusal;
}
