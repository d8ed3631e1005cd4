// Moving `.atlas/local/` of version 0.1 into the git folder.

import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { shortHash } from '../../../lib/util/hash.ts';
import { bash, miss, readMissing, writeTranscript } from '../../support/calls.ts';
import { injectClock } from '../../support/days.ts';
import { sandbox } from '../../support/in-sandbox.ts';
import { killedAt, lapseLocks } from '../../support/killed.ts';
import { buildReleased, HAS_RELEASED } from '../../support/released.ts';
import { PACKAGE } from '../../support/sandbox.ts';
import { unpack } from '../../support/stored.ts';

const [OLD, NEW] = ['.atlas/local', '.git/spiral-atlas'];
const STAYING = /^(\.gitignore|gap-proposal\.json)$/;

function filesIn(box, folder) {
  return Object.fromEntries(
    Object.entries(box.snapshot(box.path(folder))).filter(
      ([path, text]) => text !== 'folder' && !path.startsWith('cache/'),
    ),
  );
}

/** What the new folder must hold, given the old one as it is now. */
function expectedFrom(box) {
  const moving = Object.entries(filesIn(box, OLD)).filter(([path]) => !STAYING.test(path));
  const rekeyed = moving.map(([path, text]) => [path.replace(shortHash(box.root), 'main'), text]);
  return { ...Object.fromEntries(rekeyed), initialised: '' };
}

test.each(['v1', 'v1-reviewed'])('every file of the set %s arrives unchanged', async (set) => {
  const box = unpack(set);
  const expected = expectedFrom(box);
  await box.json(['canary']);
  expect(filesIn(box, NEW)).toEqual(expected);
  expect(readdirSync(box.path(OLD)).filter((name) => name !== 'pauses.jsonl')).toEqual([
    '.gitignore',
    'gap-proposal.json',
  ]);
});

test('a kill at any step loses and doubles nothing', async () => {
  const box = unpack('v1');
  rmSync(box.path(`${OLD}/runs`), { recursive: true });
  const expected = expectedFrom(box);
  // Half of the ledger is in the new folder already, so that logs are merged as well as moved.
  box.write(`${NEW}/pain_ledger.jsonl`, expected['pain_ledger.jsonl'].split(/(?<=\n)/, 4).join(''));
  for (const folder of [OLD, NEW]) cpSync(box.path(folder), box.path(`../saved/${folder}`), { recursive: true });
  let nth = 0;
  while (box.built(['canary'], { env: killedAt(++nth) }).status === null) {
    lapseLocks(box);
    rmSync(box.path(`${OLD}/ledger.lock`), { recursive: true, force: true });
    await box.json(['canary']);
    const whole = Object.entries(filesIn(box, NEW)).filter(([path]) => !path.endsWith('.tmp'));
    expect(Object.fromEntries(whole), `killed at ${nth}`).toEqual(expected);
    for (const folder of [OLD, NEW]) {
      rmSync(box.path(folder), { recursive: true });
      cpSync(box.path(`../saved/${folder}`), box.path(folder), { recursive: true });
    }
  }
  expect(nth).toBeGreaterThan(25);
});

test('a checkout that was moved before the upgrade gets its revisions back', async () => {
  const box = unpack('v1');
  box.write('.git/info/exclude', `/${OLD}/\n`);
  renameSync(box.root, join(box.base, 'moved'));
  box.root = join(box.base, 'moved');
  expect((await box.json(['skills', 'rollback', 'notes'])).decisions).toMatchObject([{ to: 'experimental' }]);
});

test('while git fails the state waits, and a pause holds', async () => {
  const box = unpack('v1');
  box.write(`${OLD}/paused`, '');
  expect(await box.json(['status'], { env: { PATH: '' } })).toMatchObject({ episodes: 0, participation: 'paused' });
  expect(await box.json(['status'])).toMatchObject({ episodes: 6, participation: 'paused' });
});

test("state behind a committed link that stays in the checkout is moved, and the user's own file is not", async () => {
  const box = unpack('v1');
  box.write(`${OLD}/notes.md`, 'Mine.');
  renameSync(box.path('.atlas'), box.path('tools'));
  symlinkSync('tools', box.path('.atlas'));
  box.git('add', '.atlas', 'tools/config.yaml');
  expect([(await box.json(['status'])).episodes, box.read(`${OLD}/notes.md`)]).toEqual([6, 'Mine.']);
});

test('a project without git keeps its state', async () => {
  const box = unpack('v1');
  rmSync(box.path('.git'), { recursive: true });
  expect((await box.json(['status'])).episodes).toBe(6);
  expect(existsSync(box.path(`${OLD}/pain_ledger.jsonl`))).toBe(false);
});

