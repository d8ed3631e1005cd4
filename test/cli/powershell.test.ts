import { symlinkSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { recoveryOptionsFor } from '../../lib/remedies/outages/recovery-options.ts';
import { bash, bashFails, tool, writeTranscript } from '../support/calls.ts';
import { sandbox } from '../support/in-sandbox.ts';

const LOCAL = '.claude/settings.local.json';
const TEXT = 'Café — login.\r\nSecond line.\r\n';
const add = (box, ...flags) => box.atlas(['map', 'add', 'Auth', '--sources', 'src/', ...flags]);

test('text comes from a flag, or from a file in any way that PowerShell saves Unicode', async () => {
  const box = await sandbox().init();
  expect((await add(box, '--text', TEXT)).status).toBe(0);
  const map = box.read('.atlas/ARCHITECTURE_MAP.md');
  expect(map).toContain('Café — login.\nSecond line.\n');
  const utf16 = () => Buffer.from(`\ufeff${TEXT}`, 'utf16le');
  for (const bytes of [TEXT, `\ufeff${TEXT}`, utf16(), utf16().swap16()]) {
    box.write('notes.md', bytes);
    await box.atlas(['map', 'refresh', 'Auth', '--text', 'Other.']);
    expect((await box.atlas(['map', 'refresh', 'Auth', '--text-file', 'notes.md'])).status).toBe(0);
    expect(box.read('.atlas/ARCHITECTURE_MAP.md')).toBe(map);
  }
});

test('a file that is not the checkout’s own text is refused, with the cause', async () => {
  const box = await sandbox({ 'src/a.ts': '', '.gitignore': '.env\n', '.env': 'private', 'empty.md': '\r\n' }).init();
  box.write('../outside.md', 'private');
  box.write('ansi.md', Buffer.from('Café', 'latin1'));
  symlinkSync(box.path('../outside.md'), box.path('link.md'));
  const causes = {
    '../outside.md': 'outside the checkout',
    'link.md': 'outside the checkout',
    '.git/config': 'outside the checkout',
    '.env': 'Git ignores',
    'ansi.md': '-Encoding utf8',
    'empty.md': 'is empty',
    src: 'There is no file',
  };
  for (const [path, cause] of Object.entries(causes))
    expect(await add(box, '--text-file', path)).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
  expect(box.read('.atlas/ARCHITECTURE_MAP.md')).not.toContain('## Auth');
});

test('a run config comes from a flag', async () => {
  const box = await sandbox().init();
  const { stdout } = await box.atlas(['loop', 'start', 'fix', '--text', 'goal: Tests pass\ncheck: npm test']);
  expect(stdout).toContain('Tests pass');
});

test('init adds the PowerShell rules to an older install, and uninstall removes only ours', async () => {
  const box = await sandbox().init('--settings');
  const allowed = () => JSON.parse(box.read(LOCAL)).permissions.allow;
  const rules = allowed();
  expect(rules).toContain('PowerShell(spiral-atlas heal *)');
  expect(rules).toContain(`PowerShell(node '${box.root}/.claude/spiral-atlas/dist/atlas.cjs' heal *)`);
  const older = ['PowerShell(npm test)', ...rules.filter((rule) => rule.startsWith('Bash'))];
  box.write(LOCAL, JSON.stringify({ permissions: { allow: older } }));
  await box.init('--settings');
  expect(allowed()).toEqual(['PowerShell(npm test)', ...rules]);
  await box.atlas(['uninstall', '--yes']);
  expect(allowed()).toEqual(['PowerShell(npm test)']);
});

test('doctor and scan count the calls that they could not read', async () => {
  const box = await sandbox().init();
  const steps = [
    tool('Nushell', { command: 'ls' }, {}),
    tool('Nushell', { command: 'open a.ts' }, {}),
    tool('PowerShell', { command: 'git status' }, { output: 'new shape' }),
    bash('if then fi ('),
    bashFails("echo 'unclosed", 'unexpected EOF', 2),
    tool('mcp__editor__edit', { command: 'view' }, []),
    bash('ls'),
  ];
  await box.deliver(steps);
  const { checks } = await box.json(['doctor']);
  expect(checks.find(({ name }) => name === 'calls')).toMatchObject({
    result: 'warn',
    detail: expect.stringMatching(/^4 calls could not be read.*2 of `Nushell`/),
  });
  writeTranscript(box.transcriptPath('past'), steps, { session: 'past', cwd: box.root });
  expect((await box.json(['scan'])).unreadCalls).toEqual([
    { tool: 'Nushell', reason: 'tool', count: 2 },
    { tool: 'PowerShell', reason: 'result', count: 1 },
    { tool: 'Bash', reason: 'command', count: 1 },
  ]);
  expect((await box.atlas(['scan'])).stdout).toContain('4 calls could not be read');
});

test.each([
  ['1', 'in the shell,'],
  ['0', 'in Bash,'],
])('with the PowerShell tool set to %s, outage advice says "%s"', (choice, words) => {
  vi.stubEnv('CLAUDE_CODE_USE_POWERSHELL_TOOL', choice);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(recoveryOptionsFor('ripgrep')[0].steps).toContain(words);
});
