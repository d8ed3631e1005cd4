// A canary's whole journey, in real Claude Code.
import { expect, test } from 'vitest';
import { claude, settled, shell } from '../../support/claude.ts';
import { NAME, onTrial, outcomes, TEAM } from '../../support/release-canary.ts';

test('is offered, loaded unprompted and scored in the real host', async () => {
  const box = await onTrial({ terms: { ...TEAM, share: 1 } });
  const turns = [shell(`spiral-atlas canary ${NAME}`), 'Done.'];
  const { requests, result } = await claude(box, turns, { args: ['--permission-mode', 'default'] });
  expect(requests[0].text).toContain('cutting a release');
  expect(result.permission_denials).toEqual([]);
  expect(requests.at(-1).text).toContain('marmalade');
  await settled(box);
  expect(outcomes(box)).toEqual(['ok']);
});
