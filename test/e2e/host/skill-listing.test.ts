import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claude, settled } from '../../support/claude.ts';
import { sandbox } from '../../support/in-sandbox.ts';

const DESCRIPTION = 'Heals a pain that spiral-atlas has named';
const BODY = "Hooks count this project's friction";
const LOAD = { name: 'Skill', input: { skill: 'spiral-atlas:spiral-bootstrap' } };
const timesListed = ({ text }) => text.split(DESCRIPTION).length - 1;

test('a repository that never opted in is told nothing of our skills, and /atlas still works there', async () => {
  const box = await sandbox().init();
  const cwd = box.folder('../other');
  box.git('init', '-q', cwd);
  expect((await claude(box, [], { cwd })).requests[0].text).not.toContain('spiral-');
  expect((await claude(box, [], { cwd, prompt: '/atlas scan' })).requests[0].text).toContain('Its first word picks');
});

test('after init the host lists the skills itself, in subfolders and worktrees too, and each name still loads', async () => {
  const box = await sandbox().init();
  box.git('worktree', 'add', '-q', '../tree');
  const short = { name: 'Skill', input: { skill: 'spiral-bootstrap' } };
  for (const [folder, load] of [
    ['.', LOAD],
    ['src', short],
    ['../tree', short],
  ]) {
    const { requests } = await claude(box, [load], { cwd: box.path(folder) });
    await settled(box);
    expect(timesListed(requests[0])).toBe(1);
    expect(requests[0].text).not.toContain('hook additional context');
    expect(requests[1].text).toContain(BODY);
  }
  expect((await claude(box, [], { prompt: '/spiral-bootstrap' })).requests[0].text).toContain(BODY);
  await settled(box);
});

test('in a fresh clone, the agent and its subagent are shown the skills once, and can load one', async () => {
  const box = await sandbox().init();
  box.commit();
  const cwd = join(box.base, 'clone');
  box.git('clone', '-q', '.', cwd);
  const delegate = {
    name: 'Agent',
    input: { description: 'look', prompt: 'SUBTASK', subagent_type: 'general-purpose' },
  };
  const { requests } = await claude(box, [LOAD, delegate], { cwd, subagents: { SUBTASK: [] } });
  await settled(box, cwd);
  expect([requests[0], requests.find(({ thread }) => thread === 'SUBTASK')].map(timesListed)).toEqual([1, 1]);
  expect(requests[1].text).toContain(BODY);
});

test('a subagent that cannot load skills is not shown them', async () => {
  const box = await sandbox().init('--no-permissions');
  box.write('.claude/agents/reader.md', '---\nname: reader\ndescription: Reads.\ntools: Read\n---\nRead.\n');
  const delegate = { name: 'Agent', input: { description: 'look', prompt: 'SUBTASK', subagent_type: 'reader' } };
  const { requests } = await claude(box, [delegate], { subagents: { SUBTASK: [] } });
  await settled(box);
  expect(timesListed(requests.find(({ thread }) => thread === 'SUBTASK'))).toBe(0);
});

test("the plugin's own command changes nothing in it, and gives a project skills that the host lists", async () => {
  const box = await sandbox().init('--no-permissions');
  const fromPlugin = (...args) =>
    String(
      execFileSync(process.execPath, [join(box.plugin, 'dist/atlas.cjs'), ...args], { cwd: box.root, env: box.env }),
    );
  expect(fromPlugin('init', '--yes', '--no-permissions')).toContain('Nothing to change');
  expect(JSON.parse(fromPlugin('skills', 'show', 'spiral-bootstrap', '--json')).description).toContain(DESCRIPTION);
  fromPlugin('init', '--settings', '--yes');
  expect((await box.atlas(['init', '--settings', '--yes'])).stdout).toContain('Nothing to change');
  const { requests } = await claude(box, []);
  await settled(box);
  expect(timesListed(requests[0])).toBe(1);
});
