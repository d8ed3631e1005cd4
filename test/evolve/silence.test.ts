// Which sessions count as having gone without a pain, and what may be claimed from them.
import { expect, test } from 'vitest';
import { trialLog } from '../../lib/remedies/trials/trial-log.ts';
import { bash, writeTranscript } from '../support/calls.ts';
import { statusOf, withTicket } from '../support/forging.ts';
import { currentOf } from '../support/run-pool.ts';
import { inSessions, NO_TRIALS } from '../support/sessions.ts';

async function taught(settings = '') {
  const box = await withTicket();
  box.write('.atlas/config.yaml', NO_TRIALS + settings);
  return box;
}

test('imported sessions, which never got the lesson, do not close its ticket', async () => {
  const box = await taught();
  for (let at = 0; at < 10; at++) {
    const session = `imported-${at}`;
    writeTranscript(box.transcriptPath(session), [bash('ls')], { session, cwd: box.root, start: Date.now() + 1000 });
  }
  expect((await box.atlas(['scan', '--import'])).status).toBe(0);
  expect([await box.json(['evolve']), await statusOf(box)]).toEqual([{ ticket: null }, 'PENDING']);
});

test('starts with no call close no ticket, and count nowhere', async () => {
  const box = await taught('tickets:\n  quietSessions: 2\n');
  await inSessions(box, 10, () => ['SessionStart']);
  await inSessions(box, 1, () => ['SessionStart', 'SessionEnd']);
  expect([await box.json(['evolve']), await statusOf(box)]).toEqual([{ ticket: null }, 'PENDING']);
  expect(await box.json(['report'])).toMatchObject({ sessions: 3, trials: { shown: { n: 0 } } });
  await box.atlas(['fix', '--yes']);
  await inSessions(box, 2, () => ['SessionStart']);
  expect((await box.json(['status'])).fixes).toMatchObject([{ sessionsSince: 0 }]);
});

test.each([
  [0, 'No trial has shown that the lesson is why'],
  [20, "the lesson's trial shows that it helps"],
])('working sessions that got the lesson close it; with %i struck without it: %s', async (struck, words) => {
  const box = await taught();
  const [{ id }] = (await box.json(['status'])).pains;
  const session = (name, at, arms, recurred) => [
    { type: 'start', session: name, at, shown: [], withheld: [], live: true, ...arms },
    { type: 'end', session: name, at, calls: 3, recurred, contradicted: {} },
  ];
  const later = new Date(Date.now() + 1000).toISOString();
  trialLog(currentOf(box).project).append([
    ...Array.from({ length: struck }, (_, n) =>
      session(`without-${n}`, '2020-01-01T00:00:00.000Z', { withheld: [id] }, [id]),
    ).flat(),
    ...Array.from({ length: 10 }, (_, n) => session(`with-${n}`, later, { shown: [id] }, [])).flat(),
  ]);
  expect((await box.atlas(['evolve', '--dry-run'])).stderr).toContain('would be closed');
  expect(await box.json(['evolve'])).toMatchObject({ outcome: 'closed', reason: expect.stringContaining(words) });
  expect(await statusOf(box)).toBe('DONE');
});
