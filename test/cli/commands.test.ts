import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { miss, read, readMissing, writeTranscript } from '../support/calls.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { PACKAGE, TSX } from '../support/sandbox.ts';

async function withTicket() {
  const box = await sandbox().init();
  for (const session of ['a', 'b', 'c'])
    await box.deliver([readMissing(box.path('lib/auth.ts')), read(box.path('src/auth.ts'))], { session });
  return { box, id: (await box.json(['status'])).pains[0].id };
}

test('status and why explain a pain', async () => {
  const { box, id } = await withTicket();
  expect((await box.atlas(['status'])).stdout).toMatch(
    /^Next: Run `atlas fix`[\s\S]*`lib\/auth\.ts`[\s\S]*3 mistakes, grouped as 1 pain/,
  );
  expect((await box.atlas(['why', id.slice(0, 5)])).stdout).toMatch(
    /Worked: `src\/auth\.ts`[\s\S]*ticket #1[\s\S]*`Read lib\/auth\.ts`/,
  );
  expect((await box.json(['why', id])).episodes).toHaveLength(3);
  expect(await box.atlas(['why', 'ffffffffff'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no pain with the id'),
  });
});

test('dismiss closes the ticket, deletes nothing, and can be undone', async () => {
  const { box, id } = await withTicket();
  const [ledger, plan] = [box.read('.git/spiral-atlas/pain_ledger.jsonl'), box.plan()];
  await box.atlas(['dismiss', id, '--reason', 'expected']);
  expect([(await box.json(['why', id])).status, box.plan()]).toEqual([
    'dismissed',
    plan.replace('PENDING', 'REJECTED'),
  ]);
  expect(box.read('.git/spiral-atlas/pain_ledger.jsonl').startsWith(ledger)).toBe(true);
  await box.atlas(['dismiss', id, '--undo']);
  expect([(await box.json(['why', id])).status, box.plan()]).toEqual(['open', plan]);
});

test('an undo with nothing to undo says so, and a retired lesson names its way back', async () => {
  const { box, id } = await withTicket();
  expect((await box.atlas(['dismiss', id, '--undo'])).stdout).toContain('was not dismissed');
  expect((await box.atlas(['lessons', 'retire', id, '--undo'])).stdout).toContain('was not retired');
  await box.atlas(['lessons', 'retire', id]);
  expect((await box.atlas(['lessons', 'adopt', id])).stderr).toContain(`atlas lessons retire ${id} --undo`);
});

test('status says how many pains it leaves out', async () => {
  const { box, id } = await withTicket();
  expect((await box.atlas(['status'])).stdout).not.toContain('--all');
  await box.atlas(['dismiss', id]);
  expect((await box.atlas(['status'])).stdout).toContain('Add --all for 1 pain.');
});

test('an unknown id points to scan, and a scan of nothing owns up to its page', async () => {
  const box = sandbox();
  expect((await box.atlas(['why', 'c2993ef949'])).stderr).toContain('`atlas scan --all` lists the ids');
  expect((await box.atlas(['scan', '--html', 'pain.html'])).stdout).toContain('Wrote pain.html');
});

test("help shows a default subcommand's flags under its parent, and under no sibling", async () => {
  const box = sandbox();
  expect((await box.atlas(['evolve', '--help'])).stdout).toContain('--max-usd');
  expect((await box.atlas(['evolve', 'draft', '--help'])).stdout).not.toContain('--max-usd');
});

test('wrong files a ticket in any language, and needs text and a project', async () => {
  const box = sandbox();
  expect((await box.atlas(['wrong', 'x'])).status).toBe(2);
  expect((await (await box.init()).atlas(['wrong', ' '])).status).toBe(2);
  expect((await box.json(['wrong', '違う、', 'pnpm を使って'])).ticket).toBe(1);
  expect(box.plan()).toContain('`違う、 pnpm を使って`');
});

test('purge asks, deletes what was recorded for good, and keeps a plan with notes in it', async () => {
  const { box } = await withTicket();
  const search = miss('rg confidential');
  writeTranscript(box.transcriptPath('session-1'), [search], { cwd: box.root, start: Date.now() });
  await box.deliver([search]);
  expect([(await box.atlas(['purge'])).status, box.history().length]).toEqual([2, 1]);
  await box.atlas(['purge', '--yes']);
  await box.deliver(['SessionEnd']);
  expect(JSON.stringify(box.snapshot(box.root))).not.toMatch(/confidential|lib\/auth/);
  expect((await box.json(['status'])).participation).toBe('on');

  await box.atlas(['wrong', 'not so']);
  box.write('.atlas/overnight-plan.md', `${box.plan()}\nMy note\n`);
  expect((await box.atlas(['purge', '--yes'])).stdout).toContain('keep    .atlas/overnight-plan.md');
  expect(box.plan()).toContain('My note');
});

test.each([
  ['nonsense', 2],
  ['scan --nonsense', 2],
  ['why', 2],
  ['--help', 0],
  ['--version', 0],
])('a usage error exits 2, and help exits 0: atlas %s', (line, status) => {
  expect(sandbox().built(line.split(' ')).status).toBe(status);
});

function checkImports(files) {
  const box = sandbox(files);
  const args = [join(PACKAGE, 'scripts/check-imports.ts'), box.root];
  return spawnSync(process.execPath, [TSX, ...args], { encoding: 'utf8', env: box.env });
}

test('the import check refuses an upward or sideways import', () => {
  const run = checkImports({
    'hooks/a.ts': "import '../lib/session/a.ts';\nawait import('../lib/cli/a.ts');",
    'lib/util/a.ts': "import { a } from '../pain/a.ts';",
    'lib/install/a.ts': "import { a } from '../report/a.ts';\nimport { b } from '../util/a.ts';",
  });
  expect([run.status, run.stdout.match(/\w+\/ may not import \w+/g).sort()]).toEqual([
    1,
    ['hooks/ may not import cli', 'install/ may not import report', 'util/ may not import pain'],
  ]);
});

test("the import check keeps one host's files from the code that hooks reach", () => {
  const importsHost = "import '../hosts/claude-code/a.ts';";
  const run = checkImports({ 'hooks/a.ts': '', 'lib/install/a.ts': importsHost, 'lib/session/a.ts': importsHost });
  expect([run.status, run.stdout]).toEqual([1, expect.stringMatching(/^lib\/session\/a.ts: .* only through .*\n$/)]);
});

test('the import check refuses a circle, even one of types, and allows a diamond', () => {
  const diamond = {
    'hooks/a.ts': "import './b.ts';\nimport './c.ts';",
    'hooks/b.ts': "import '../lib/util/d.ts';",
    'hooks/c.ts': "import '../lib/util/d.ts';",
    'lib/util/d.ts': "import './e.ts';",
  };
  expect(checkImports(diamond).status).toBe(0);
  expect(checkImports({ ...diamond, 'lib/util/e.ts': "import type { D } from './d.ts';" })).toMatchObject({
    status: 1,
    stdout: 'Import circle: lib/util/d.ts -> lib/util/e.ts -> lib/util/d.ts\n',
  });
});

test('a correction at the terminal is no session, and its id needs four characters', async () => {
  const box = await sandbox().init();
  const { id } = await box.json(['wrong', 'Use pnpm here']);
  expect((await box.json(['report'])).sessions).toBe(0);
  expect((await box.atlas(['why', id.slice(0, 3)])).stderr).toContain('at least its first 4 characters');
});

test('settings whose lines end in CR alone are read', async () => {
  const box = await sandbox().init();
  box.write('.atlas/config.yaml', '# Ours\rbrief:\r  maxCharacters: many\r');
  expect((await box.atlas(['status'])).stderr).toContain('config.yaml:3: brief.maxCharacters must be');
});

test('where git cannot be run, uninstall takes no file for uncommitted', async () => {
  const box = await sandbox().init();
  box.commit();
  const { stdout } = await box.atlas(['uninstall', '--dry-run'], { env: { PATH: box.folder('../empty') } });
  expect(stdout).toMatch(/keep +\.atlas\/config\.yaml/);
});
