import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claude, settled, shell } from '../../support/claude.ts';
import { sandbox } from '../../support/in-sandbox.ts';
import { PACKAGE } from '../../support/sandbox.ts';

test("the steps of /atlas map run under init's permission rules alone", async () => {
  const box = await sandbox({
    'src/auth.ts': 'login\n',
    'src/session/store.ts': 'store\n',
    'ARCHITECTURE.md': '## Logging in\n\nSee `src/auth.ts` and `src/session/`.\n',
  }).init();
  const skill = readFileSync(join(PACKAGE, 'skills/atlas/SKILL.md'), 'utf8');
  const example = /spiral-atlas map add '[\s\S]*?\n +EOF/.exec(skill)[0].replace(/^ +/gm, '');
  const turns = ['spiral-atlas map suggest', example, 'spiral-atlas map check'].map(shell);
  const { requests, result } = await claude(box, turns, { prompt: '/atlas map', args: [] });
  await settled(box);
  expect(result.permission_denials).toEqual([]);
  expect(requests[1].result).toContain('`Logging in`: ARCHITECTURE.md:1');
  expect(requests[3].result).toContain('1 fresh');
});
