// The built command is killed at each of its writes, as it ends a ticket.
import { cpSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { forged, gate } from '../../support/forged-ticket.ts';
import { killedAt, lapseLocks } from '../../support/killed.ts';
import { typeApproval } from '../../support/sessions.ts';

test.each([
  ['DONE', gate('better', 30)],
  ['REJECTED', gate('no-worse', 0)],
])('a ticket becomes %s together with the end of its log, wherever it is killed', async (status, comparison) => {
  const { box, isDone } = await forged({ gate: comparison });
  if (status === 'DONE') await typeApproval(box, (await box.json(['evolve'])).approval.id);
  cpSync(box.root, box.path('../start'), { recursive: true });
  // In strides, since most of the writes are the journal's, which has tests of its own.
  for (let n = 1, isKilled = true; isKilled; n += 2) {
    rmSync(box.root, { recursive: true });
    cpSync(`${box.base}/start`, box.root, { recursive: true });
    isKilled = box.built(['evolve'], { env: killedAt(n) }).status === null;
    lapseLocks(box);
    await box.atlas(['evolve']);
    const decisions = box.records('.atlas/decisions.jsonl').length;
    expect([n, box.plan().includes(status), isDone(), decisions]).toEqual([n, true, true, 1]);
    if (status === 'DONE') expect(box.read('.git/spiral-atlas/skill-runs.jsonl')).toContain('"pass"');
  }
});
