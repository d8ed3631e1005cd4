import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { styled } from '../../lib/cli/terminal.ts';
import { COMMANDS, commandLinesIn, helpOf, mistakeIn } from '../support/command-tree.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { PACKAGE } from '../support/sandbox.ts';

/** These act, and say so in a line or two. Any other command reports, and so needs --json. */
const ONLY_ACT = `init, demo, dismiss, lessons adopt, lessons retire, map add, map refresh, skills record, skills note,
  evolve draft, sources allow, sources revoke, nightly, approve, pause, resume, purge, uninstall`.split(/,\s+/);

test.each(COMMANDS.map((entry) => [entry.name, entry]))('%s has the common feel', async (name, { command, path }) => {
  const help = helpOf(command);
  expect(help).toMatch(/\nExit codes: 0 /);
  const examples = commandLinesIn(/\nExamples?:\n([\s\S]*?)\n\n/.exec(help)?.[1] ?? '');
  expect(examples, `Give ${name} an example.`).not.toEqual([]);
  expect(examples.map(mistakeIn).filter(Boolean)).toEqual([]);
  expect(command.options.filter(({ hidden, description }) => !hidden && !description).map(({ long }) => long)).toEqual(
    [],
  );
  if (command.commands.length > 0) return;
  const hasJson = command.options.some(({ long }) => long === '--json');
  expect(hasJson || ONLY_ACT.includes(path.join(' ')), `Give ${name} --json, or list it in ONLY_ACT.`).toBe(true);

  // As a new user would first try it: before init, with no terminal, and on a name that means nothing.
  const guesses = command.registeredArguments.filter(({ required }) => required).map(() => 'nonesuch');
  const { status, stdout, stderr } = await sandbox().atlas([...path, ...guesses, ...(hasJson ? ['--json'] : [])]);
  expect([0, 1, 2]).toContain(status);
  expect(stdout + stderr).not.toMatch(/\n +at .+:\d+|\[y\/n\]/i);
  expect(stdout + stderr).not.toContain('\x1b');
  if (status === 2 && stderr)
    expect(stderr, 'A refusal names the next step.').toMatch(/`(?:spiral-)?atlas |--[a-z]+|\. [A-Z]/);
  else if (hasJson) expect(JSON.parse(stdout)).toBeTypeOf('object');
});

test('help opens with the first steps, and puts every command in a group', async () => {
  const { stdout } = await sandbox().atlas(['--help']);
  expect(stdout.split('\n').slice(0, 8).join('\n')).toMatch(/1\. atlas scan.*\n +2\. atlas fix.*\n +3\. atlas init/);
  expect(stdout).not.toContain('Commands:');
});

test('colour needs a terminal, yields to NO_COLOR, and has one source', () => {
  const { isTTY } = process.stdout;
  onTestFinished(() => {
    process.stdout.isTTY = isTTY;
    vi.unstubAllEnvs();
  });
  vi.stubEnv('FORCE_COLOR', '1');
  const isColoured = (terminal, noColour) => {
    process.stdout.isTTY = terminal;
    vi.stubEnv('NO_COLOR', noColour);
    return styled('red', 'x') !== 'x';
  };
  expect([isColoured(true, undefined), isColoured(true, '1'), isColoured(false, undefined)]).toEqual([
    true,
    false,
    false,
  ]);
  const sources = readdirSync(join(PACKAGE, 'lib'), { recursive: true }).filter(
    (file) => file.endsWith('.ts') && /styleText|node:readline/.test(readFileSync(join(PACKAGE, 'lib', file), 'utf8')),
  );
  expect(sources).toEqual([join('cli', 'terminal.ts')]);
});

test.each([
  ['detect:\n  windwo: 4', ':2: unknown setting "detect.windwo". Did you mean "detect.window"?'],
  ['\n\ntikets: {}', ':3: unknown setting "tikets". Did you mean "tickets"?'],
  ['detect.window: 4', 'Write "detect:" and indent "window:" below it.'],
  ['zebra: 4', '"zebra". Known here: version'],
  ['forge:\n  remote: a b', ':2: forge.remote must be a valid name.'],
])('the settings %j are explained', async (text, advice) => {
  const box = sandbox({ '.atlas/config.yaml': text });
  expect(await box.atlas(['status'])).toMatchObject({ status: 2, stderr: expect.stringContaining(advice) });
});

test('a mistyped subcommand is named, and status leads with one next step', async () => {
  const box = sandbox();
  expect(await box.atlas(['skills', 'lsit'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`unknown command 'lsit'. Did you mean "list"?`),
  });
  expect((await box.atlas(['skills', '--json'])).status).toBe(0);
  expect((await box.atlas(['status'])).stdout).toMatch(/^Next: Run `atlas init`.*\n\n/);
});

test('doctor warns of a listing over budget, and of a skill that one agent sees twice', async () => {
  const box = await sandbox().init();
  const warnings = async () =>
    (await box.json(['doctor'])).checks.filter(({ name }) => name === 'skills').map(({ detail }) => detail);
  const add = (folder, name, description = 'Tidies notes.') =>
    box.write(`${folder}/${name}/SKILL.md`, `---\nname: ${name}\ndescription: ${description}\n---\nDo it.\n`);
  await box.atlas(['skills', 'sync']);
  for (const folder of ['.claude/skills', '.agents/skills']) add(folder, 'notes');
  expect(await warnings()).toEqual([]);

  box.write('.github/copilot-instructions.md', 'Be brief.');
  add('../home/.claude/skills', 'notes');
  for (let at = 0; at < 8; at++) add('.claude/skills', `long-${at}`, 'word '.repeat(200));
  expect(await warnings()).toEqual([
    expect.stringContaining('may drop descriptions past 8,000'),
    expect.stringMatching(/^Claude Code sees 1 skill more than once \(notes\), in \.claude\/skills and .*home/),
    expect.stringMatching(/^Copilot sees .*notes.*\.agents\/skills/),
  ]);
});
