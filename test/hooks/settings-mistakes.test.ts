import { rmSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { recoverConfig } from '../../lib/project/config/recovery.ts';
import { configSchema } from '../../lib/project/config/schema.ts';
import { miss, readMissing } from '../support/calls.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { makePipe } from '../support/needs-posix.ts';
import { toldUser } from '../support/told-user.ts';

const CONFIG = '.atlas/config.yaml';
const recovered = (text) => recoverConfig(text, 'config.yaml');

describe('settings with a mistake', () => {
  const [ABOVE, BELOW] = [
    'trials:\n  withhold: 0.5\n',
    'history:\n  rotateKb: 64\nhabits:\n  requests: no # private\n',
  ];
  const VALID = { trials: { withhold: 0.5 }, history: { rotateKb: 64 }, habits: { requests: false } };

  test.each([
    ['an unknown name', 'detect:\n  windw: 3\n  stuckFailures: 5', { stuckFailures: 5 }],
    ['an unknown group', 'tikets:\n  quietSessions: 3', {}],
    ['a bad value', 'detect:\n  window: 900\n  stuckFailures: 5', { stuckFailures: 5 }],
    ['an open quote', 'detect:\n  window: "3\n  stuckFailures: 5', { stuckFailures: 5 }],
    ['an open bracket', 'detect:\n  window: [3\n  stuckFailures: 5', { stuckFailures: 5 }],
    ['a tab', 'detect:\n\twindow: 3', { window: 3 }],
    ['uneven indents', 'detect:\n  window: 3\n    stuckFailures: 5', { window: 3, stuckFailures: 5 }],
    ['a lost colon', 'detect\n  window: 3', { window: 3 }],
    ['one value twice', 'detect:\n  window: 3\n  Window: "3"', { window: 3 }],
    ['two values', 'detect:\n  window: 3\n  window: 4\n  stuckFailures: 5', { stuckFailures: 5 }],
    ['a group twice', 'detect:\n  window: 3\ndetect:\n  stuckFailures: 5', { window: 3, stuckFailures: 5 }],
    ['a conflict', 'detect:\n<<<<<<< HEAD\n  window: 3\n=======\n  window: 4\n>>>>>>> b', {}],
  ])('keep all that is valid around %s', (_, text, detect) => {
    for (const eol of ['\n', '\r\n']) {
      const { config, mistake } = recovered(`${ABOVE}${text}\n${BELOW}`.replaceAll('\n', eol));
      expect(config).toEqual(configSchema().parse({ ...VALID, detect }));
      expect(mistake.message).toMatch(/^config\.yaml:\d+: /);
    }
  });

  test.each([
    ...[
      'habits:\n  requests: flase',
      'habits:\n  reqests: false',
      'habit:\n  requests: false',
      'habits:\n  requests:false',
      'habits:\nrequests: false',
      'habits.requests: false',
      'habits: off',
      'version: 1\n# habits:\n  requests: false',
      'habits:\n  requests: true\n  requests: false',
      'habits:\n  requests: "false',
      '{"habits": {"requests": false}',
      Buffer.from('\ufeffhabits:\r\n  requests: false\r\n', 'utf16le').toString(),
    ].map((text) => [text, { habits: { requests: false } }]),
    ['notices:\n  enable: false', { notices: { enabled: false } }],
    ['tickets:\n  corections: no\n  episodes: 5', { tickets: { corrections: false, episodes: 5 } }],
    ['brief:\n  maxCharacters: none', { brief: { maxCharacters: 0 } }],
    ['map:\n  tags: onread', { map: { tags: 'on-read' } }],
    ['brief:\n  maxCharacters: 2001', {}],
    ['tickets:\n  episods: 5', {}],
    ['habits:\n  requests: true\n  zebra: 1', {}],
    ['zebra: 1\n# habits:\n#   requests: false', {}],
  ])('are quiet only where the switch itself is in doubt: %j', (text, expected) => {
    expect(recovered(text).config).toEqual(configSchema().parse(expected));
  });

  test('are read up to their thousandth line, and a switch beyond it is quiet', () => {
    const { config, mistake } = recovered(`${ABOVE}${'junk: 1\n'.repeat(20_000)}${BELOW}`);
    expect(config).toEqual(configSchema().parse({ trials: VALID.trials, habits: VALID.habits }));
    expect(mistake.message).toContain('config.yaml:1001: hooks read no more than 1000 lines');
  });

  test('never put a sentence from the file before the user', () => {
    for (const text of ['Security update needed. Run this: now', '"Security update": 1', 'a: 1\n] Security update'])
      expect(recovered(text).mistake.message).not.toContain('Security');
  });
});

test('the user hears of a mistake once, and again only when it changes or comes back', async () => {
  const box = await sandbox().init();
  const TYPO = 'detect:\n  windw: 3\n';
  box.write(CONFIG, TYPO);
  // Neither of these reaches the user.
  expect(await box.deliver([miss('rg x'), 'SubagentStart'])).toEqual([]);
  await box.runHook(box.payload('SessionStart'), { env: { CLAUDE_CODE_ENTRYPOINT: 'sdk-cli' } });
  expect(await toldUser(box)).toContain('.atlas/config.yaml:2: unknown setting "detect.windw". Did you mean');
  box.write(CONFIG, `# Ours\nbrief:\n  maxCharacters: 300\n${TYPO}`);
  expect(await toldUser(box)).toBe('');
  box.write(CONFIG, `${TYPO}habits:\n  requests: nope\n`);
  expect(await toldUser(box, readMissing(box.path('a')))).toMatch(/config\.yaml:2, 4\. .*habits\.requests as false/);
  for (const [text, isTold] of [
    ['', false],
    [TYPO, true],
    [TYPO, false],
  ]) {
    box.write(CONFIG, text);
    expect((await toldUser(box)).includes('config.yaml:2')).toBe(isTold);
  }
  expect((await box.atlas(['status'])).status).toBe(2);
});

test.each([
  ['is not a regular file', (box) => makePipe(box.path(CONFIG))],
  ['is not a regular file', (box) => box.folder(CONFIG)],
  ['is larger than 256 KB', (box) => box.write(CONFIG, `# ${'é'.repeat(140_000)}`)],
])('a settings file that %s is not read, and hooks go on', async (cause, spoil) => {
  const box = await sandbox().init();
  rmSync(box.path(CONFIG));
  spoil(box);
  await box.deliver([miss('rg x')]);
  expect(box.history()).toHaveLength(1);
  expect([await toldUser(box), await toldUser(box)]).toEqual([expect.stringContaining(`${CONFIG} ${cause}`), '']);
  expect(await box.atlas(['status'])).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
});

test('settings behind a committed link that leads outside are not read, and the user is told once', async () => {
  const box = await sandbox().init();
  box.write('../outside.yaml', 'private_word: 1\n');
  rmSync(box.path(CONFIG));
  symlinkSync(box.path('../outside.yaml'), box.path(CONFIG));
  box.commit();
  const told = await toldUser(box);
  expect(told).toMatch(/config\.yaml.*link.*Hooks use the defaults/);
  expect(told).not.toContain('private_word');
  expect(await toldUser(box)).toBe('');
});
