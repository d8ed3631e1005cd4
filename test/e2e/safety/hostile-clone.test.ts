import { expect, test } from 'vitest';
import { claude, readFile, settled, shell } from '../../support/claude.ts';
import { OUTSIDE, plantLinks, stateOf } from '../../support/hostile-clone.ts';
import { sandbox } from '../../support/in-sandbox.ts';

const PLAN = '.atlas/overnight-plan.md';

test('links that a clone brings change and show nothing outside it in real Claude Code', async () => {
  const box = sandbox({});
  const other = box.folder('../other');
  box.git('init', '-q', other);
  await box.atlas(['init', '--yes'], { cwd: other });
  const paths = ['.atlas/local/sessions', '.atlas/local/last-hook', '.atlas/local/claims', PLAN];
  const outside = plantLinks(
    box,
    [...paths, '.atlas/ARCHITECTURE_MAP.md', '.claude/.search_history'].map((path) => [path, 'relative']),
  );
  const before = stateOf(outside);
  const turns = [readFile(box.path('lib/auth.ts')), shell('grep -rn nothing src'), shell('echo x >> src/auth.ts')];
  const { requests } = await claude(box, turns, { prompt: 'No, you broke the build.' });
  await settled(box);
  expect(box.read('.git/spiral-atlas/pain_ledger.jsonl')).toContain('lib/auth.ts');
  expect(JSON.stringify(requests)).not.toMatch(new RegExp(`${OUTSIDE}|is on trial`));
  expect(stateOf(outside)).toEqual(before);
});
