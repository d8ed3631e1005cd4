import { describe, expect, test } from 'vitest';
import { claude, settled } from '../../support/claude.ts';
import { DESCRIPTION, ENTRY, skillText, withSkills } from '../../support/skills.ts';

const load = (skill) => ({ name: 'Skill', input: { skill } });

describe('in real Claude Code', () => {
  test.each([
    ['pointer', '.'],
    ['pointer', 'src'],
    ['full', '.'],
  ])('a skill synced in %s mode is listed and delivered from %s, and a draft is not', async (mode, folder) => {
    const box = await withSkills({
      notes: { status: 'experimental', body: 'CANONICAL TEXT' },
      colon: { description: 'WHAT: lists. WHEN: asked' },
      unready: { status: 'draft', description: 'UNREADY' },
    });
    await box.atlas(['skills', 'sync', '--mode', mode]);
    const { requests, result } = await claude(box, [load('notes')], { args: [], cwd: box.path(folder) });
    await settled(box);
    for (const line of [`- notes: ${DESCRIPTION}`, '- colon: WHAT: lists. WHEN: asked'])
      expect(requests[0].text).toContain(line);
    expect(requests[0].text).not.toMatch(/unready|CANONICAL/i);
    expect(requests[1].text).toContain('CANONICAL TEXT');
    expect(result.permission_denials).toEqual([]);
  });

  test('an adopted skill stays live, and an edit in the store needs no sync', async () => {
    const box = await withSkills();
    box.write('.claude/skills/mine/SKILL.md', skillText('mine'));
    await box.atlas(['skills', 'adopt', 'mine']);
    box.write('.atlas/skills/mine/SKILL.md', skillText('mine', { body: 'EDITED TEXT' }));
    expect((await claude(box, [load('mine')], { args: [] })).requests[1].text).toContain('EDITED TEXT');
    await settled(box);
  });

  test('a patch delivers the outside skill and its own changes', async () => {
    const box = await withSkills();
    box.write('../theirs/SKILL.md', skillText('theirs', { body: 'OUTSIDE TEXT' }));
    await box.atlas(['skills', 'add', box.path('../theirs')]);
    await box.atlas(['skills', 'patch', 'theirs', ...ENTRY], { input: 'LOCAL TEXT' });
    await box.atlas(['skills', 'promote', 'theirs-patch']);
    const { requests } = await claude(box, [load('theirs-patch')], { args: [] });
    await settled(box);
    expect(requests[0].text).not.toContain('- theirs:');
    for (const text of ['OUTSIDE TEXT', 'LOCAL TEXT']) expect(requests[1].text).toContain(text);
  });
});
