import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { withLock, withLockIfFree } from '../../lib/storage/lock.ts';
import { miss, prompt } from '../support/calls.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { brief, inSessions, NO_TRIALS, wrongTurn } from '../support/sessions.ts';
import { skillText, stored, withSkills } from '../support/skills.ts';
import { unpack } from '../support/stored.ts';

const PLAN = '.atlas/overnight-plan.md';

function move(box, name) {
  renameSync(box.root, join(box.base, name));
  box.root = join(box.base, name);
}

describe('private state', () => {
  test('survives git clean, and so do pause and uninstall', async () => {
    const box = await sandbox({ 'src/auth.ts': '', '.atlas/config.yaml': NO_TRIALS }).init();
    box.commit();
    await inSessions(box, 2, () => wrongTurn(box));
    const afterClean = async () => box.git('clean', '-fdxq') || (await box.json(['status']));
    expect((await afterClean()).episodes).toBe(2);
    expect(await brief(box)).toContain('src/auth.ts');
    await box.atlas(['pause']);
    expect((await afterClean()).participation).toBe('paused');
    await box.atlas(['uninstall', '--yes']);
    box.git('clean', '-fdxq');
    await box.deliver([miss('rg x')]);
    expect(box.history()).toEqual([]);
  });

  test('keeps stale marks and revisions when the checkout is moved', async () => {
    const box = await withSkills({ notes: { status: 'experimental' } });
    box.write('.atlas/ARCHITECTURE_MAP.md', '## Auth\n<!-- sources: src/auth.ts -->\nLogin.\n');
    await brief(box);
    box.write('src/auth.ts', 'changed');
    await box.atlas(['skills', 'deprecate', 'notes', '--reason', 'Unused']);
    move(box, 'moved');
    expect((await box.json(['map', 'check'])).sections).toMatchObject([{ state: 'stale' }]);
    expect((await box.json(['skills', 'rollback', 'notes'])).decisions).toMatchObject([{ to: 'experimental' }]);
  });

  test("is in the user's folder where there is no git, and follows a later git init", async () => {
    const box = sandbox();
    rmSync(box.path('.git'), { recursive: true });
    await inSessions(await box.init(), 2, () => wrongTurn(box));
    expect(readdirSync(join(box.home, '.atlas/state'))).toEqual([expect.stringMatching(/^my-r-po-/)]);
    await box.atlas(['pause']);
    box.git('init', '-q');
    expect(await box.json(['status'])).toMatchObject({ episodes: 2, participation: 'paused' });
    expect(readdirSync(join(box.home, '.atlas/state'))).toEqual([]);
  });

  test('without git is the same by any spelling of the path, and a pause survives a move', async () => {
    const box = sandbox();
    rmSync(box.path('.git'), { recursive: true });
    symlinkSync((await box.init()).root, box.path('../alias'));
    await box.deliver([prompt('you broke the build')], { cwd: box.path('../alias') });
    expect((await box.json(['status'])).episodes).toBe(1);
    await box.atlas(['pause']);
    move(box, 'moved');
    expect((await box.json(['status'])).participation).toBe('paused');
  });

  test('never goes into a search history that is committed, which purge leaves', async () => {
    const box = sandbox({ '.atlas/config.yaml': '', '.claude/.search_history': '{}\n' });
    await box.deliver([miss('rg x')]);
    await box.atlas(['purge', '--yes']);
    expect(box.git('status', '--porcelain')).toBe('');
  });

  test('of a deleted project without git does not opt in the next one at its path', async () => {
    const box = sandbox();
    rmSync(box.path('.git'), { recursive: true });
    await box.init();
    rmSync(box.root, { recursive: true });
    mkdirSync(box.root);
    await box.deliver([miss('rg x')]);
    expect(readdirSync(box.root)).toEqual([]);
  });
});

