import { existsSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sandbox } from '../support/in-sandbox.ts';
import { skillText, stored } from '../support/skills.ts';
import { isExecutable } from '../support/system.ts';

const MINE = '.claude/skills/mine/SKILL.md';
const SAVED = `\ufeff${skillText('mine').replaceAll('\n', '\r\n')}`;

async function project() {
  const box = sandbox({
    [MINE]: SAVED,
    '.agents/skills/mine/SKILL.md': `\ufeff${skillText('mine')}`,
    '.claude/skills/wip/SKILL.md': skillText('wip', { status: 'draft' }),
    '.claude/skills/wip/evals/one.md': 'A case.',
  });
  box.write('.claude/skills/wip/run.sh', 'true\n', 0o755);
  box.commit();
  return box.init();
}

const adopt = (box, ...args) => box.atlas(['skills', 'adopt', ...args]);

test('ends in sync, and --undo restores every byte', async () => {
  const box = await project();
  const before = box.snapshot(box.root);
  expect((await adopt(box, '--all', '--dry-run')).stdout).toMatch(/^This would:\n.*create {2}\.atlas\/skills\/mine/);
  await adopt(box, '--all');
  expect((await box.atlas(['skills', 'verify-sync'])).status).toBe(0);
  const adopted = box.snapshot(box.root);
  await adopt(box, '--undo', '--dry-run');
  expect(box.snapshot(box.root)).toEqual(adopted);

  expect((await adopt(box, '--undo')).stdout).toContain('Moved 2 skills back.');
  expect(box.snapshot(box.root)).toEqual(before);
  expect(isExecutable(box.path('.claude/skills/wip/run.sh'))).toBe(true);
  expect(await adopt(box, '--undo')).toMatchObject({ status: 0, stdout: expect.stringContaining('nothing to undo') });
  expect(await adopt(box, '--undo', 'mine')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('No adopted'),
  });
});

test('--undo takes back one run at a time, the last first', async () => {
  const box = await project();
  const states = [];
  for (const name of ['mine', 'wip']) {
    states.unshift(box.snapshot(box.root));
    await adopt(box, name);
  }
  for (const state of states) {
    await adopt(box, '--undo');
    expect(box.snapshot(box.root)).toEqual(state);
  }
});

test('a skill that was edited in the store goes back with its edits, and the others stay in sync', async () => {
  const box = await project();
  await adopt(box, '--all');
  const edited = skillText('mine', { body: 'Better.' });
  box.write(stored('mine'), edited);
  expect((await box.json(['skills', 'adopt', '--undo', 'mine'])).restored).toEqual([
    { skill: 'mine', paths: ['.claude/skills/mine', '.agents/skills/mine'], edited: true },
  ]);
  expect([box.read(MINE), existsSync(box.path('.github/skills/mine'))]).toEqual([edited, false]);
  expect((await box.json(['skills', 'log', 'mine'])).decisions.map(({ action }) => action)).toEqual([
    'adopt',
    'unadopt',
  ]);
  expect((await box.atlas(['skills', 'verify-sync'])).status).toBe(0);
});

test.each([
  ['was edited', (stub) => `${stub}My note.\n`],
  ['was replaced', () => skillText('mine', { body: 'Another.' })],
])('nothing is lost where the stub %s', async (_, change) => {
  const box = await project();
  await adopt(box, 'mine');
  box.write(MINE, change(box.read(MINE)));
  const before = box.snapshot(box.root);
  expect(await adopt(box, '--undo')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('.claude/skills/mine'),
  });
  expect(box.snapshot(box.root)).toEqual(before);
});

test('with no record on this machine, the decision log says where a skill goes, but only to its own folder', async () => {
  const box = await project();
  await adopt(box, '--all');
  rmSync(box.path('.git/spiral-atlas/revisions'), { recursive: true });
  box.write('.atlas/decisions.jsonl', box.read('.atlas/decisions.jsonl').replace('.claude/skills/wip', '../wip'));
  expect((await adopt(box, '--undo', '--all')).stdout).toContain('Moved 1 skill back.');
  expect([box.read(MINE), existsSync(box.path('../wip'))]).toEqual([SAVED, false]);
});

test.each([[[]], [['--purge']]])('uninstall %j names the stubs, and its advice works afterwards', async (flags) => {
  const box = await project();
  box.write(stored('made'), skillText('made'));
  await adopt(box, 'mine');
  const { stdout } = await box.atlas(['uninstall', '--yes', ...flags]);
  expect(stdout).toMatch(
    /stay as stubs.*\n {2}mine: `atlas skills adopt --undo --all`.*\n {2}made: `atlas skills sync --mode full`/,
  );
  await adopt(box, '--undo', '--all');
  await box.atlas(['skills', 'sync', '--mode', 'full']);
  expect([box.read(MINE), box.read('.claude/skills/made/SKILL.md')]).toEqual([SAVED, skillText('made')]);
  expect((await adopt(box, 'mine')).stderr).toContain('does not take part');
});
