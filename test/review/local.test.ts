import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { projectAround } from '../../lib/project/find-project.ts';
import { branchHead, deleteBranch, diffOfBranch, treeAt } from '../../lib/review/branches.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { BRANCH, commitFiles, proposing, SKILL } from './proposing.ts';

function leaveWork(box) {
  box.write('staged.txt', 'staged\n');
  box.git('add', 'staged.txt');
  box.write('src/auth.ts', 'unstaged\n');
  box.write('untracked.txt', 'untracked\n');
}
const stateOf = (box) => [
  box.git('status', '--porcelain'),
  box.git('diff', 'HEAD'),
  box.git('branch', '--show-current'),
];

describe('the workbench', () => {
  test('commits the edit alone, past ignore rules and hooks, and leaves the checkout as it was', async () => {
    const box = sandbox({ '.gitignore': '*.log\n', 'src/auth.ts': 'code\n' });
    const project = projectAround(box.root);
    box.write('.git/hooks/reference-transaction', '#!/bin/sh\ntouch hooked\n', 0o755);
    box.git('config', 'user.name', 'Ada');
    box.git('config', 'user.email', 'ada@example.test');
    leaveWork(box);
    const before = stateOf(box);
    const kept = { [SKILL]: 'one\n', '.atlas/skills/auto-one/sample.log': 'log\n', 'docs/new.md': 'new\n' };
    const commit = await commitFiles(box, { ...kept, '.atlas/local/secret': 'x', 'stray.log': 'x' });

    expect(existsSync(box.path('hooked'))).toBe(false);
    expect(stateOf(box)).toEqual(before);
    expect(box.git('diff', '--name-only', 'main', BRANCH).trim().split('\n')).toEqual(Object.keys(kept));
    expect(box.git('log', '-1', '--format=%an %cs %s', commit)).toBe('Ada 2026-03-01 Add a skill\n');
    expect([...treeAt(project, commit, '.atlas/skills/auto-one').keys()]).toEqual(['SKILL.md', 'sample.log']);
    expect(diffOfBranch(project, BRANCH, 'main')).toContain(`+++ b/${SKILL}\n@@ -0,0 +1 @@\n+one`);
  });

  test('keeps the commit while tree and parent are the same', async () => {
    const box = sandbox();
    const first = await commitFiles(box, { [SKILL]: 'one\n' });
    expect(await commitFiles(box, { [SKILL]: 'one\n' }, { now: new Date(), message: 'Again' })).toBe(first);
    box.commit();
    expect(await commitFiles(box, { [SKILL]: 'one\n' })).not.toBe(first);
  });

  test('neither moves nor deletes a branch that is checked out', async () => {
    const box = sandbox();
    await commitFiles(box, { [SKILL]: 'one\n' });
    box.git('worktree', 'add', '-q', join(box.base, 'other'), BRANCH);
    await expect(commitFiles(box, { [SKILL]: 'two\n' })).rejects.toThrow('is checked out in');
    expect(() => deleteBranch(projectAround(box.root), BRANCH)).toThrow('is checked out in');
  });

  test('does not write through a link that leaves the repository', async () => {
    const box = sandbox();
    symlinkSync(box.home, box.path('.agents'));
    box.commit();
    await commitFiles(box, { [SKILL]: 'one\n', '.agents/skills/auto-one/SKILL.md': 'pointer\n' });
    expect(readdirSync(box.home)).toEqual([]);
    expect(box.git('diff', '--name-only', 'main', BRANCH)).toBe(`${SKILL}\n`);
  });

  test('works in a shallow clone', async () => {
    const box = sandbox();
    box.commit();
    const root = join(box.base, 'shallow');
    box.git('clone', '-q', '--no-local', '--depth=1', box.root, root);
    const commit = await commitFiles({ root }, { [SKILL]: 'one\n' });
    expect(box.git('-C', root, 'show', `${commit}:${SKILL}`)).toBe('one\n');
  });
});

describe('a plain git merge', () => {
  test.each(['main', 'elsewhere'])('keeps uncommitted work while %s is checked out', async (branch) => {
    const { box, project, forge, propose } = await proposing();
    const pull = await propose();
    box.write('src/later.ts', 'later\n');
    box.commit();
    box.git('switch', '-qC', branch);
    leaveWork(box);
    const before = stateOf(box);
    expect(await forge.merge(pull)).toBe(branchHead(project, 'main'));
    expect(stateOf(box)).toEqual(before);
    expect(box.read(SKILL)).toBe(branch === 'main' ? 'one\n' : '');
    expect(box.git('show', `main:${SKILL}`, 'main:src/later.ts')).toBe('one\nlater\n');
    expect(Object.values(box.snapshot(project.local('pulls'))).join()).toContain('The trail.');
  });

  const rival = (box) => {
    box.write(SKILL, 'mine\n');
    box.commit();
  };
  const stopped = (box, ...command) => {
    rival(box);
    expect(() => box.git(...command, BRANCH)).toThrow();
  };
  test.each([
    ['uncommitted work that is in its way', (box) => box.write(SKILL, 'mine\n')],
    [`conflicts with main in ${SKILL}`, rival],
    ['A merge of main is in progress', (box) => stopped(box, 'merge')],
    ['A rebase of main is in progress', (box) => stopped(box, 'rebase')],
  ])('is refused, changing nothing: %s', async (cause, prepare) => {
    const { box, project, forge, propose } = await proposing();
    const pull = await propose();
    prepare(box);
    const state = () => [stateOf(box), box.read(SKILL), branchHead(project, 'main')];
    const before = state();
    await expect(forge.merge(pull)).rejects.toThrow(cause);
    expect(state()).toEqual(before);
  });

  test.each(['--ff-only', '--no-ff'])('that the user made with %s is found, not repeated', async (flag) => {
    const { box, project, forge, propose } = await proposing();
    const pull = await propose();
    box.git('merge', '-q', '--no-edit', flag, BRANCH);
    const landed = branchHead(project, 'main');
    box.commit();
    expect((await forge.find(BRANCH)).state).toBe('merged');
    expect(await forge.merge(pull)).toBe(landed);
  });
});
