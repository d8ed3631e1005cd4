import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, chmodSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, bashFails, edit, miss, prompt, read, readMissing, tool, writeTranscript } from '../../support/calls.ts';
import { sandbox } from '../../support/in-sandbox.ts';
import { PACKAGE } from '../../support/sandbox.ts';
import { PLANTED } from '../../support/secrets.ts';

const SILENT = { status: 0, stdout: '', stderr: '' };
const faultCodes = async (box) => (await box.json(['doctor'])).faults.map(({ code }) => code);

test('sixty hooks at once lose no event and file one ticket', async () => {
  const box = await sandbox().init();
  const step = (at) => bash(`grep -rn term${at} gone | head`, 'grep: gone: No such file or directory');
  const runs = await Promise.all(
    Array.from({ length: 60 }, (_, at) => box.runHook(box.payload(step(at), { session: `s${at % 20}` }))),
  );
  expect(runs).toEqual(Array(60).fill(SILENT));
  expect(new Set(box.history().map(({ query }) => query)).size).toBe(60);
  expect(box.history()).toHaveLength(60);
  expect(box.plan().match(/^## Evolution Ticket/gm)).toHaveLength(1);
  expect(box.plan()).toContain('20 episodes in 20 sessions');
  expect(await box.json(['status'])).toMatchObject({ faults: 0, pains: [{ count: 20, wasted: 60 }] });
});

test('each payload delivered twice, together or much later, changes no count', async () => {
  const box = await sandbox().init();
  const steps = [
    ...['-r', '-ri', '-rl'].map((flags) => miss(`grep ${flags} refreshToken .`)),
    readMissing(box.path('gone.ts')),
    prompt('you broke the build'),
  ];
  const replies = [];
  for (const step of steps)
    replies.push(...(await Promise.all([box.runHook(box.payload(step)), box.runHook(box.payload(step))])));
  const counts = async () => ({ ...(await box.json(['status'])), lastHook: null });
  const once = await counts();
  expect(once).toMatchObject({ searches: 3, episodes: 3, tickets: [{ number: 1 }] });
  expect(replies.filter(({ stdout }) => stdout !== '')).toHaveLength(1);
  expect(await box.deliver(['SessionEnd', steps])).toEqual([]);
  expect(await counts()).toEqual(once);
});

test.each([
  ['empty', () => '', /empty/],
  ['cut-off', (box) => JSON.stringify(box.payload(miss('rg x'))).slice(0, 150), /cut off/],
  ['10 MB', (box) => box.payload(bash('rg x', 'é'.repeat(5_000_000))), /larger than 8 MB/],
  ['an unknown event', (box) => box.payload('SomethingNew'), /unknown hook_event_name/],
  ['an unknown response', (box) => box.payload(tool('Grep', { pattern: 'x' }, { hits: [] })), /response of Grep/],
  ['a list', () => '[1]', /not a JSON object/],
])('%s input gives exit 0, no noise, and an entry that doctor shows', async (_, input, message) => {
  const box = await sandbox().init();
  expect(await box.runHook(input(box))).toEqual(SILENT);
  expect((await box.atlas(['doctor'])).stdout).toMatch(message);
  expect(box.history().filter(({ outcome }) => outcome !== 'unknown')).toEqual([]);
});

test('a whole payload is handled even if its input never closes', async () => {
  const box = await sandbox().init();
  const child = spawn(process.execPath, [join(PACKAGE, 'dist/hook.cjs')], { cwd: box.root, env: box.env });
  child.stdin.write(JSON.stringify(box.payload(miss('rg 用户'))));
  expect(await once(child, 'exit')).toEqual([0, null]);
  expect(box.history()).toMatchObject([{ query: '用户' }]);
});

test('a torn line in any log costs only that line', async () => {
  const box = await sandbox().init();
  await box.deliver([miss('rg refreshToken'), readMissing(box.path('a.ts'))]);
  const logs = Object.keys(box.snapshot(box.root)).filter((path) => /\.jsonl$|search_history$|claims\//.test(path));
  for (const path of logs) appendFileSync(box.path(path), '{"v":1,"ty');
  expect(
    await box.told([miss('rg -i refreshToken'), miss('rg -l refreshToken'), readMissing(box.path('b.ts'))]),
  ).toHaveLength(1);
  expect(await box.json(['status'])).toMatchObject({ searches: 3, episodes: 3 });
  expect(await faultCodes(box)).toEqual(['torn-line', 'torn-line', 'torn-line']);
});

test('a damaged or deleted index is rebuilt from the ledger', async () => {
  const box = await sandbox().init();
  const fail = (session) => box.deliver([readMissing(box.path('gone.ts'))], { session });
  await fail('a');
  for (const path of Object.keys(box.snapshot(box.root)).filter((name) => /index\/\d+\.json/.test(name)))
    box.write(path, '{"half');
  await fail('b');
  rmSync(box.path('.git/spiral-atlas/cache'), { recursive: true });
  await fail('c');
  expect(box.plan()).toContain('3 episodes in 3 sessions');
});

test('a read-only folder gives exit 0, no noise, and an entry that doctor shows', async () => {
  const box = await sandbox().init();
  // Root may write anywhere, so then the hook runs as nobody.
  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  chmodSync(box.base, 0o755);
  execFileSync('chmod', ['-R', 'a+rwX', box.home]);
  execFileSync('chmod', ['-R', 'a-w', box.root]);
  const run = await box.runHook(box.payload(miss('rg x')), { ...user, from: box.plugin });
  execFileSync('chmod', ['-R', 'u+w', box.root]);
  expect(run).toEqual(SILENT);
  expect(await box.json(['doctor'])).toMatchObject({
    state: 'failing',
    faults: [{ code: 'hook-error', detail: expect.stringContaining('EACCES') }],
  });
});

test('broken settings mean the defaults, and a fault with the line', async () => {
  const box = await sandbox().init();
  box.write('.atlas/config.yaml', 'detect:\n  windw: 3\n');
  await box.deliver([miss('rg x')]);
  expect(box.history()).toHaveLength(1);
  expect((await box.json(['doctor'])).faults).toMatchObject([
    { code: 'bad-config', detail: expect.stringContaining('config.yaml:2') },
  ]);
});

test('a symlink in place of the history is not written through', async () => {
  const box = await sandbox({ 'victim.txt': 'mine\n', '.claude/keep': '' }).init();
  symlinkSync(box.path('victim.txt'), box.path('.claude/.search_history'));
  await box.deliver([miss('rg x')]);
  expect([box.read('victim.txt'), await faultCodes(box)]).toEqual(['mine\n', ['hook-error']]);
});

test('a painless session says nothing and shows nothing in git status, even in a fresh clone', async () => {
  const box = await sandbox().init();
  box.commit();
  const cwd = join(box.base, 'clone');
  box.git('clone', '-q', box.root, cwd);
  const steps = [
    prompt('add a logout'),
    bash('grep -rn "a > b; $(touch x)" https://x/y .', 'src/auth.ts:1:a'),
    read(join(cwd, 'src/auth.ts')),
    edit(join(cwd, 'src/auth.ts')),
    bashFails('npm test', '1 failed'),
  ];
  expect(await box.deliver(['SessionStart', steps, 'SubagentStart', 'SessionEnd'], { cwd })).toEqual([]);
  expect(box.records(join(cwd, '.claude/.search_history'))).toHaveLength(1);
  expect(box.git('-C', cwd, 'status', '--porcelain')).toBe('');
});

test('without init, when paused and under ATLAS_OFF nothing is written', async () => {
  const box = sandbox();
  const leavesNoTrace = async (env = {}) => {
    const before = box.snapshot();
    for (const input of [
      box.payload('SessionStart'),
      box.payload(readMissing(box.path('a'))),
      '{',
      box.payload('SessionEnd'),
    ]) {
      expect(await box.runHook(input, { env })).toEqual(SILENT);
    }
    expect(box.snapshot()).toEqual(before);
  };
  await leavesNoTrace();
  await box.init();
  await leavesNoTrace({ ATLAS_OFF: '1' });
  await box.atlas(['pause']);
  await leavesNoTrace();
});

test('planted secrets reach no file of ours, and no output', async () => {
  const box = await sandbox().init();
  const steps = PLANTED.flatMap(({ text }) => [
    ...[1, 2, 3].map(() => miss(`grep -r ${JSON.stringify(text)} .`)),
    bashFails(`deploy ${text} --bogus`, `unknown flag: --bogus\n${text}`),
    bash(`deploy ${text}`, text),
    prompt(`you forgot to pass ${text}`),
  ]);
  steps.unshift(miss(`API_TOKEN=${PLANTED[5].secret}; grep -r "$API_TOKEN" .`));
  const seen = [await box.deliver(steps.slice(0, 24)), box.snapshot(box.root)];
  const transcript = writeTranscript(box.transcriptPath('session-1'), steps, { cwd: box.root });
  await box.deliver(['SessionEnd']);
  await box.atlas(['wrong', PLANTED.map(({ text }) => text).join(' ')]);
  seen.push(await box.json(['scan']));
  rmSync(transcript);
  const everything = JSON.stringify([...seen, box.snapshot()]);
  expect((await box.json(['status'])).episodes).toBeGreaterThan(2 * PLANTED.length);
  expect(PLANTED.filter(({ secret }) => everything.includes(secret))).toEqual([]);
});

test.each([
  ['hook', 10],
  ['hook-main', 600],
  ['yaml', 130],
])('the bundle %s, which hooks load, stays under %i KB, and cannot open a socket', (name, kilobytes) => {
  const file = join(PACKAGE, `dist/${name}.cjs`);
  expect(statSync(file).size).toBeLessThan(1000 * kilobytes);
  expect(readFileSync(file, 'utf8')).not.toMatch(/["'](node:)?(https?|http2|net|tls|dgram|dns)["']\)|\bfetch\(/);
});
