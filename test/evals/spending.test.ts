import { describe, expect, it } from 'vitest';
import { spend } from '../../lib/cli/spending.ts';
import { tasks, withCases } from '../support/cases.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { currentOf, inTurn, job } from '../support/run-pool.ts';
import { withStandIn } from '../support/stand-in-agent.ts';

describe('before spending', () => {
  it('makes no run that it did not foresee', async () => {
    const box = sandbox();
    const { during, model } = withStandIn(box, inTurn());
    const spending = { plan: () => undefined, work: (pool) => pool.run(job('Go.')) };
    await expect(during(() => spend(currentOf(box), {}, spending))).rejects.toThrow('a run that was not foreseen');
    expect(model.requests).toEqual([]);
  });

  it('refuses a template that was not filled in', async () => {
    const box = await withCases(tasks(6));
    await box.atlas(['eval', 'init', 'notes', '--template']);
    expect((await box.atlas(['eval', 'notes', '--yes', '--dry-run'])).stderr).toContain(
      'The case example is still the template',
    );
  });
});
