// What the first request of a run holds, in the real host, and what two evaluations at once do to each other.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SMOKE, withCases } from '../../support/cases.ts';
import { withModel } from '../../support/real-agent.ts';
import { inSessions, wrongTurn } from '../../support/sessions.ts';
import { skillText } from '../../support/skills.ts';

const ONE_CASE = { one: { checks: [{ answer: 'HELD-OUT' }] } };

test("both arms get the project's instructions, other skills, brief and commit subjects, and no hook or case", async () => {
  const box = await withCases(ONE_CASE);
  const fired = join(box.base, 'fired');
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command: `touch '${fired}'` }] }] };
  box.write('.claude/settings.json', JSON.stringify({ hooks }));
  // The file is longer than one argument of a command may be.
  box.write(
    'CLAUDE.md',
    `PROJECT-MEMORY @docs/style.md @.atlas/skills/notes/evals/one.md\n${'Be kind.\n'.repeat(16_000)}`,
  );
  box.write('docs/style.md', 'IMPORTED-STYLE');
  box.write('.claude/rules/all.md', 'STANDING-RULE');
  box.write('../home/.claude/CLAUDE.md', 'USER-MEMORY');
  box.write('.claude/skills/deploying/SKILL.md', skillText('deploying'));
  await inSessions(box, 2, () => wrongTurn(box));
  box.git('add', '-A');
  box.git('commit', '-qm', 'feat(auth): THE-SUBJECT');

  const { json, runs } = await withModel(box, () => 'Done.');
  await json(['eval', 'notes', ...SMOKE]);
  const given = [
    'PROJECT-MEMORY',
    'IMPORTED-STYLE',
    'STANDING-RULE',
    'project:deploying',
    'lib/auth.ts',
    'THE-SUBJECT',
  ];
  const marks = [...given, 'project:notes', 'USER-MEMORY', 'HELD-OUT'];
  const seen = runs().map(({ text }) => marks.filter((mark) => text.includes(mark)));
  expect([seen.sort((a, b) => a.length - b.length), existsSync(fired)]).toEqual([
    [given, [...given, 'project:notes']],
    false,
  ]);
});

test('two evaluations at once both finish, and no run is paid for twice', async () => {
  const { json, runs } = await withModel(await withCases(ONE_CASE), () => 'HELD-OUT');
  const reports = await Promise.all([1, 2].map(() => json(['eval', 'notes', ...SMOKE])));
  expect([reports.map(({ cases }) => cases[0].n), runs().length]).toEqual([[1, 1], 2]);
});
