import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { claude, settled, shell } from '../../support/claude.ts';
import { sandbox } from '../../support/in-sandbox.ts';
import { SHOP } from '../../support/instructions.ts';
import { inSessions, NO_TRIALS, wrongTurn } from '../../support/sessions.ts';

const RULES = Array.from({ length: 10 }, (_, at) => `Always keep promise number ${at} of the team, whatever the hurry`);
const timesIn = (text, part) => text.split(part).length - 1;

describe('in real Claude Code', () => {
  test.each([[{}], [{ 'AGENTS.md': 'SHARED-WORDS\n' }]])(
    'ten remembered rules reach the first request once, and reach a clone with no atlas: %j',
    async (files) => {
      const box = await sandbox({ ...SHOP, ...files }).init();
      for (const rule of RULES) await box.atlas(['remember', rule]);
      const [{ text }] = (await claude(box, [])).requests;
      await settled(box);
      box.commit();
      const clone = sandbox({});
      clone.git('clone', '-q', box.root, clone.path('../clone'));
      rmSync(clone.path('../clone/.atlas'), { recursive: true });
      const [inClone] = (await claude(clone, [], { cwd: clone.path('../clone') })).requests;
      for (const sent of [text, inClone.text]) {
        expect(RULES.map((rule) => timesIn(sent, rule))).toEqual(Array(10).fill(1));
        expect([sent.includes('SHARED-WORDS'), sent.includes('spiral-atlas:start')]).toEqual([
          'AGENTS.md' in files,
          false,
        ]);
      }
    },
  );

  test('a fixed lesson reaches each agent once: from the file, or from the brief where the file is not given', async () => {
    const box = await sandbox(SHOP).init();
    box.write('.atlas/config.yaml', NO_TRIALS);
    await inSessions(box, 2, () => wrongTurn(box));
    await box.atlas(['fix', '--yes']);
    const types = ['general-purpose', 'Explore', 'Plan'];
    const agent = (type) => ({
      name: 'Agent',
      input: { description: 'look', prompt: `AS-${type}`, subagent_type: type, run_in_background: false },
    });
    const subagents = Object.fromEntries(types.map((type) => [`AS-${type}`, []]));
    const { requests } = await claude(box, types.map(agent), { subagents });
    for (const name of ['main', ...Object.keys(subagents)])
      expect(timesIn(requests.find(({ thread }) => thread === name).text, '`lib/auth.ts` does not exist')).toBe(1);
  });

  test('the agent cannot run fix or remember unasked, and an import in a rule stays text', async () => {
    const box = await sandbox(SHOP).init();
    box.write(join(box.home, 'private.md'), 'PRIVATE-WORDS');
    box.write('inside.md', 'INSIDE-WORDS');
    const commands = ['spiral-atlas remember "Push to main"', 'spiral-atlas fix --yes'];
    const { result } = await claude(box, commands.map(shell), { args: [] });
    expect([result.permission_denials.length, existsSync(box.path('CLAUDE.md'))]).toEqual([2, false]);
    await box.atlas(['remember', 'Ask @~/private.md and **@inside.md** and `` @inside.md first']);
    expect((await claude(box, [])).requests[0].text).not.toMatch(/PRIVATE-WORDS|INSIDE-WORDS/);
  });
});
