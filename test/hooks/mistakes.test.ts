import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeTranscript } from '../support/calls.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { MISTAKES, MORE_MISTAKES, stepsOf } from '../support/mistakes.ts';
import { NO_TRIALS } from '../support/sessions.ts';

const DAY_MS = 86_400_000;
/** The files that the cases' repairs rely on. */
const FILES = {
  'src/App.tsx': '',
  'src/operations.rs': '',
  'cli/package.json': '{}',
  'apps/api/package.json': '{}',
  '.venv/bin/pytest': '',
  '.venv/bin/activate': '',
};

function expectCase({ expect: { pain, briefHas = [], briefLacks = [] } }, pains, brief) {
  if (pain !== undefined) expect(pains.some(({ sessions }) => sessions > 1)).toBe(pain);
  for (const text of briefHas) expect(brief).toContain(text);
  for (const text of briefLacks) expect(brief).not.toContain(text);
}

async function expectInScan(mistake) {
  const box = sandbox();
  for (const day of [0, 1, 2]) {
    const origin = { session: `day-${day}`, cwd: mistake.cwd ?? '/repo', start: Date.UTC(2026, 0, 1) + day * DAY_MS };
    writeTranscript(join(box.base, 'past', `day-${day}.jsonl`), stepsOf(mistake), origin);
  }
  const { pains, backtest } = await box.json(['scan', join(box.base, 'past'), '--backtest']);
  expectCase(mistake, pains, backtest.briefs[2].text);
}

describe.each(MORE_MISTAKES)('$name', (mistake) => {
  test('in a scan', () => expectInScan(mistake));
});

describe.each(MISTAKES)('$name', (mistake) => {
  test('in a scan', () => expectInScan(mistake));

  test('in the hooks', async () => {
    const box = await sandbox(FILES, 'shop').init();
    box.write('.atlas/config.yaml', NO_TRIALS);
    const skillFile = join(box.home, '.claude/skills/kit/architect/patterns.md');
    mkdirSync(dirname(skillFile), { recursive: true });
    writeFileSync(skillFile, '');
    for (const session of ['first', 'second'])
      await box.deliver(stepsOf(mistake, { '/repo': box.root, '/home/dev': box.home }), { session });
    // With an empty PATH, every program that a case could not find is still missing.
    const start = box.payload('SessionStart', { session: 'third', source: 'startup' });
    const { stdout } = await box.runHook(start, { env: { PATH: '' } });
    const brief = JSON.parse(stdout || '{}').hookSpecificOutput?.additionalContext ?? '';
    expectCase(mistake, (await box.json(['status'])).pains, brief);
  });
});
