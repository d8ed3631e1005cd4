import { describe, expect, it } from 'vitest';
import { CommandRunner } from '../../../lib/evals/runners/command-runner.ts';
import { until } from '../../support/claude.ts';
import { sandbox } from '../../support/in-sandbox.ts';
import { job, poolIn, sleeper } from '../../support/run-pool.ts';

describe('another agent', () => {
  it('ends with a grandchild in another session, when interrupted', async () => {
    const [sleep, interruption] = [sleeper(), new AbortController()];
    const runner = (limits) => new CommandRunner(`sh -c 'setsid ${sleep.command} & wait'`, limits);
    const running = poolIn(sandbox(), { runner, signal: interruption.signal }).run(job('Go.'));
    await until(sleep.isAsleep);
    interruption.abort();
    await expect(running).rejects.toMatchObject({ why: 'interrupted' });
    await until(sleep.isGone);
  });
});
