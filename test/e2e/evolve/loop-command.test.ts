import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { claude, settled, shell } from '../../support/claude.ts';
import { sandbox } from '../../support/in-sandbox.ts';
import { PACKAGE } from '../../support/sandbox.ts';

const SKILL = join(PACKAGE, 'skills/operating-autonomously');
const skillFile = (path) => readFileSync(join(SKILL, path), 'utf8');

describe('operating-autonomously', () => {
  test('the benchmark passes, and fails for a command that stops nobody', () => {
    const box = sandbox({ 'lenient.cjs': 'console.log("{}");\n' });
    const benchmark = (...args) =>
      spawnSync(process.execPath, [join(SKILL, 'scripts/runaway-benchmark.mjs'), ...args], {
        env: box.env,
        encoding: 'utf8',
      });
    const real = benchmark();
    expect(real.status).toBe(0);
    expect(readFileSync(join(PACKAGE, 'docs/reference/unattended.md'), 'utf8')).toContain(
      `\`\`\`\n${real.stdout}\`\`\``,
    );
    expect(benchmark(box.path('lenient.cjs'))).toMatchObject({ status: 1, stdout: expect.stringContaining('0 of 8') });
  });

  test('in real Claude Code, its commands pass the installed permission rules unprompted', async () => {
    const box = await sandbox().init();
    const [start, ask, step, done, escalate] = [...skillFile('SKILL.md').matchAll(/```sh\n([\s\S]*?)\n *```/g)].map(
      ([, command]) => command.trim().replace('<name>', 'night'),
    );
    const commands = [
      'spiral-atlas loop show',
      'spiral-atlas skills show operating-autonomously --file references/checklist.md',
      start,
      ask,
      step,
      escalate,
      "spiral-atlas loop start night --decision 'I'\\''ve logged in'",
      done,
    ];
    const turns = [{ name: 'Skill', input: { skill: 'operating-autonomously' } }, ...commands.map(shell)];
    const { result, requests } = await claude(box, turns, { args: [] });
    await settled(box);
    expect(result.permission_denials).toEqual([]);
    for (const text of ['# Iteration checklist', 'Step 1 of 30: progress.', 'Stopped (blocked).', 'Stop (done)'])
      expect(requests.at(-1).text).toContain(text);
  });
});
