// The map's tags never stand in git's way. Commands really run, and the hook then gets what they printed.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { bash, bashFails, miss, read, tool } from '../support/calls.ts';
import { withRemote } from '../support/remote.ts';
import { BASH } from '../support/system.ts';

const PATH = '.atlas/ARCHITECTURE_MAP.md';
const MAP = '# Map\n\n## Auth\n<!-- sources: a.ts -->\nSigned cookies.\n\n## Db\n<!-- sources: db/ -->\nTables.\n';
const TAGGED = MAP.replace('## Auth', '## Auth [STALE]');
const FILES = { [PATH]: MAP, 'a.ts': 'a\n', 'db/b.ts': 'b\n', 'other.ts': 'o\n' };
const RETRY = /\[STALE\] tag .* retry .* will pass/;

function session(box, cwd = box.root) {
  const run = async (command) => {
    const { status, stdout } = spawnSync(BASH, ['-c', `exec 2>&1; ${command}`], {
      cwd,
      env: box.env,
      encoding: 'utf8',
    });
    const step = status === 0 ? bash(command, stdout) : bashFails(command, stdout, status);
    return { status, told: (await box.told([step], { cwd })).join() };
  };
  const map = () => box.read(join(cwd, PATH));
  const changes = () => box.git('-C', cwd, 'status', '--porcelain', '-uno');
  return { box, run, map, changes };
}

async function afterEdit(box = undefined, cwd = undefined) {
  const opened = session(box ?? (await withRemote(FILES)), cwd);
  await opened.run('true');
  await opened.run('echo z >> a.ts');
  expect(opened.map()).toBe(TAGGED);
  return opened;
}

