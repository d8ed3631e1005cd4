// The built command is killed at each of its writes, as it heals a pain.
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MAP_PATH, RULE, withStaleRead } from '../../support/healing.ts';
import { killedAt, lapseLocks } from '../../support/killed.ts';
import { METHODOLOGY } from '../../support/sessions.ts';

test('a kill at any write leaves the map, the rules and the ledger all old or all new', async () => {
  const { box, id } = await withStaleRead();
  const saved = join(box.base, 'saved');
  cpSync(box.path('.atlas'), saved, { recursive: true });
  const outcomes = [];
  for (let n = 1, status = null; status === null; n++) {
    rmSync(box.path('.atlas'), { recursive: true });
    cpSync(saved, box.path('.atlas'), { recursive: true });
    ({ status } = box.built(['heal', id, '--rule', RULE], { input: 'New.', env: killedAt(n) }));
    lapseLocks(box);
    const isResolved = (await box.json(['why', id])).status === 'resolved';
    expect([box.read(MAP_PATH).includes('New.'), box.read(METHODOLOGY).includes(RULE)]).toEqual([
      isResolved,
      isResolved,
    ]);
    expect(box.git('status', '--porcelain', '-uall')).not.toContain('.tmp');
    outcomes.push(isResolved);
  }
  expect(outcomes.length).toBeGreaterThan(6);
  expect(new Set(outcomes.slice(0, -1))).toEqual(new Set([false, true]));
});
