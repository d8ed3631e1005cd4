// What bubblewrap says when a hidden file is replaced while it starts. The race itself is too rare to wait for.
import { execSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { SMOKE, withCases } from '../../support/cases.ts';
import { shell } from '../../support/claude.ts';
import { withModel } from '../../support/real-agent.ts';

const COMPLAIN = `echo "bwrap: Can't bind mount /dev/null on /home/me/.claude.json: No such file or directory" >&2`;

/** The first runs give `commands`, and the rest do the task. The check's sandbox fails its first `failures` starts. */
async function evaluate({ commands = [], failures = 0 }) {
  const box = await withCases({ one: { checks: [{ command: 'grep -q . out.txt' }] } });
  const { atlas, env, model } = await withModel(box, ({ turn }) =>
    turn === 0 ? shell(commands.shift() ?? 'echo written > out.txt') : 'Done.',
  );
  const bin = box.folder('../bin');
  const script = `#!/bin/sh
case "$*" in *"grep -q"*)
  for n in $(seq ${failures}); do mkdir "${bin}/$n" 2>/dev/null && ${COMPLAIN} && exit 1; done;;
esac
exec ${execSync('command -v bwrap', { encoding: 'utf8' }).trim()} "$@"
`;
  writeFileSync(`${bin}/bwrap`, script, { mode: 0o755 });
  const PATH = `${bin}:${env.PATH}`;
  const { stdout, stderr } = await atlas(['eval', 'notes', ...SMOKE, '--json'], { env: { PATH } });
  const { candidate, baseline } = JSON.parse(stdout || '{}');
  const runs = model.requests.filter(({ turn }) => turn === 0).length;
  return { passed: candidate?.passed.hits + baseline?.passed.hits, runs, stderr };
}

describe.runIf(process.platform === 'linux')('a sandbox that does not start', () => {
  test("for the agent's command is no failed task, and the run is made again", async () => {
    expect(await evaluate({ commands: [`${COMPLAIN}; exit 1`] })).toMatchObject({ passed: 2, runs: 3 });
  });

  test('is not seen in a command that ran, and failed with those words among others', async () => {
    const commands = [`${COMPLAIN}; echo "1 test failed"; exit 1`];
    expect(await evaluate({ commands })).toMatchObject({ passed: 1, runs: 2 });
  });

  test("for a check's command costs no run", async () => {
    expect(await evaluate({ failures: 2 })).toMatchObject({ passed: 2, runs: 2 });
  });

  test('time after time stops the command, which names the cause', async () => {
    expect((await evaluate({ failures: 99 })).stderr).toContain("The sandbox cannot start (bwrap: Can't bind mount");
  });
});
