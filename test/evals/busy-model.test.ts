// Throttles, overloads and lost connections: which errors they are, and how the pool waits them out.
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { crashedRun } from '../../lib/evals/runners/runner.ts';
import { refusalIn } from '../../lib/hosts/claude-code/api-errors.ts';
import { endsInRetry } from '../../lib/hosts/claude-code/headless.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { job, poolIn } from '../support/run-pool.ts';

it.each([
  ['API Error: Request rejected (429) · slow down', 429, 'busy'],
  ['API Error: Server is temporarily limiting requests (not your usage limit)', 429, 'busy'],
  ['Quota exceeded for online_prediction_requests_per_minute_per_project', 429, 'busy'],
  ['Rate limit reached for requests', 0, 'busy'],
  ['API Error: Repeated 529 Overloaded errors.', 529, 'busy'],
  ['Service Unavailable', 503, 'busy'],
  ['API Error: Connection to the API was lost (ECONNRESET).', 0, 'busy'],
  ["You've hit your 5-hour limit · resets 12:05pm (UTC)", 429, 'quota'],
  ['Too many tokens per day, please wait before trying again.', 429, 'quota'],
  ['Budget has been exceeded! Current cost: 10.2', 400, 'quota'],
  ['Credit balance is too low', 400, 'quota'],
  ['Invalid API key · Fix external API key', 401, 'login'],
  ['API Error: Unable to connect to API (ECONNREFUSED)', 0, undefined],
  ['Prompt is too long', 400, undefined],
])('%s (%i) is %s', (text, status, refusal) => {
  expect(refusalIn(text, status)).toBe(refusal);
});

it('tells a run that was cut off while it waited for a busy model', () => {
  const retry = (status) => `${JSON.stringify({ type: 'system', subtype: 'api_retry', error_status: status })}\n`;
  expect([retry(429), retry(401), `${retry(429)}{"type":"assistant"}\n`].map(endsInRetry)).toEqual([
    true,
    false,
    false,
  ]);
});

describe('the pool', () => {
  const FREE = { ...crashedRun('429'), ending: 'busy', isUnanswered: true };
  const PAID = { ...crashedRun('529', 1), ending: 'busy' };

  /** `refusalOf` gets the number of each start. Pauses take no time. */
  function poolMeeting(refusalOf, options = {}) {
    const seen = { started: 0, pauses: [], graded: [] };
    const run = async ({ prompt }) => refusalOf(seen.started++) ?? { ...crashedRun(prompt), ending: 'finished' };
    const onPause = (seconds) => {
      seen.pauses.push(seconds);
      setImmediate(() => vi.advanceTimersByTime(1000 * seconds));
    };
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    const pool = poolIn(sandbox(), { runner: () => ({ id: 'busy', run }), onPause, ...options });
    const grade = ({ run: { text } }) => seen.graded.push(text);
    return { seen, pool, running: pool.runAll([...'abcdef'].map((prompt) => job(prompt, { tools: [] }, { grade }))) };
  }

  it('grades each run once, and counts no start that the model never answered', async () => {
    const { seen, pool, running } = poolMeeting((n) => (n < 12 ? FREE : undefined), { agent: { maxRuns: 6 } });
    await running;
    expect([seen.graded.sort().join(''), pool.budget.runs, seen.started]).toEqual(['abcdef', 6, 18]);
    expect(seen.pauses.length).toBeLessThan(6);
  });

  it('keeps to the cap on money while it tries again', async () => {
    const { pool, running } = poolMeeting(() => PAID, { agent: { maxUsd: 3, parallel: 1 } });
    await expect(running).rejects.toMatchObject({ why: 'budget' });
    expect(pool.budget.usd).toBe(3);
  });

  it('waits longer each time, afresh after a run gets through, and no longer than a run may take', async () => {
    const { seen, running } = poolMeeting((n) => (n === 2 ? undefined : FREE), { agent: { parallel: 1 } });
    await expect(running).rejects.toMatchObject({ why: 'outage', message: expect.stringContaining('300 seconds') });
    expect(seen.pauses).toEqual([1, 2, 1, 2, 4, 8, 16, 32, 60, 60, 60, 57]);
  });

  it('is interrupted during a pause', async () => {
    const stop = new AbortController();
    const { running } = poolMeeting(() => FREE, {
      signal: stop.signal,
      onPause: () => setImmediate(() => stop.abort()),
    });
    await expect(running).rejects.toMatchObject({ why: 'interrupted' });
  });
});