test("a workflow keeps its state from run to run, through the two folders that 0.1's workflows cache", async () => {
  const box = unpack('v1');
  rmSync(join(box.home, '.atlas/projects.json'));
  box.write('.git/info/exclude', `/${OLD}/\n`);
  box.commit();
  for (const run of [1, 2, 3]) {
    const cwd = join(box.base, `workspace-${run}`);
    box.git('clone', '-q', box.root, cwd);
    const cached = run === 1 ? box.path(OLD) : join(box.base, `workspace-${run - 1}`, OLD);
    cpSync(cached, join(cwd, OLD), { recursive: true });
    const job = { cwd, env: { GITHUB_ACTIONS: 'true', GITHUB_WORKSPACE: cwd, GITHUB_REPOSITORY: 'acme/shop' } };
    await box.atlas(['wrong', `Mistake of run ${run}`], job);
    expect((await box.json(['status'], job)).episodes).toBe(6 + run);
    expect((await box.json(['skill-discovery-loop', '--status'], job)).candidates).toHaveLength(1);
  }
});

describe.runIf(HAS_RELEASED)('while the hooks of 0.1 are still installed', () => {
  let released = '';
  beforeAll(() => {
    released = buildReleased();
  });
  afterAll(() => rmSync(released, { recursive: true }));

  const oldCommand = (box, ...args) =>
    spawnSync(process.execPath, [join(released, 'dist/atlas.cjs'), ...args], { cwd: box.root, env: box.env });
  const oldHook = (box, step, fields) => box.runHook(box.payload(step, fields), { from: released });
  const mistake = (box, session, from = released) =>
    box.runHook(box.payload(readMissing(box.path(`${session}.ts`)), { session }), { from });

  function installed(files = undefined) {
    const box = sandbox(files);
    expect(oldCommand(box, 'init', '--yes').status).toBe(0);
    return box;
  }

  test('what they write later is merged, and init replaces them', async () => {
    const box = installed({ 'a.ts': 'a', 'ARCHITECTURE_MAP.md': '## A\n<!-- sources: a.ts -->\nText.\n' });
    await mistake(box, 'one');
    expect((await box.json(['status'])).episodes).toBe(1);
    await mistake(box, 'two');
    await oldHook(box, bash('make'));
    box.write('a.ts', 'b');
    await oldHook(box, bash('make'));
    expect(box.read('ARCHITECTURE_MAP.md')).toContain('[STALE]');
    expect((await box.json(['status'])).episodes).toBe(2);
    box.write('a.ts', 'a');
    expect((await box.atlas(['map', 'check'])).status).toBe(0);
    await mistake(await box.init(), 'three', box.plugin);
    injectClock(box)(1);
    expect([(await box.json(['status'])).episodes, readdirSync(box.path(OLD))]).toEqual([3, ['.gitignore']]);
  });

  test('old and new hooks at once lose no episode', async () => {
    const box = installed();
    await mistake(box, 'first');
    await Promise.all(Array.from({ length: 16 }, (_, at) => mistake(box, `s${at}`, at % 2 ? released : PACKAGE)));
    expect((await box.json(['status'])).episodes).toBe(17);
  });

  test('a call that both versions see counts once', async () => {
    const box = installed();
    for (const step of [miss('rg refreshToken'), miss('rg -i refreshToken')]) {
      expect((await oldHook(box, step)).stdout).toBe('');
      expect(await box.deliver([step])).toEqual([]);
    }
    expect((await box.json(['status'])).episodes).toBe(0);
  });

  test('they obey pause, also when they read the transcript afterwards, and uninstall', async () => {
    const box = installed();
    box.commit();
    await box.atlas(['pause']);
    box.git('clean', '-fdxq');
    await box.json(['status']);
    const paused = miss('rg paused');
    writeTranscript(box.transcriptPath('session-1'), [paused], { cwd: box.root, start: Date.now() });
    await oldHook(box, paused);
    await box.atlas(['resume']);
    await box.json(['status']);
    for (const step of [miss('rg resumed'), 'SessionEnd']) await oldHook(box, step);
    await box.atlas(['uninstall', '--yes']);
    await oldHook(box, miss('rg uninstalled'));
    expect(box.history().map(({ query }) => query)).toEqual(['resumed']);
  });

  test("the old command's pause and resume hold for the new version", async () => {
    const box = installed();
    const after = async (command) => oldCommand(box, command) && (await box.json(['status'])).participation;
    expect([await after('pause'), await after('resume'), await after('pause')]).toEqual(['paused', 'on', 'paused']);
    await box.atlas(['resume']);
    expect(JSON.parse(oldCommand(box, 'status', '--json').stdout).participation).toBe('on');
  });

  test('the state of a clone that never ran init is moved too', async () => {
    const box = sandbox({ '.atlas/config.yaml': '' });
    await mistake(box, 'one');
    expect((await box.json(['status'])).episodes).toBe(1);
  });
});
