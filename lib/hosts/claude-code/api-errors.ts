// Sorts the errors of a model's service by what can be done about them.

/** After `login` or `quota` every other request fails too. `busy` passes: a throttle, an overload, a lost connection. */
export type Refusal = 'login' | 'quota' | 'busy';

const LOGIN = /not logged in|run \/login|invalid api key/i;
/** Throttles that are worded like a spent quota. */
const SHORT_LIMIT = /not your usage limit|per[_ -]min|hit your rate limit/i;
const QUOTA =
  /(?:usage|spend(?:ing)?)[_ ]limit|hit your .{0,20}limit|(?<!rate[_ ])limit reached|credit balance|quota exceeded|insufficient_quota|exceeded your current quota|budget (?:has been )?exceeded|(?:tokens|requests)[_ ]per[_ ]day/i;
const BUSY =
  /rate[_ -]?limit|too many requests|throttl|overloaded|experiencing high load|connection (?:dropped|to the API was lost)|request timed out|socket hang up|ECONNRESET/i;
const BUSY_STATUSES = [408, 429, 502, 503, 504, 529];

/** Reads an error's words and codes. A 429 is a throttle unless they name a quota, since both have that status. */
export function refusalIn(error: string, status = 0): Refusal | undefined {
  if (status === 401 || status === 403 || LOGIN.test(error)) return 'login';
  if (status === 402) return 'quota';
  if (SHORT_LIMIT.test(error)) return 'busy';
  if (QUOTA.test(error)) return 'quota';
  return BUSY_STATUSES.includes(status) || BUSY.test(error) ? 'busy' : undefined;
}
