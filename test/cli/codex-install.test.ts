import { existsSync, rmSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { codexSession, exec } from '../support/codex.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { misled, wrongScript } from '../support/instructions.ts';
import { needsPosix } from '../support/needs-posix.ts';

const RULE = 'Never commit without asking me';
const hooksFile = (box) => `${box.home}/.codex/hooks.json`;
const group = (command) => ({ hooks: [{ type: 'command', command }] });
const saved = (value) => `${JSON.stringify(value, null, '\t')}\n`.replaceAll('\n', '\r\n');

test('init --codex previews, keeps the user’s hooks and format, sets no trust, and uninstall restores the file', async () => {
  needsPosix('shell script to start the hooks');
  const box = sandbox();
  const own = saved({ hooks: { PostToolUse: [group('lint')], Stop: [group('say done')] } });
  box.write(hooksFile(box), own);
  const before = box.snapshot();
  expect((await box.atlas(['init', '--codex', '--dry-run'])).stdout).toContain('update  ~/.codex/hooks.json');
  expect(box.snapshot()).toEqual(before);

  expect((await box.atlas(['init', '--codex', '--yes'])).stdout).toContain('type /hooks');
  const text = box.read(hooksFile(box));
  expect(text).toBe(saved(JSON.parse(text)));
  // The user's trust is a hash of this hook, so a release that changes it switches the hooks off.
  const command = `'${box.home}/.atlas/hooks/spiral-atlas/bin/hook' --host=codex`;
  expect(JSON.parse(text).hooks.PostToolUse).toEqual([
    group('lint'),
    { hooks: [{ type: 'command', command, timeout: 10 }] },
  ]);
  expect(existsSync(`${box.home}/.codex/config.toml`)).toBe(false);
  expect((await box.atlas(['init', '--codex', '--yes'])).stdout).toMatch(/Already set up.*6 are untrusted/s);

  await box.atlas(['uninstall', '--yes']);
  expect(box.read(hooksFile(box))).toBe(own);
  expect(existsSync(`${box.home}/.atlas/hooks`)).toBe(false);
});

test('a plain init repairs the code and moves no hook, and uninstall leaves later hooks in their places', async () => {
  const box = await sandbox().init('--codex');
  const settings = JSON.parse(box.read(hooksFile(box)));
  settings.hooks.PostToolUse.push(group('lint'));
  box.write(hooksFile(box), saved(settings));
  const bundle = `${box.home}/.atlas/hooks/spiral-atlas/dist/hook-main.cjs`;
  rmSync(bundle);
  await box.init();
  expect(existsSync(bundle)).toBe(true);
  expect(box.read(hooksFile(box))).toBe(saved(settings));
  await box.atlas(['uninstall', '--yes']);
  expect(JSON.parse(box.read(hooksFile(box)))).toEqual({ hooks: { PostToolUse: [{ hooks: [] }, group('lint')] } });
});

test.each([
  ['{ "hooks": ', 'hooks.json:1 is not valid JSON'],
  ['{ "hooks": { "SessionEnd": 1 } }', '"hooks.SessionEnd" must be an array'],
])('a hooks file of %s stops init --codex, and nothing else', async (text, message) => {
  const box = sandbox();
  box.write(hooksFile(box), text);
  const before = box.snapshot();
  expect(await box.atlas(['init', '--codex', '--yes'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
  expect(box.snapshot()).toEqual(before);
  await box.init();
  expect((await box.atlas(['uninstall', '--yes'])).status).toBe(0);
  expect(box.read(hooksFile(box))).toBe(text);
});

test('a clone’s link is not followed, even where Codex’s folder is the project’s', async () => {
  const box = sandbox();
  symlinkSync(box.folder(`${box.base}/outside`), box.path('.codex'));
  box.commit();
  const { stderr } = await box.atlas(['init', '--codex', '--yes'], { env: { CODEX_HOME: box.path('.codex') } });
  expect(stderr).toContain('is a link that git tracks');
  expect(box.snapshot(`${box.base}/outside`)).toEqual({});
});

test.each([
  ['[features]\nhooks = false', 'switched off in Codex'],
  ['[hooks.state."FILE:session_end:0:0"]\ntrusted_hash = "sha256:0"', '5 are untrusted and 1 is modified'],
  ['\ufeff[hooks.state."FILE:session_start:1:0"]\r\nenabled = false', '1 is disabled'],
  ['[hooks', 'config.toml:1 is not valid TOML'],
])('with %j in Codex’s settings, init says what is in the way', async (config, message) => {
  const box = sandbox();
  box.write(`${box.home}/.codex/config.toml`, config.replace('FILE', hooksFile(box)));
  expect((await box.atlas(['init', '--codex', '--yes'])).stdout).toContain(message);
});

test.each([
  [{}, ['AGENTS.md']],
  [{ 'AGENTS.md': '# A\n' }, ['AGENTS.md']],
  [{ 'CLAUDE.md': '# C\n' }, ['CLAUDE.md', 'AGENTS.md']],
  [{ 'CLAUDE.md': '# C\n@AGENTS.md\n', 'AGENTS.md': '# A\n' }, ['AGENTS.md']],
  [{ 'CLAUDE.local.md': '# Mine\n' }, ['CLAUDE.md', 'AGENTS.md']],
  [{ 'AGENTS.md': '# A\n', 'AGENTS.override.md': '' }, ['AGENTS.md', 'AGENTS.override.md']],
  [{ 'CLAUDE.md': '# C\n', '.codex/config.toml': 'project_doc_fallback_filenames = ["CLAUDE.md"]' }, ['CLAUDE.md']],
])('in a Codex project with %j, a rule goes to %j', async (files, written) => {
  const box = sandbox({ '.codex/config.toml': '', ...files });
  expect((await box.json(['remember', RULE])).files).toEqual(written);
  expect((await box.json(['remember', RULE])).applied).toBe(false);
});

test('a rule reaches Codex only once the project has a Codex session, and is retired from every file', async () => {
  const box = await sandbox({ 'CLAUDE.md': '# C\n' }).init();
  codexSession(box, [exec('ls')], { cwd: '/another/project' });
  expect((await box.json(['remember', RULE])).files).toEqual(['CLAUDE.md']);
  codexSession(box, [exec('ls')]);
  expect((await box.json(['remember', RULE])).files).toEqual(['AGENTS.md']);
  const { id, files } = await box.json(['remember', '--personal', 'Answer in German']);
  expect(files).toEqual(['~/.claude/CLAUDE.md', '~/.codex/AGENTS.md']);
  await box.atlas(['lessons', 'retire', id]);
  expect(box.read(`${box.home}/.codex/AGENTS.md`)).toBe('');
  box.write(`${box.home}/.codex/AGENTS.override.md`, '# Mine\n');
  expect((await box.json(['remember', '--personal', 'Be brief'])).files).toContain('~/.codex/AGENTS.override.md');
});

test('our command knows that a Codex agent runs it', async () => {
  const box = await sandbox().init();
  const { stderr } = await box.atlas(['status', '--all-projects'], { env: { CODEX_THREAD_ID: 'thread' } });
  expect(stderr).toContain("other projects' evidence");
});

const wrongScriptInCodex = () => [
  exec('npm run test:unit', 1, 'npm error Missing script: "test:unit"'),
  exec('npm run unit'),
];

test('where the cause is in a file that Codex does not read, Codex is given the lesson, and undo takes both back', async () => {
  const files = { 'CLAUDE.md': 'Run `npm run test:unit` first.\n' };
  const box = misled(files, wrongScript, 1);
  codexSession(box, wrongScriptInCodex());
  await box.atlas(['fix', '--yes']);
  expect(box.read('CLAUDE.md')).toContain('`npm run unit`');
  expect(box.read('AGENTS.md')).toContain('use `unit`');
  await box.atlas(['fix', '--undo']);
  expect([box.read('CLAUDE.md'), existsSync(box.path('AGENTS.md'))]).toEqual([files['CLAUDE.md'], false]);
});

test('a lesson that was written before the project used Codex reaches it once it strikes there', async () => {
  const box = misled({ 'CLAUDE.md': '# Shop\n' }, wrongScript);
  await box.atlas(['fix', '--yes']);
  const written = box.read('CLAUDE.md');
  codexSession(box, wrongScriptInCodex(), { day: 9000 });
  await box.atlas(['fix', '--yes']);
  expect(box.read('AGENTS.md')).toContain('use `unit`');
  expect(box.read('CLAUDE.md')).toBe(written);
  expect((await box.json(['fix'])).fixes).toEqual([]);
});
