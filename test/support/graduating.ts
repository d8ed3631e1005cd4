// A skill named `notes` that is ready to be published, and a catalog to publish it in.
import { join } from 'node:path';
import { expect } from 'vitest';
import { skillText } from './skills.ts';

export const BRANCH = 'graduate/notes';
export const MIT = { extra: 'license: MIT\n' };

export const graduate = (to, ...flags) => ['skills', 'graduate', 'notes', '--to', to, ...flags];
export const record = async (box, result = 'pass') =>
  expect(
    (await box.atlas(['skills', 'record', 'notes', '--result', result, '--evidence', 'SESSION-EVIDENCE'])).stderr,
  ).toBe('');
export const graduations = (box) => box.records('.atlas/decisions.jsonl').filter(({ action }) => action === 'graduate');

export async function verify(box) {
  await record(box);
  const promotion = ['skills', 'promote', 'notes', '--to', 'verified', '--validation-prompt', 'Tidy the notes for 2.1'];
  expect((await box.atlas(promotion)).status).toBe(0);
  return box;
}

/** Writes a personal skill, and records a passing run of it. */
export async function personal(box, options = {}) {
  box.write(join(box.home, '.claude/skills/notes/SKILL.md'), skillText('notes', { ...MIT, ...options }));
  await record(box);
  return box;
}