describe('our tag', () => {
  test.each([
    ['a commit', 'git commit -qm x a.ts'],
    ['a commit beside an untracked file', 'touch notes.txt && git commit -qm x a.ts'],
    ['a call that commits and then fails', 'git commit -qm x a.ts && no-such-program'],
    ['a stash of the source', 'git stash push -q a.ts'],
    ['a commit and a hard reset', 'git commit -qm x a.ts && git reset -q --hard'],
  ])('is out after %s, and stays out', async (_, command) => {
    const { box, run, changes } = await afterEdit();
    await run(command);
    expect(changes()).toBe('');
    await box.deliver(['SessionStart']);
    await box.atlas(['map', 'check']);
    expect((await run('git pull --rebase')).status).toBe(0);
    expect(changes()).toBe('');
  });

  test('follows a commit and a soft reset in a worktree', async () => {
    const box = await withRemote(FILES);
    const cwd = join(box.base, 'tree');
    box.git('worktree', 'add', '-q', cwd);
    const { run, map } = await afterEdit(box, cwd);
    await run('git commit -qm x a.ts');
    expect(map()).toBe(MAP);
    await run('git reset -q --soft HEAD~');
    expect(map()).toBe(TAGGED);
  });

  test('goes when an edit is undone by hand, though the section stays stale', async () => {
    const { box, run, map } = await afterEdit();
    await run('git commit -qm x a.ts');
    await run('cp a.ts ../kept; echo y >> a.ts');
    expect(map()).toBe(TAGGED);
    await run('cp ../kept a.ts');
    expect(map()).toBe(MAP);
    expect(await box.atlas(['map', 'check'])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('Auth: stale'),
    });
  });

  test('is still ours after a stash and a pop', async () => {
    const { run, map, changes } = await afterEdit();
    await run('git stash -q');
    expect((await run('git stash pop')).status).toBe(0);
    expect(map()).toBe(TAGGED);
    await run('git commit -qm x a.ts');
    expect(changes()).toBe('');
  });

  test('that was committed is cleared only beside an uncommitted revert', async () => {
    const { run, map, changes } = await afterEdit();
    await run('git commit -qam x');
    expect([map(), changes()]).toEqual([TAGGED, '']);
    await run('echo a > a.ts');
    expect(map()).toBe(MAP);
    await run('git commit -qm back a.ts');
    expect([map(), changes()]).toEqual([TAGGED, '']);
  });

  test('that was committed does not come back after a refresh', async () => {
    const { box, run, map } = await afterEdit();
    await run('git commit -qam x');
    await box.atlas(['map', 'refresh', 'Auth']);
    await run('./anything');
    expect(map()).not.toContain('[STALE]');
  });

  test('that was staged is left as it was staged', async () => {
    const { run, changes } = await afterEdit();
    await run('git add -u && git commit -qm x a.ts');
    expect(changes()).toBe(`M  ${PATH}\n`);
  });

  test.each([
    ['merge', 'git merge side', 'git commit -qm merged'],
    ['rebase', 'git rebase side', 'GIT_EDITOR=true git rebase --continue'],
    ['cherry-pick', 'git cherry-pick side', 'GIT_EDITOR=true git cherry-pick --continue'],
    ['revert', 'git revert side', 'GIT_EDITOR=true git revert --continue'],
    ['patch series', 'git format-patch -1 --stdout side | git am -3', 'git am --continue'],
    ['bisect', 'git bisect start', 'git commit -qm x && git bisect reset'],
  ])('is not written during a %s', async (_, begin, finish) => {
    const { run, map, changes } = session(await withRemote(FILES));
    await run(
      'git switch -qc side; echo s > a.ts; git commit -qam s; git switch -q main; echo m > a.ts; git commit -qam m',
    );
    await run(begin);
    await run('echo resolved > a.ts && git add a.ts');
    expect(map()).toBe(MAP);
    expect([(await run(finish)).status, changes()]).toEqual([0, '']);
  });

  test.each([
    ['git does not track the map', `git rm -q --cached ${PATH} && git commit -qm untrack`, 'git commit -qm x a.ts'],
    ['there is no git', 'rm -rf .git', 'true'],
  ])('stays where %s', async (_, prepare, commit) => {
    const opened = session(await withRemote(FILES));
    await opened.run(prepare);
    const { run, map } = await afterEdit(opened.box);
    await run(commit);
    expect(map()).toBe(TAGGED);
  });

  test('is set and cleared without touching the index', async () => {
    const { box, map } = await afterEdit();
    box.git('commit', '-qm', 'x', 'a.ts');
    const written = () => statSync(box.path('.git/index')).ino;
    const before = written();
    await box.deliver([read(box.path('other.ts'))]);
    expect([map(), written()]).toEqual([MAP, before]);
  });
});

