import { describe, expect, test } from 'vitest';
import { failing, tool } from '../support/calls.ts';
import { episodesOf, eventOf } from '../support/observed.ts';

const ROOT = 'D:/shop';
const ran = (command, stdout = '') => tool('PowerShell', { command }, { stdout, stderr: '' });
const failed = (command, output) => failing('PowerShell', { command }, `Exit code 1\n${output}`);
const seen = (step) => eventOf(step, ROOT);

describe('searches', () => {
  test.each([
    [String.raw`Select-String -Path src\*.ts -Pattern '\bcart\b'`, 'Select-String', String.raw`\bcart\b`, ['src/*.ts']],
    [String.raw`SLS -patt:cart, basket -LiteralP 'src\a b.ts' -co 2`, 'Select-String', 'cart|basket', ['src/a b.ts']],
    ['sls "say `"hi`"" `\r\n  a.ts,b.ts', 'Select-String', 'say "hi"', ['a.ts', 'b.ts']],
    ["sls -Pattern @'\nit's | here\n'@ -Path a.ts", 'Select-String', "it's | here", ['a.ts']],
    ["sls 'it''s' a.ts # don't", 'Select-String', "it's", ['a.ts']],
    ['gci src -r -fi *.cs | sls Cart | select -First 5', 'Select-String', 'Cart', ['src']],
    [String.raw`Get-ChildItem src\*.cs | ? Length -gt 0 | Select-String Cart`, 'Select-String', 'Cart', ['src/*.cs']],
    ['Get-Content a.ts | sls cart', 'Select-String', 'cart', ['a.ts']],
    ["dir -Recurse -Include @('*.ts', '*.tsx') -ea SilentlyContinue", 'Get-ChildItem', '*.ts|*.tsx', ['.']],
    [String.raw`ls D:\shop\src\*.cs -Rec`, 'Get-ChildItem', '*.cs', ['src']],
    ["gci -Recurse | Where-Object { $_.Name -like '*cart*' } | % FullName", 'Get-ChildItem', '*cart*', ['.']],
    [
      String.raw`$d = 'D:\shop\web'; Set-Location $d; rg.exe -n cart\.id src\ui`,
      'ripgrep',
      String.raw`cart\.id`,
      ['web/src/ui'],
    ],
    ['& git grep -n cart -- src', 'git grep', 'cart', ['src']],
    [String.raw`findstr /S /I /C:"add item" src\*.cs`, 'findstr', 'add item', ['src/*.cs']],
  ])('%s', (command, channel, query, scope) => {
    const event = seen(ran(command));
    expect(event.searches).toMatchObject([{ channel, query, scope, outcome: 'empty' }]);
    expect([event.effect, event.unread]).toEqual([undefined, undefined]);
  });

  test.each([
    'npm test 2>&1 | Select-String fail',
    'git log | findstr fix',
    'Get-ChildItem src',
    'gci Env: | ? Name -like "*PATH*"',
    'function Find-It { sls x a.ts }',
    "Write-Output 'sls x a.ts'",
    '<# sls x a.ts #> git status',
  ])('%s is none', (command) => expect(seen(ran(command)).searches).toBeUndefined());

  test.each([
    '(sls x a.ts).Count',
    '$hits = sls x a.ts',
    'sls x a.ts | measure',
    'sls x a.ts | Out-Null',
    'gci -r | % { $n++ }',
  ])('what %s found is not known', (command) =>
    expect(seen(ran(command, '0')).searches).toMatchObject([{ outcome: 'unknown' }]),
  );

  test('files are read from matches and from tables, and a string marks off each search', () => {
    const table = String.raw`    Directory: D:\shop\src

Mode                 LastWriteTime         Length Name
----                 -------------         ------ ----
-a----         1/2/2026   9:05 AM            120 Cart.cs`;
    const output = `> src\\a.ts:3:cart\r\n--- 1\r\n--- 2\r\n${table}`;
    const command = "sls cart src\\*.ts; '--- 1'; sls zzz a.ts; Write-Host '--- 2' -Fore Red; gci -r -Filter *.cs";
    expect(seen(ran(command, output)).searches).toMatchObject([
      { outcome: 'hit', files: ['src/a.ts'] },
      { outcome: 'empty' },
      { outcome: 'hit', files: ['src/Cart.cs'] },
    ]);
  });

  test('repeated misses are a pain, as in Bash', () => {
    const misses = ['CartStore', 'cart_store', 'cartstore'].map((term) => ran(`gci src -r | sls ${term}`));
    expect(episodesOf(misses).length).toBeGreaterThan(0);
  });
});

test.each([
  String.raw`Get-Content: Cannot find path 'D:\shop\src\cart.ts' because it does not exist.`,
  "cat : Cannot find path 'D:\\shop\\src\\cart.ts' because it \r\ndoes not exist.\r\nAt line:1 char:1\r\n+ cat .\\src\\cart.ts\r\n+ ~~~\r\n",
  "Get-Content: \nLine |\n   2 |  cat x\n     |  ~~~~~\n     | Cannot find path 'D:\\shop\\src\\cart.ts' because it\n     | does not exist.",
])('a missing file is a dead path: %s', (output) => {
  expect(seen(failed(String.raw`cat .\src\cart.ts`, output)).deadPath).toMatchObject({ path: 'src/cart.ts' });
});

test('an error is not taken for a match', () => {
  const event = seen(failed("sls '(' a.ts", 'Select-String: The string ( is not a valid regular expression'));
  expect(event.searches).toMatchObject([{ outcome: 'error' }]);
});

test('reads and edits are told apart', () => {
  expect(seen(ran(String.raw`gc -TotalCount 5 src\a.ts`, 'x'))).toMatchObject({ opened: ['src/a.ts'] });
  for (const command of [
    "(Get-Content a.ts) -replace 'a', 'b' | Set-Content a.ts",
    "foreach ($f in 'a', 'b') { Add-Content $f 'x' }",
    "[IO.File]::WriteAllText('a.ts', 'x')",
    "'x' > a.ts",
  ])
    expect(seen(ran(command)), command).toMatchObject({ effect: 'edit', changesCode: true });
  expect(seen(ran(String.raw`npm test | Out-File "$env:TEMP\log.txt"`)).changesCode).toBeUndefined();
});

test("a project's copy of our command is known by its name", () => {
  const event = seen(ran("node 'D:/shop/.claude/spiral-atlas/dist/atlas.cjs' map show Auth", '## Auth [STALE]'));
  expect(event).toMatchObject({ ran: ['spiral-atlas map show Auth'], staleSections: ['Auth'] });
});

test('values and written text are not stored', () => {
  const command =
    "$env:DB = 'plum1'; $x = 'plum2'; Set-Content a.txt 'plum3'; git commit -m @'\nplum4\n'@; npm run nope";
  const event = seen(failed(command, 'npm error Missing script: "nope"'));
  expect(event.summary).toContain('npm run nope');
  expect(JSON.stringify(event)).not.toContain('plum');
});

test.each(['(', '"$(', '{', "'", '@"\n', 'a|', ' ', ',', '$a=', '$a=if ', '>', '<#', '`', '& ', '\n'])(
  'endless %j ends',
  (piece) => {
    expect(seen(ran(`a ${piece.repeat(50_000)}`)).type).toBe('call');
    expect(seen(ran(piece.repeat(50_000))).type).toBe('call');
  },
);
