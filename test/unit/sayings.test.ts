import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { isCorrectingReason } from '../../lib/observe/corrections.ts';
import { areAlike } from '../../lib/pain/sayings/alike.ts';
import { clearestRule } from '../../lib/remedies/rule-wording.ts';
import { prompt } from '../support/calls.ts';
import { eventOf } from '../support/observed.ts';

function heardAs(text) {
  const event = eventOf(prompt(text));
  return event?.correction ? 'correction' : event?.instructions ? 'instruction' : 'neither';
}

function labelled(name) {
  const text = readFileSync(new URL(`../fixtures/prompts/${name}.txt`, import.meta.url), 'utf8');
  return [...text.matchAll(/^\[(\w+)\]\s+([^[]+)/gm)].flatMap(([, label, lines]) =>
    lines
      .trim()
      .split(/\r?\n/)
      .map((line) => ({ label, heard: heardAs(line) })),
  );
}

describe('hearing', () => {
  test.each([
    ['development', 'correction', 0.95, 0.9],
    ['development', 'instruction', 0.95, 0.95],
    ['held-out', 'correction', 0.9, 0.6],
    ['held-out', 'instruction', 0.9, 0.8],
  ])('in the %s prompts, a %s has precision %d and recall %d', (name, kind, precision, recall) => {
    const rows = labelled(name);
    const flagged = rows.filter(({ heard }) => heard === kind);
    const right = flagged.filter(({ label }) => label === kind).length;
    expect(right / flagged.length).toBeGreaterThanOrEqual(precision);
    expect(right / rows.filter(({ label }) => label === kind).length).toBeGreaterThanOrEqual(recall);
  });

  test.each([
    ['No, I think option B is better', 'neither'],
    ['No, use yarn, not npm', 'correction'],
    ['Use yarn, not npm', 'instruction'],
    ['<system_instruction>\nNever push.\n</system_instruction>\n\nyou missed a file', 'correction'],
    [
      '<system_instruction>a</system_instruction>\r\n<system-instruction>b</system-instruction> never push',
      'instruction',
    ],
    ['<system_instruction>You forgot this. Never push.</system_instruction>\nadd a test', 'neither'],
    ['<system_instruction>never closed\nyou missed a file', 'neither'],
    ['```\nnever push\n```\n> always pull', 'neither'],
  ])('%j is %s', (text, kind) => expect(heardAs(text)).toBe(kind));

  test('only the sentences that state a rule are kept, redacted', () => {
    const text = 'Add the page.\r\n- Never push to main.\r\n- Always log in with password=hunter2hunter2';
    expect(eventOf(prompt(text)).instructions).toEqual([
      'Never push to main.',
      'Always log in with password=[redacted]',
    ]);
  });

  test.each([
    ['yarn', true],
    ['can we split this into a new file?', true],
    ['why did you delete that?', true],
    ['what is this tool?', false],
    ["I'll run it myself", false],
    ['my bad, continue', false],
    ['no', false],
  ])('the reason %j for a rejection corrects: %s', (text, is) => expect(isCorrectingReason(text)).toBe(is));
});

describe('alike words', () => {
  test.each([
    ['No, use yarn, not npm', "wrong again, it's yarn here and not npm"],
    ['No, use yarn, not npm', 'I said yarn, not npm!'],
    ['no use yarn not npm', 'dont use npm use yarn'],
    ['use yarn instead of npm', 'we use yarn'],
    ['no, yarn not npm. then rebuild the image and open a PR', 'use yarn not npm for the install step'],
    ['Never commit without asking me', 'always ask before committing'],
    ['you forgot to update the changelog', 'Always update the changelog.'],
    ['you deleted my comments again', "don't delete my comments"],
    ['stop adding comments', "don't add comments"],
    ['why did you push to main?', 'never push to main'],
    ['in tests, never mock the database', "don't mock the database in tests"],
    ['Nein, benutze yarn, nicht npm', 'yarn, nicht npm!'],
    ['Нет, используй yarn, а не npm', 'опять: yarn, не npm'],
    ['違う、pnpm を使って', 'pnpm を使って'],
    ['不要用npm，用yarn', '不对，用yarn，不要用npm'],
  ])('%j and %j are', (a, b) => expect([areAlike(a, b), areAlike(b, a)]).toEqual([true, true]));

  test.each([
    ['use yarn, not npm', 'use npm, not yarn'],
    ['use yarn, not npm', 'use pnpm, not npm'],
    ["that's wrong", "that's wrong"],
    ["no, that's not what I asked for", "that's not what I asked for"],
    ['still not working', 'still not working'],
    ["don't touch that", "don't touch that"],
    ['wrong file', 'wrong file'],
    ['das ist falsch', 'das ist falsch'],
    ['違う', '違う'],
    ['always squash commits', 'never squash commits'],
    ["don't commit", "don't commit secrets"],
    ['always run the tests before committing', 'always run the linter before committing'],
    ['never edit src/api/client.ts', 'never edit src/db/client.ts'],
    ['use node 20', 'use node 22'],
    ['you missed a test. Commit and push', 'you broke the header. Commit and push'],
    ['usa yarn, no npm', 'usa npm, no yarn'],
    ['käytä yarn eikä npm', 'käytä npm eikä yarn'],
    ['npm を使って', 'npm を使ってはいけない'],
  ])('%j and %j are not', (a, b) => expect([areAlike(a, b), areAlike(b, a)]).toEqual([false, false]));
});

test.each([
  [["wrong again, it's yarn here and not npm", 'No, use yarn, not npm', 'I said yarn, not npm!'], 'Use yarn, not npm'],
  [['I said yarn, not npm!', "wrong again, it's yarn here and not npm"], 'Use yarn, not npm'],
  [['You forgot to update the changelog again'], 'Remember to update the changelog'],
  [['why did you push to main?', 'I told you not to push to main'], 'Do not push to main'],
  [['No. Never push to main. Use the staging database', "don't push to main"], 'Never push to main'],
  [['from now on, pnpm runs the scripts'], 'pnpm runs the scripts'],
  [['違う、pnpm を使って'], 'pnpm を使って'],
  [['you used npm again'], 'Do not use npm'],
  [['You deleted my comments!'], 'Do not repeat this mistake: You deleted my comments'],
  [['You deleted my comments!', "don't delete my comments"], "Don't delete my comments"],
  [['the login test is still failing'], undefined],
  [['always log in with password=[redacted]'], undefined],
])('%j reads as the rule %j', (sayings, rule) => expect(clearestRule(sayings)).toBe(rule));