describe('git that meets the tag', () => {
  test.each(['git pull --rebase', 'git pull --rebase 2>&1 | tail -1', 'git rebase origin/main; echo rc=$?'])(
    'in `commit && %s` is explained, and its retry passes',
    async (command) => {
      const { run } = await afterEdit();
      expect((await run(`git commit -qm x a.ts && ${command}`)).told).toMatch(RETRY);
      expect(await run('git pull --rebase')).toEqual({ status: 0, told: '' });
    },
  );

  test.each([
    'cd db && git commit -qm x ../a.ts && cd ..',
    'cd "$(git rev-parse --show-toplevel)" && git commit -qm x a.ts',
  ])('after `%s` is explained too', async (command) => {
    const { run } = await afterEdit();
    expect((await run(`${command} && git pull --rebase`)).told).toMatch(RETRY);
  });

  test('is not blamed for words that a file holds', async () => {
    const { box, run } = await afterEdit();
    box.write('notes.txt', 'error: cannot pull with rebase: You have unstaged changes.\n');
    expect(await run('git commit -qm x a.ts && cat notes.txt')).toEqual({ status: 0, told: '' });
  });

  test('in the index is explained, and passes once the agent has done as it was told', async () => {
    const { run } = await afterEdit();
    await run('git add -A && git commit -qm x a.ts');
    expect((await run('git pull --rebase')).told).toMatch(/tag is staged .* `git restore --staged`/);
    await run(`git restore --staged ${PATH}`);
    expect((await run('git pull --rebase')).status).toBe(0);
  });

  test('in a stash does not conflict with a change to its section', async () => {
    const { run, map } = await afterEdit();
    const change = `sed -i.old 's/sources: a.ts/sources: a.ts, other.ts/' ${PATH} && rm ${PATH}.old && git commit -qam sources`;
    expect((await run(`git stash -q && ${change} && git stash pop`)).status).toBe(0);
    expect(map().replace(' [STALE]', '')).toBe(MAP.replace('a.ts', 'a.ts, other.ts'));
  });

  test('is explained when the hook of the call before has just cleared it', async () => {
    const { box } = await afterEdit();
    box.git('commit', '-qm', 'x', 'a.ts');
    const refused = bashFails('git pull --rebase', 'error: cannot pull with rebase: You have unstaged changes.', 128);
    expect(await box.told([bash('git commit -qm x a.ts'), refused])).toEqual([expect.stringMatching(RETRY)]);
  });

  test('while the source is still uncommitted gets its way too', async () => {
    const opened = session(await withRemote(FILES));
    await opened.run(`git switch -qc side; echo More. >> ${PATH}; git commit -qam side; git switch -q main`);
    const { run, map } = await afterEdit(opened.box);
    expect((await run('git switch side')).told).toMatch(RETRY);
    await run('echo y >> a.ts');
    expect((await run('git switch side')).status).toBe(0);
    expect(map()).toBe(`${TAGGED}More.\n`);
  });

  test('beside a source that is new and untracked gets its way too', async () => {
    const { run, map } = session(await withRemote(FILES));
    await run('touch db/new.ts');
    expect(map()).toContain('## Db [STALE]');
    expect((await run('git pull --rebase')).told).toMatch(RETRY);
    expect((await run('git pull --rebase')).status).toBe(0);
  });

  test.each([
    ['the source is uncommitted', 'git pull --rebase'],
    ['another file is changed', 'echo x >> other.ts; git commit -qm x a.ts && git pull --rebase'],
    ['the map has an edit of its own', `echo x >> ${PATH}; git commit -qm x a.ts && git pull --rebase`],
    ['it failed for another reason', 'git commit -qm x a.ts && git fetch ../nowhere'],
    ['it ran elsewhere', 'git commit -qm x a.ts; git clone -q . ../b; echo x > ../b/a.ts; git -C ../b pull --rebase'],
  ])('is promised nothing where %s', async (_, command) => {
    const { status, told } = await (await afterEdit()).run(command);
    expect(status).not.toBe(0);
    expect(told).not.toContain('retry');
  });
});

test('whoever reads a stale section that has no tag is told, and nobody else', async () => {
  const { box, run } = await afterEdit();
  await run('git commit -qm x a.ts');
  const warning = /`Auth` is stale/;
  for (const command of [
    `cat ${PATH}`,
    `cat -n ${PATH}`,
    `sed -n 5p ${PATH}`,
    `grep -n cookies ${PATH}`,
    'grep -rn Signed .atlas/*.md db',
  ])
    expect((await run(command)).told, command).toMatch(warning);
  const content = '5:Signed cookies.';
  const grep = tool('Grep', { pattern: 'Signed', path: box.path(PATH) }, { mode: 'content', numLines: 1, content });
  for (const step of [read(box.path(PATH), MAP), grep]) expect((await box.told([step])).join()).toMatch(warning);
  expect((await box.told([miss('grep -rn cookies db')])).join()).toContain('The stale map section `Auth`');
  expect((await box.atlas(['map', 'show', 'Auth'])).stdout).toContain('## Auth [STALE]');
  for (const command of [`tail -3 ${PATH}`, `wc -l ${PATH}`]) expect((await run(command)).told).toBe('');
});
