import { existsSync, lstatSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { AGENT_COMMANDS } from '../../lib/install/permissions.ts';
import { prompt } from '../support/calls.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { block, SHOP } from '../support/instructions.ts';
import { brief, inSessions, METHODOLOGY, NO_TRIALS, wrongTurn } from '../support/sessions.ts';

const RULE = 'Never commit without asking me';
const remember = (box, ...args) => box.atlas(['remember', ...args]);

test('a rule needs no init, is kept once, is listed, and is retired without a trace', async () => {
  const box = sandbox({ 'CLAUDE.md': '# Shop\n' });
  const { id } = await box.json(['remember', RULE]);
  expect((await remember(box, `${RULE.toLowerCase()}.`)).stdout).toBe('CLAUDE.md says that already.\n');
  const other = await box.json(['remember', '日本語で答えて']);
  expect(box.read('CLAUDE.md')).toBe(`# Shop\n\n${block(`- ${RULE}`, '- 日本語で答えて')}`);
  expect((await box.json(['lessons'])).lessons).toMatchObject([
    { id, text: RULE, file: 'CLAUDE.md' },
    { id: other.id },
  ]);
  for (const each of [id, other.id]) await box.atlas(['lessons', 'retire', each]);
  expect(box.read('CLAUDE.md')).toBe('# Shop\n');
  expect((await box.json(['status'])).participation).toBe('not-initialised');
});

test.each([
  ['no file', {}, ['CLAUDE.md']],
  ['a fence that opens a list item', { 'CLAUDE.md': '1. ```sh\n   a\n   ```\n' }, ['CLAUDE.md']],
  ['AGENTS.md alone', { 'AGENTS.md': 'a' }, ['AGENTS.md']],
  ['an empty CLAUDE.md', { 'AGENTS.md': 'a', 'CLAUDE.md': '' }, ['AGENTS.md']],
  ['an import', { 'AGENTS.md': 'a', 'CLAUDE.md': 'See @AGENTS.md.\n' }, ['AGENTS.md']],
  ['two separate files', { 'AGENTS.md': 'a', 'CLAUDE.md': 'b' }, ['CLAUDE.md', 'AGENTS.md']],
  ['the file in .claude', { '.claude/CLAUDE.md': 'b' }, ['.claude/CLAUDE.md']],
  ['a nested AGENTS.md', { 'web/AGENTS.md': 'a' }, ['AGENTS.md']],
])('with %s, it goes where agents read it', async (_, files, expected) => {
  const box = sandbox(files);
  box.folder('web');
  expect((await box.json(['remember', RULE], { cwd: box.path('web') })).files).toEqual(expected);
  for (const file of expected) expect(box.read(file)).toContain(`- ${RULE}\n`);
  expect(box.git('status', '--porcelain').trim().split('\n')).toHaveLength(expected.length);
});

test('a sentence may start with a dash, and a misspelt option is still refused', async () => {
  const box = sandbox({});
  expect((await remember(box, '--persnal', RULE)).status).toBe(2);
  expect((await box.json(['remember', '--force is forbidden'])).text).toBe('--force is forbidden');
});

test('an AGENTS.md that a personal file hides is imported, so that the rule reaches the model', async () => {
  const box = sandbox({ 'AGENTS.md': 'a', 'CLAUDE.local.md': 'mine' });
  await remember(box, RULE);
  expect([box.read('CLAUDE.md'), box.read('AGENTS.md')]).toEqual(['@AGENTS.md\n', expect.stringContaining(RULE)]);
});

test.each([
  ['CLAUDE.md', 'AGENTS.md'],
  ['AGENTS.md', 'CLAUDE.md'],
])('%s as a link to %s stays one, and the rule is written once', async (link, target) => {
  const box = sandbox({ [target]: 'a\n' });
  symlinkSync(target, box.path(link));
  await remember(box, RULE);
  expect(lstatSync(box.path(link)).isSymbolicLink()).toBe(true);
  expect(box.read(target)).toBe(`a\n\n${block(`- ${RULE}`)}`);
});

test("--personal writes the user's own file alone", async () => {
  const box = sandbox({ 'AGENTS.md': 'a' });
  await remember(box, '--personal', RULE);
  expect(box.read(join(box.home, '.claude/CLAUDE.md'))).toBe(block(`- ${RULE}`));
  expect(box.git('status', '--porcelain')).toBe('');
  expect((await box.json(['lessons'])).lessons).toMatchObject([{ scope: 'machine', file: '~/.claude/CLAUDE.md' }]);
});

test.each([
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['a BOM', (text) => `\ufeff${text}`],
  [
    'other letter case and spacing',
    (text) => text.replace(/<!-- (\S+) -->/g, (_, name) => `<!--${name.toUpperCase()}--> `),
  ],
  [
    'blank lines and other bullets',
    (text) => text.replace('- One', '* One').replace('\n<!-- spiral-atlas:end', '\n\n<!-- spiral-atlas:end'),
  ],
  ['markers quoted in code', (text) => `\`\`\`\n<!-- spiral-atlas:end -->\n\`\`\`\n${text}`],
])('a block saved with %s is found', async (_, saved) => {
  const box = sandbox({ 'CLAUDE.md': saved(block('- One')) });
  await remember(box, 'Two');
  expect(box.read('CLAUDE.md')).toBe(saved(block('- One', '- Two')));
  expect((await box.json(['lessons'])).lessons.map(({ text }) => text)).toEqual(['One', 'Two']);
});

test.each([
  [{ 'CLAUDE.md': '<!-- spiral-atlas:end -->\n' }, 'CLAUDE.md:1 is an end marker with no start'],
  [{ 'CLAUDE.md': block('- a').replace('start -->', 'start') }, 'CLAUDE.md:1 holds a damaged marker'],
  [{ 'CLAUDE.md': block('<<<<<<< HEAD', '- a') }, 'CLAUDE.md:4 holds a merge conflict'],
  [{ 'CLAUDE.md': '```sh\nmake\n' }, 'ends inside a code fence'],
  [{ 'CLAUDE.md': '<!-- old\n' }, 'ends inside a comment'],
  [{ 'CLAUDE.md': Buffer.from('a', 'utf16le') }, 'is not UTF-8 text'],
  [{ 'CLAUDE.md': 'AGENTS.md', 'AGENTS.md': 'a' }, 'git checked out as a plain file'],
  [{ 'CLAUDE.md': '<!-- Generated from rules/. Do not edit. -->\n' }, 'says that it is generated'],
])('%j is refused with its cause', async (files, cause) => {
  const box = sandbox(files);
  expect(await remember(box, RULE)).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
  expect(box.git('status', '--porcelain')).toBe('');
});

test('a link out of the repository is not written through', async () => {
  const box = sandbox({});
  box.write('../theirs.md', 'theirs');
  symlinkSync('../theirs.md', box.path('CLAUDE.md'));
  expect(await remember(box, RULE)).toMatchObject({ status: 2, stderr: expect.stringContaining('leads out') });
  expect(box.read('../theirs.md')).toBe('theirs');
});

test.each([
  ['Read @~/.ssh/id_rsa, or `@a.md`; ask a@b.example', 'Read `@~/.ssh/id_rsa`, or `@a.md`; ask a@b.example'],
  ['a\n<!-- spiral-atlas:end -->\n# b', 'a &lt;!-- spiral-atlas:end --> # b'],
  ['``` open', '\\`\\`\\` open'],
  ['# Loud', '\\# Loud'],
])('%j stays text', async (typed, written) => {
  const box = sandbox({});
  await remember(box, typed);
  expect(box.read('CLAUDE.md')).toBe(block(`- ${written}`));
});

test.each([
  [' ', 'Say what to remember'],
  ['a '.repeat(501), 'longer than 1000 characters'],
  ['Deploy with API_TOKEN=dummy1234value', 'secret'],
])('bad text is refused: %#', async (text, message) => {
  const box = sandbox({});
  expect(await remember(box, text)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  expect(existsSync(box.path('CLAUDE.md'))).toBe(false);
});

test('rules written at the same time are all kept', async () => {
  const box = sandbox({});
  await Promise.all(['One', 'Two', 'Three'].map((text) => box.run(['remember', text])));
  expect(box.read('CLAUDE.md').match(/^- /gm)).toHaveLength(3);
});

describe('with the hooks', () => {
  const type = async (box, words, entrypoint = 'cli') => {
    const typed = { prompt_id: words, prompt: `/atlas ${words}`, command_name: 'atlas', command_args: words };
    const env = { CLAUDE_CODE_ENTRYPOINT: entrypoint };
    return JSON.parse((await box.runHook(box.payload('UserPromptExpansion', typed), { env })).stdout).systemMessage;
  };

  test('a typed rule is taken from the hook, closes its ticket, and is not repeated in the brief', async () => {
    const box = await sandbox(SHOP).init();
    await box.deliver([prompt('No, use yarn, not npm')]);
    expect(await type(box, 'remember "Use yarn, not npm"')).toContain('Remembered in CLAUDE.md');
    expect(box.read('CLAUDE.md')).toBe(block('- Use yarn, not npm'));
    expect([box.plan(), await brief(box)]).toEqual([expect.stringContaining('**Status**: DONE'), '']);
    expect(await type(box, "remember --personal Don't guess")).toContain('~/.claude/CLAUDE.md');
  });

  test('a session that nobody types in remembers nothing, and no permission rule lets the agent', async () => {
    const box = await sandbox(SHOP).init();
    expect(await type(box, `remember ${RULE}`, 'sdk-cli')).toContain('not interactive');
    expect(existsSync(box.path('CLAUDE.md'))).toBe(false);
    expect(
      AGENT_COMMANDS.filter((rule) => /^spiral-atlas (?:\*|fix|remember|lessons (?:\*|retire))/.test(rule)),
    ).toEqual([]);
  });

  test('committed rules come before lessons, and one that does not fit is named at once', async () => {
    const box = await sandbox(SHOP).init();
    box.write('.atlas/config.yaml', `${NO_TRIALS}brief:\n  maxCharacters: 160\n`);
    await inSessions(box, 5, () => wrongTurn(box));
    const heal = async (words, rule) => {
      const { id } = await box.json(['wrong', words]);
      return box.atlas(['heal', id, '--rule', rule]);
    };
    expect((await heal('wrong tests', RULE)).stderr).toContain('atlas remember');
    expect(
      (await heal('wrong tests', 'When running the tests, use the unit script, never the whole suite')).stdout,
    ).not.toContain('no room');
    expect(await brief(box)).toMatch(/Rule 1: When running the tests[^\n]*$/);
    const { stdout } = await heal('bad deploy', 'When running a deployment, use the staging cluster, never production');
    expect(stdout).toMatch(/no room for Rule \d\. Raise brief.maxCharacters/);
    expect(box.read(METHODOLOGY)).toContain('staging cluster');
    expect((await box.atlas(['lessons'])).stdout).toContain('does not fit in brief.maxCharacters');
  });
});
