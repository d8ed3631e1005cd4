// What every later version must make of the sets of repairs, sayings and fixes in test/fixtures/stored/.

import { describe, expect, test } from 'vitest';
import { brief } from '../support/sessions.ts';
import { unpack } from '../support/stored.ts';

describe.each(['v3-fixed'])('the set %s', (set) => {
  test('repairs, a bypass, alike words and a standing instruction', async () => {
    const { pains, tickets } = await unpack(set).json(['status']);
    for (const pain of [
      { kind: 'failed-command', status: 'resolved', error: 'Error: no log level was given' },
      { key: 'git add dist', bypass: { how: 'forced', text: 'git add -f dist', sessions: 2 } },
      { kind: 'correction', sessions: 2, ticket: 1, fixable: true },
      { kind: 'instruction', sessions: 2, ticket: null },
    ])
      expect(pains).toContainEqual(expect.objectContaining(pain));
    expect(tickets[0]).toMatchObject({ number: 1, cure: 'remember' });
  });

  test("a machine's lesson, a remembered rule, and fixes that keep their lessons out of the brief", async () => {
    const box = unpack(set);
    const { lessons } = await box.json(['lessons'], { env: { PATH: '' } });
    for (const lesson of [
      { text: 'Never commit without asking me', file: 'AGENTS.md' },
      { text: '`python2` is not installed; use `python3`.', scope: 'machine' },
    ])
      expect(lessons).toContainEqual(expect.objectContaining(lesson));
    expect(await brief(box)).not.toMatch(/LOG_LEVEL|auth\.ts/);
  });

  test("another host's pain, a playbook with its history, and a task's budget in money", async () => {
    const box = unpack(set);
    const { pains, playbooks } = await box.json(['status']);
    expect(pains).toContainEqual(expect.objectContaining({ hosts: ['codex'], sessions: 2 }));
    expect(playbooks).toMatchObject([{ skill: 'review-comments', before: { requests: 10 } }]);
    expect((await box.json(['loop', 'show', 'job'])).task).toMatchObject({ usd: 0.5 });
  });

  test('fixes can be undone', async () => {
    const box = unpack(set);
    expect((await box.json(['status'])).fixes).toMatchObject([{ way: 'corrected' }, { way: 'added' }]);
    for (const _ of ['added', 'corrected']) await box.atlas(['fix', '--undo']);
    expect(box.read('AGENTS.md')).toMatch(/^Login is in `lib\/auth.ts`.\r\n/);
    expect(box.read('AGENTS.md').match(/^- .*/gm)).toEqual(['- Never commit without asking me']);
  });
});