describe('purge', () => {
  const HAND_WRITTEN = '\n## Evolution Ticket #9\n\n- **Pain point**: Deploys are slow.\n- **Status**: PENDING\n';
  const atEndOf = (label) => (plan) => plan.replace(new RegExp(`^.*${label}.*`, 'm'), '$& Ask the team first.');

  test.each([
    ['as it was filed', (plan) => plan, false],
    ['saved with CRLF and a BOM', (plan) => `\ufeff${plan.replaceAll('\n', '\r\n')}`, false],
    ['with a changed status', (plan) => plan.replace('PENDING', 'REJECTED'), false],
    ['with a hand-written ticket', (plan) => plan + HAND_WRITTEN, true],
    ['with a reworded ticket', (plan) => plan.replace('Expected artifact**: Skill', 'Expected artifact**: Docs'), true],
    ...['Pain point', 'Pain level', 'count', 'Constraints', 'Status', 'Ticket #1'].map((label) => [
      `with a note after "${label}"`,
      atEndOf(label),
      true,
    ]),
  ])('of a plan %s', async (_, edit, isKept) => {
    const box = unpack('v1');
    const plan = edit(box.plan());
    box.write(PLAN, plan);
    expect((await box.atlas(['purge', '--yes'])).status).toBe(0);
    expect(box.plan()).toBe(isKept ? plan : '');
  });

  test('does not opt a project in', async () => {
    const box = sandbox();
    box.write('.claude/.search_history', '{}\n');
    await box.atlas(['purge', '--yes']);
    expect([box.history(), (await box.json(['doctor'])).state]).toEqual([[], 'not-installed']);
  });
});

test("init and uninstall keep every byte of git's settings", async () => {
  const box = sandbox();
  const before = Buffer.concat([
    readFileSync(box.path('.git/config')),
    Buffer.from('[user]\n\tname = Ren\xe9\n', 'latin1'),
  ]);
  box.write('.git/config', before);
  await (await box.init()).atlas(['uninstall', '--yes']);
  expect(readFileSync(box.path('.git/config'))).toEqual(before);
});

describe('the plugin', () => {
  const uninstall = async (box, cwd) => (await box.atlas(['uninstall', '--yes'], { cwd })).stdout;

  test('stays for a clone that never ran init', async () => {
    const box = await sandbox().init();
    box.commit();
    const cwd = join(box.base, 'clone');
    box.git('clone', '-q', box.root, cwd);
    await box.builtHook(box.payload('SessionStart', { cwd }), { cwd, from: box.plugin });
    expect(await uninstall(box, box.root)).toContain('stays for 1 other project');
    await uninstall(box, cwd);
    expect(existsSync(box.plugin)).toBe(false);
  });

  test('stays for a checkout that was moved, and goes with it', async () => {
    const box = await sandbox().init();
    const other = box.folder('../other');
    box.git('init', '-q', other);
    await box.atlas(['init', '--yes'], { cwd: other });
    move(box, 'moved');
    expect(await uninstall(box, other)).toMatch(/stays for 1 other project[\s\S]*in case it was moved/);
    await uninstall(box, box.root);
    expect(existsSync(box.plugin)).toBe(false);
  });

  test.each([[[]], [['--settings']]])(
    'is not replaced by an older init %s, unless that is asked for',
    async (flags) => {
      const box = await sandbox().init(...flags);
      const record = join(flags.length ? '.claude/spiral-atlas' : box.plugin, '.claude-plugin/plugin.json');
      const ours = box.read(record);
      box.write(record, JSON.stringify({ ...JSON.parse(ours), version: '10.0.0' }));
      expect(await box.atlas(['init', '--yes', ...flags])).toMatchObject({
        status: 0,
        stdout: expect.stringContaining('version 10.0.0'),
      });
      expect(box.read(record)).toContain('10.0.0');
      expect((await box.init('--downgrade', ...flags)).read(record)).toBe(ours);
    },
  );
});

describe('a retry', () => {
  test('finishes an adopt that failed', async () => {
    const box = await withSkills();
    box.write('.claude/skills/mine/SKILL.md', skillText('mine'));
    rmSync(box.path('.agents'), { recursive: true });
    box.write('.agents', 'A file where a folder is needed.');
    const before = box.snapshot(box.path('.atlas'));
    expect((await box.atlas(['skills', 'adopt', 'mine'])).stderr).toContain('Nothing was changed');
    expect(box.snapshot(box.path('.atlas'))).toEqual(before);
    rmSync(box.path('.agents'));
    box.folder('.atlas/skills/mine/left-by-an-older-version');
    expect((await box.atlas(['skills', 'adopt', 'mine'])).status).toBe(0);
    expect(box.read(stored('mine'))).toBe(skillText('mine'));
  });
});

test.each([withLock, withLockIfFree])('a lock dated in the future is taken over, case %#', async (lock) => {
  const box = sandbox();
  const tomorrow = new Date(Date.now() + 86_400_000);
  utimesSync(box.folder('ledger.lock'), tomorrow, tomorrow);
  let runs = 0;
  await lock(box.path('ledger'), 0, () => runs++);
  expect(runs).toBe(1);
});
