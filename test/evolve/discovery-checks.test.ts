// What the discovery loop checks before it spends.
import { expect, test } from 'vitest';
import { shell } from '../support/claude.ts';
import { discovering } from '../support/discovering.ts';
import { withStandIn } from '../support/stand-in-agent.ts';

/** The usual script, but an agent with no skill tries the routine by itself. */
const knowing = (box, decide) =>
  withStandIn(box, (request) =>
    /^Get the alpha area ready/.test(request.prompt) && request.turn === 0
      ? shell('make alpha-build && make alpha-check')
      : decide(request),
  );
const wasDrafted = (runs) => runs().some(({ prompt }) => prompt.includes('## Drafting'));

test('a canary that cannot fill stops the loop before any run, and the solo preset is offered if it could', async () => {
  const { habit, pass, once, runs } = await discovering();
  await habit('alpha');
  pass(19);
  expect((await once()).detail).toMatch(
    /about 2\d\d days to fill, and expires after 60. Set gates.canary_preset to solo/,
  );
  pass(200);
  expect([(await once()).detail, runs()]).toEqual([expect.stringContaining('solo preset is too slow as well'), []]);
});

test('cases that pass without the skill end the candidate before its draft', async () => {
  const { habit, once, runs } = await discovering(knowing);
  await habit('alpha');
  expect(await once()).toMatchObject({ outcome: 'inconclusive', detail: expect.stringContaining('nothing to beat') });
  expect(wasDrafted(runs)).toBe(false);
});

test('a copy that lacks a dependency ends the candidate, until the set-up command changes', async () => {
  const { box, habit, once, runs } = await discovering(knowing);
  box.program('make', 'echo "sh: 1: tsc: not found" >&2\nexit 127');
  await habit('alpha');
  expect(await once()).toMatchObject({ outcome: 'inconclusive', detail: expect.stringContaining('agent.setup') });
  expect(wasDrafted(runs)).toBe(false);
  const proposed = async () => (await box.json(['skill-discovery-loop', '--propose-only'])).gap?.kind;
  expect(await proposed()).toBeUndefined();
  box.write('.atlas/config.yaml', 'agent:\n  setup: npm ci\n');
  expect(await proposed()).toBe('sequence');
});
