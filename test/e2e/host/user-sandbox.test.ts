// Our commands, run by the real host's agent with the user's own sandbox on.
import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claude, settled, shell } from '../../support/claude.ts';
import { MAP_PATH, RULE, withStaleRead } from '../../support/healing.ts';
import { inSessions, painOf, wrongTurn } from '../../support/sessions.ts';

const LOCAL_SETTINGS = '.claude/settings.local.json';
const canSandbox = ['bwrap', 'socat'].every((program) => !spawnSync(program, ['-h']).error);

async function sandboxed(where) {
  const { box, id } = await withStaleRead();
  box.write('CLAUDE.md', 'Login is in `lib/auth.ts`.\n');
  await inSessions(box, 3, () => wrongTurn(box));
  // These sessions never end, and `settled` would wait for them.
  rmSync(box.path('.git/spiral-atlas/sessions'), { recursive: true });
  box.commit();
  box.git('worktree', 'add', '-q', '../tree');
  const sandbox = { enabled: true, failIfUnavailable: true, allowUnsandboxedCommands: false };
  box.write(join(box.home, '.claude/settings.json'), JSON.stringify({ sandbox }));
  const { id: ticketed } = await painOf(box, 'dead-path');
  const commands = {
    status: 'spiral-atlas status',
    wrong: 'spiral-atlas wrong "we use pnpm here"',
    heal: `spiral-atlas heal ${id} --rule '${RULE}' <<'EOF'\nNew.\nEOF`,
    map: "spiral-atlas map add Invoices --sources src/db.ts <<'EOF'\nNew.\nEOF",
    ticket: `spiral-atlas heal ${ticketed} --rule 'When searching for auth code, use \`src/auth.ts\`, never \`lib/auth.ts\`'`,
    remember: 'spiral-atlas remember "Always use pnpm"',
    fix: 'spiral-atlas fix --yes',
  };
  return {
    box,
    /** Runs the commands in one session, and returns what each that failed said. */
    async refusals(names = ['status', 'wrong', 'heal', 'map', 'remember', 'fix']) {
      const script = names.map((name) => `{ ${commands[name]}\n} 2>&1; echo "ended ${name} $?"`).join('\n');
      const { requests } = await claude(box, [shell(script)], { cwd: box.path(where) });
      await settled(box);
      const ends = [...requests.at(-1).result.matchAll(/([\s\S]*?)ended (\w+) (\d+)\n?/g)];
      expect(ends.map(([, , name]) => name)).toEqual(names);
      return Object.fromEntries(ends.filter((end) => end[3] !== '0').map(([, said, name]) => [name, said]));
    },
    /** Does what a message says, and returns the entries. */
    follow(message) {
      const [, list, file] = /add (\[.*\]) to sandbox\.filesystem\.allowWrite in (.*)\.$/m.exec(message);
      expect(file).toBe(box.path(LOCAL_SETTINGS));
      const allowWrite = JSON.parse(list);
      box.write(file, JSON.stringify({ ...JSON.parse(box.read(file)), sandbox: { filesystem: { allowWrite } } }));
      return allowWrite;
    },
  };
}

test.skipIf(!canSandbox)('from the root, every command works', async () => {
  const { box, refusals } = await sandboxed('.');
  expect(await refusals()).toEqual({});
  expect(box.read('CLAUDE.md')).toMatch(/`src\/auth.ts`[\s\S]*pnpm/);
});

test.skipIf(!canSandbox)('from a subfolder, each names the entries that it needs, and then works', async () => {
  const { box, refusals, follow } = await sandboxed('src');
  const first = await refusals();
  expect(Object.keys(first)).toEqual(['wrong', 'heal', 'map', 'remember', 'fix']);
  for (const name of ['wrong', 'heal', 'map'])
    expect(follow(first[name])).toEqual([box.path('.git/spiral-atlas'), box.path('.atlas')]);
  const second = await refusals();
  expect([Object.keys(second), box.read(MAP_PATH)]).toEqual([['remember', 'fix'], expect.stringContaining('Invoices')]);
  for (const said of [first.fix, second.fix, second.remember]) expect(follow(said)).toEqual([box.root]);
  expect(await refusals(['remember', 'fix'])).toEqual({});
  expect(box.read('CLAUDE.md')).toMatch(/`src\/auth.ts`[\s\S]*pnpm/);
});

test.skipIf(!canSandbox)("from a worktree, only the main checkout's plan needs an entry", async () => {
  const { box, refusals, follow } = await sandboxed('../tree');
  const refused = await refusals(['status', 'wrong', 'ticket', 'heal', 'map', 'remember', 'fix']);
  expect(Object.keys(refused)).toEqual(['wrong', 'ticket', 'fix']);
  expect(box.read('../tree/CLAUDE.md')).toContain('Login is in `lib/auth.ts`');
  for (const said of Object.values(refused)) expect(follow(said)).toEqual([box.path('.atlas')]);
  expect(await refusals(['wrong', 'fix', 'ticket'])).toEqual({});
  expect([box.plan(), box.read(`../tree/${MAP_PATH}`)]).toEqual([
    expect.stringContaining('pnpm'),
    expect.stringContaining('Invoices'),
  ]);
});
