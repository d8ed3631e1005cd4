// The built command is killed at each of its writes, as it promotes a skill.
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { killedAt, lapseLocks } from '../../support/killed.ts';
import { STUB, statusOf, VALIDATED } from '../../support/promoting.ts';
import { withSkills } from '../../support/skills.ts';

test('a kill at any write leaves a promotion whole or not made', async () => {
  const box = await withSkills({ notes: { status: 'draft', body: VALIDATED } });
  box.write('.atlas/config.yaml', 'skills:\n  mirrors: [claude]\n');
  const saved = join(box.base, 'saved');
  cpSync(box.path('.atlas'), saved, { recursive: true });
  const outcomes = new Set();
  for (let n = 1, status = null; status === null; n++) {
    for (const folder of ['.atlas', '.claude/skills']) rmSync(box.path(folder), { recursive: true, force: true });
    cpSync(saved, box.path('.atlas'), { recursive: true });
    ({ status } = box.built(['skills', 'promote', 'notes'], { env: killedAt(n) }));
    lapseLocks(box);
    const isPromoted = (await statusOf(box)) === 'experimental';
    const followers = [STUB, '.atlas/ARMORY.md', '.atlas/decisions.jsonl'].map((path) =>
      box.read(path).includes('notes'),
    );
    expect(followers).toEqual(Array(3).fill(isPromoted));
    if (status === null) outcomes.add(isPromoted);
  }
  expect(outcomes.size).toBe(2);
});
