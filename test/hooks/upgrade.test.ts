// Episodes that version 0.2 recorded, whose lessons were false.
import { expect, test } from 'vitest';
import { painId } from '../../lib/pain/episode.ts';
import { bash, bashFails, writeTranscript } from '../support/calls.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { brief, NO_TRIALS } from '../support/sessions.ts';

/** A project whose ledger holds the finding in two sessions. `steps` makes their transcripts, if those still exist. */
async function upgraded(finding, steps = undefined) {
  const box = await sandbox().init();
  box.write('.atlas/config.yaml', NO_TRIALS);
  const start = Date.now() - 60_000;
  const pain = painId(finding.kind, finding.key);
  const lines = ['a', 'b'].map((session) => {
    const calls = steps?.() ?? [];
    if (steps) writeTranscript(box.transcriptPath(session), calls, { session, cwd: box.root, start });
    const origin = { id: session.repeat(13), session, agent: 'main', at: new Date(start).toISOString() };
    const counts = { level: 1, calls: [calls[0]?.id ?? session], wasted: 1, retries: 0 };
    return `${JSON.stringify({ v: 1, type: 'episode', pain, topic: pain, ...origin, ...counts, ...finding })}\n`;
  });
  box.write('.git/spiral-atlas/pain_ledger.jsonl', lines.join(''));
  return box;
}

const refusal = (cause, scope, name, command, fix = undefined) => ({
  kind: 'bad-command',
  key: `${scope} ${name}`,
  subject: { cause, scope, name },
  evidence: [command],
  fix: fix && { ...fix, call: 'next' },
});
const WRONG_SPEAKER = refusal('flag', 'find', '-n', 'find src -name "*.ts" | head');

test.each([
  ['a wrapper’s refusal', WRONG_SPEAKER, ''],
  ['a module', refusal('module', 'node', 'better-sqlite3', 'node -e "require(\'better-sqlite3\')"'), ''],
  [
    'lost backslashes',
    { kind: 'dead-path', key: 'srcapi', subject: { cause: 'missing', name: 'srcapi' }, evidence: ['cd src\\api'] },
    '',
  ],
  [
    'the next command as the fix',
    refusal('script', 'npm', 'typecheck', 'npm run typecheck', { text: 'npm run build', token: 'build' }),
    '- `npm` has no script `typecheck`.',
  ],
  [
    'a true fix',
    refusal('script', 'npm', 'e2e', 'npm run e2e', { text: 'npm run test:e2e', token: 'test:e2e' }),
    '- `npm` has no script `e2e`; use `test:e2e`.',
  ],
])('without transcripts, %s is still counted, and says only what it proves', async (_, finding, line) => {
  const box = await upgraded(finding);
  expect((await brief(box)).split('\n').at(-1)).toBe(line);
  expect((await box.json(['status'])).pains).toMatchObject([{ key: finding.key, sessions: 2 }]);
});

test('with transcripts, the first catch-up reads those sessions again', async () => {
  const usage = "error: unexpected argument '-n' found\n\nUsage: rtk find [OPTIONS] <PATTERN>";
  const box = await upgraded(WRONG_SPEAKER, () => [
    bash('find src -name "*.ts" | head', usage),
    bashFails('make seed', 'error: no database is running'),
  ]);
  await box.runHook(box.payload('SessionStart', { session: 'new', source: 'startup' }), { args: ['catch-up'] });
  expect((await box.json(['status'])).pains.map(({ key }) => key).sort()).toEqual([
    'make: no database is running',
    'rtk find',
  ]);
  expect(await brief(box)).toContain('`rtk find`');
});
