// What Windows and macOS do differently, by injection. None of this has run on those systems.
import fs, { existsSync, symlinkSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { isPersonPresent } from '../../lib/hosts/claude-code/environment.ts';
import { lastingNodePath } from '../../lib/install/node-path.ts';
import { launchd } from '../../lib/install/schedule/launchd.ts';
import { perUserStateFolder } from '../../lib/project/private-files/private-folder.ts';
import { makeFolder, readText, remove, writeAtomic } from '../../lib/storage/files.ts';
import { appendLines, rotatePast } from '../../lib/storage/line-log.ts';
import { withLock } from '../../lib/storage/lock.ts';
import { isSamePath, relativeWithin, resolvePortable, toPortable } from '../../lib/util/portable-path.ts';
import { runProcess, runProcessSync } from '../../lib/util/process.ts';
import { windowsInvocation } from '../../lib/util/windows-programs.ts';
import { readMissing, writeTranscript } from '../support/calls.ts';
import { sandbox } from '../support/in-sandbox.ts';

/** Makes a function of node:fs fail its next calls. Returns how many of the failures are left. */
function failing(name, times, code = 'EPERM') {
  const real = fs[name];
  let left = times;
  fs[name] = (...args) => {
    if (left === 0) return real(...args);
    left--;
    throw Object.assign(new Error(`${code}: injected, ${name}`), { code });
  };
  syncBuiltinESMExports();
  const mend = () => {
    fs[name] = real;
    syncBuiltinESMExports();
    return left;
  };
  onTestFinished(() => void mend());
  return mend;
}

describe('a file that another process holds for a moment', () => {
  test.each(['renameSync', 'mkdirSync', 'rmdirSync', 'openSync', 'statSync', 'rmSync'])(
    'is waited for in %s',
    async (name) => {
      const box = sandbox();
      const mend = failing(name, 3);
      await withLock(box.path('state/ledger'), 0, () => {
        writeAtomic(box.path('state/a'), 'whole');
        appendLines(box.path('state/log'), ['line']);
        rotatePast(box.path('state/log'), 0);
        remove(box.path('src'));
      });
      expect(mend()).toBe(0);
      expect([readText(box.path('state/a')), box.read('state/log.1')]).toEqual(['whole', 'line\n']);
      expect(['state/ledger.lock', 'src'].filter((path) => existsSync(box.path(path)))).toEqual([]);
    },
  );

  test('leaves no fault when a hook meets it', async () => {
    const box = await sandbox().init();
    const mends = [failing('renameSync', 2), failing('mkdirSync', 2, 'EBUSY')];
    await box.deliver(['SessionStart', readMissing(box.path('gone.ts'))]);
    expect(mends.map((mend) => mend())).toEqual([0, 0]);
    expect(await box.json(['status'])).toMatchObject({ faults: 0, episodes: 1 });
  });

  test('is given up on if it stays held, and the next one is not waited for', () => {
    const box = sandbox();
    // The rest that follows is dated in the past, so that it does not reach other tests.
    const spies = [
      vi.spyOn(Atomics, 'wait').mockReturnValue('timed-out'),
      vi.spyOn(process, 'uptime').mockReturnValue(0),
    ];
    onTestFinished(() => spies.forEach((spy) => void spy.mockRestore()));
    const mend = failing('mkdirSync', 100);
    for (const name of ['a', 'b']) expect(() => makeFolder(box.path(name))).toThrow('EPERM');
    expect(100 - mend()).toBe(10);
  });
});

describe('a program on Windows', () => {
  const ARGUMENTS = ['a b', '{"x":"%PATH%"}', '& echo no', 'two\nlines', '', 'C:\\dir\\'];
  const SHIM = String.raw`IF EXIST "%dp0%\node.exe" (SET "_prog=%dp0%\node.exe")
endLocal & goto #_undefined_# 2>NUL || title %COMSPEC% & "%_prog%"  "%dp0%\node_modules\tool\cli.js" %*`;

  function onWindows() {
    const real = Object.getOwnPropertyDescriptor(process, 'platform');
    Object.defineProperty(process, 'platform', { value: 'win32' });
    onTestFinished(() => void Object.defineProperty(process, 'platform', real));
  }

  test("gets its arguments as text through npm's .cmd file", async () => {
    const box = sandbox({
      'npm/tool': '#!/bin/sh\nexit 9',
      'npm/tool.cmd': SHIM,
      'npm/node_modules/tool/cli.js': 'console.log(JSON.stringify(process.argv.slice(2)))',
    });
    const options = { cwd: box.root, env: { Path: box.path('npm') }, timeoutMs: 60_000 };
    onWindows();
    expect(JSON.parse((await runProcess('tool', ARGUMENTS, options)).stdout)).toEqual(ARGUMENTS);
    expect(JSON.parse(String(runProcessSync('tool', ARGUMENTS, options).stdout))).toEqual(ARGUMENTS);
  });

  test('is never taken from the current folder', async () => {
    const box = sandbox({ 'git.exe': '', 'git.cmd': '' });
    const options = { cwd: box.root, env: { PATH: ['.', '', box.home].join(delimiter) }, timeoutMs: 60_000 };
    onWindows();
    expect((await runProcess('git', [], options)).cut).toBe('not-found');
    expect(runProcessSync('git', [], options).status).toBe(null);
  });

  test('is the .exe that a shim names, and any other batch file gets quoted words', () => {
    const box = sandbox({ 'claude.cmd': '"%dp0%\\bin\\claude.exe"   %*', 'bin/claude.exe': '', 'own.bat': 'x %*' });
    const start = (name, args) => windowsInvocation(name, args, box.root, { PATH: box.root });
    expect(start('claude', ARGUMENTS)).toEqual({ file: box.path('bin/claude.exe'), args: ARGUMENTS });
    expect(start('own', ['a" & b', '%X%', 'd\\']).args.at(-1)).toBe(
      `""${box.path('own.bat')}" "a"" & b" "%%cd:~,%X%%cd:~,%" "d\\\\""`,
    );
    expect(() => start('own', ARGUMENTS)).toThrow('line break');
  });
});

describe('one folder with two spellings', () => {
  const [COMPOSED, DECOMPOSED] = ['NFC', 'NFD'].map((form) => 'Développement'.normalize(form));

  test.each([
    ['c:\\Users\\Me\\app', 'C:/users/me/App/src/A.ts', 'src/A.ts'],
    ['\\\\wsl$\\Ubuntu\\app', '\\\\wsl$\\Ubuntu\\app\\src\\a.ts', 'src/a.ts'],
    ['\\\\server\\share\\app', 'src\\a.ts', 'src/a.ts'],
    ['//server/share/app', '\\\\?\\UNC\\server\\share\\app\\a.ts', 'a.ts'],
    ['C:\\app', '\\\\?\\C:\\app\\a.ts', 'a.ts'],
    [`/${DECOMPOSED}/app`, `/${COMPOSED}/app/a.ts`, 'a.ts'],
    [`/${COMPOSED}/app`, `/${DECOMPOSED}/app`, '.'],
    ['/', 'a/b.ts', 'a/b.ts'],
    ['/srv/app', '//srv/app/a.ts', 'a.ts'],
    ['/srv/app', '/srv/App/a.ts', undefined],
    ['C:\\app', 'C:\\apple\\a.ts', undefined],
  ])('from %s, %s is %s', (root, path, relative) => {
    expect(relativeWithin(toPortable(root), resolvePortable(toPortable(root), path))).toBe(relative);
  });

  test('is one project, with one private folder', () => {
    for (const [a, b] of [
      ['c:\\app', 'C:\\app'],
      [`/${COMPOSED}`, `/${DECOMPOSED}`],
    ])
      expect([isSamePath(a, b), perUserStateFolder(a)]).toEqual([true, perUserStateFolder(b)]);
  });

  test.each([false, true])('has its sessions found (the disk opens both: %s)', async (opensBoth) => {
    const box = sandbox(undefined, DECOMPOSED);
    const cwd = box.root.normalize('NFC');
    if (opensBoth && !existsSync(cwd)) symlinkSync(box.root, cwd);
    for (const session of ['one', 'two'])
      writeTranscript(box.transcriptPath(session, cwd), [readMissing(join(cwd, 'lib/gone.ts'))], { session, cwd });
    const { stdout } = await box.atlas(['scan']);
    expect(stdout).toContain('`lib/gone.ts`');
    expect(stdout).toContain('2 sessions');
  });
});

test("Homebrew's Node is pinned by the link that outlives an upgrade", () => {
  const box = sandbox({ 'opt/node@22/bin/node': '' });
  expect(lastingNodePath(box.path('Cellar/node@22/22.4.0_1/bin/node'))).toBe(box.path('opt/node@22/bin/node'));
  expect(lastingNodePath(box.path('Cellar/node/24.1.0/bin/node'))).toBe(box.path('Cellar/node/24.1.0/bin/node'));
});

test('a launch agent is warned of under Documents, and not beside it', () => {
  expect(launchd.accessWarning(join(homedir(), 'Documents/app'))).toContain('keeps launch agents out of');
  expect(launchd.accessWarning(join(homedir(), 'Documents-old/app'))).toBeUndefined();
});

test.each([
  ['claude-desktop-3p', true],
  ['sdk-cli', false],
])('a person is present in %s: %s', (entry, isPresent) => {
  vi.stubEnv('CLAUDE_CODE_ENTRYPOINT', entry);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(isPersonPresent()).toBe(isPresent);
});
