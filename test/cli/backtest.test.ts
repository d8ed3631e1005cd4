import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, read, readMissing, writeTranscript } from '../support/calls.ts';
import { sandbox } from '../support/in-sandbox.ts';

const stumble = (name = 'routes') => [readMissing(`/app/src/${name}.ts`), read(`/app/server/${name}.ts`)];
const calm = (calls = 1) => Array.from({ length: calls }, () => bash('git status'));
const day = (number, seconds = 0) => Date.UTC(2026, 0, number, 0, 0, seconds);
const LESSON = '`src/routes.ts` does not exist; use `server/routes.ts`';

/** Each session is `[id, start, steps]`, and each step takes a second. */
function history(sessions, box = sandbox()) {
  const logs = join(box.base, 'logs');
  for (const [session, start, steps] of sessions)
    writeTranscript(join(logs, `${session}.jsonl`), steps, { session, cwd: '/app', start });
  const args = ['scan', logs, '--backtest'];
  return { args, json: async () => (await box.json(args)).backtest, text: async () => (await box.atlas(args)).stdout };
}

const daily = (...sessions) => sessions.map((steps, at) => [`s${at + 1}`, day(at + 1), steps]);
const briefsOf = ({ briefs }) => Object.fromEntries(briefs.map(({ session, text }) => [session, text]));

test('the second occurrence is not foreseen, and the third is', async () => {
  expect(await history(daily(stumble(), stumble())).json()).toMatchObject({ repeats: 1, foreseen: 0, share: 0 });
  const backtest = await history(daily(stumble(), stumble(), stumble())).json();
  expect(backtest).toMatchObject({ repeats: 2, foreseen: 1, share: 0.5 });
  expect(backtest.briefs).toEqual([
    { session: 's1', text: '' },
    { session: 's2', text: '' },
    { session: 's3', text: expect.stringContaining(LESSON) },
  ]);
});

test('a pain counts once in a session, however often it strikes', async () => {
  const often = () => [stumble(), calm(30), stumble(), calm(30), stumble()];
  expect(await history(daily(often(), often(), often())).json()).toMatchObject({ repeats: 2, foreseen: 1 });
});

test("no session sees its own lessons or a later one's, whatever the files are called", async () => {
  const { briefs } = await history([
    ['a', day(5), calm()],
    ['b', day(4), stumble('users')],
    ['c', day(3), stumble('users')],
    ['d', day(2), stumble()],
    ['e', day(1), stumble()],
  ]).json();
  expect(briefs.map(({ session, text }) => [session, text.includes('routes.ts'), text.includes('users.ts')])).toEqual([
    ['e', false, false],
    ['d', false, false],
    ['c', true, false],
    ['b', true, false],
    ['a', true, true],
  ]);
});

test('a session learns nothing of what one that is still running goes through after its start', async () => {
  const backtest = await history([
    ['first', day(1), stumble()],
    ['long', day(2), [calm(10), stumble()]],
    ['during', day(2, 5), calm()],
    ['after', day(2, 20), calm()],
  ]).json();
  expect(briefsOf(backtest)).toMatchObject({ during: '', after: expect.stringContaining(LESSON) });
});

test('nor of a fix that was found after its start, for a failure that came before', async () => {
  const [failure, fix] = stumble();
  const backtest = await history([
    ['first', day(1), [readMissing('/app/src/routes.ts')]],
    ['long', day(2), [failure, calm(2), fix]],
    ['during', day(2, 1), calm()],
    ['after', day(2, 20), calm()],
  ]).json();
  expect(briefsOf(backtest)).toMatchObject({
    during: expect.not.stringContaining('server/routes.ts'),
    after: expect.stringContaining(LESSON),
  });
});

test('nothing is withheld, until a later call contradicts the lesson', async () => {
  const quiet = Array.from({ length: 35 }, () => calm());
  const { briefs } = await history(daily(stumble(), stumble(), ...quiet, [read('/app/src/routes.ts')], calm())).json();
  expect(briefs.map(({ text }) => text.includes(LESSON))).toEqual([false, false, ...Array(36).fill(true), false]);
});

test('a lesson that was crowded out for 30 quiet sessions has retired, and stays out when there is room again', async () => {
  const lastBrief = async (crowdedSessions) => {
    const box = await sandbox().init();
    box.write('.atlas/config.yaml', 'brief:\n  maxCharacters: 120\n');
    const crowded = Array.from({ length: crowdedSessions }, () => stumble('users'));
    const sessions = daily(stumble(), stumble(), ...crowded, [read('/app/src/users.ts')], calm());
    return (await history(sessions, box).json()).briefs.at(-1).text;
  };
  expect(await lastBrief(20)).toContain(LESSON);
  expect(await lastBrief(40)).toBe('');
});

test('it says "foreseen" and never "saved", with the size of the briefs and the lines that were of no use', async () => {
  const { json, text } = history(daily(stumble(), stumble(), stumble(), calm()));
  const [backtest, printed] = [await json(), await text()];
  const size = backtest.briefs[2].text.length;
  expect(backtest).toMatchObject({ briefed: 2, meanCharacters: size, maxCharacters: size, lines: 2, unusedLines: 1 });
  expect(printed).toContain('Foreseen: 1 of 2 repeated mistakes (50%)');
  expect(printed).toContain(`2 of 4 sessions, ${size} characters on average and ${size} at most`);
  expect(printed).toContain('Of no use: 1 of their 2 lines');
  expect(printed + JSON.stringify(backtest)).not.toMatch(/\bsav(?:e|ing)/i);
});

test('with no repeats there is no share, rather than 0%', async () => {
  const { json, text } = history(daily(stumble(), stumble('users')));
  expect(await json()).toMatchObject({ repeats: 0, foreseen: 0, share: null });
  const printed = await text();
  expect(printed).toContain('nothing to foresee');
  expect(printed).not.toMatch(/%|NaN/);
});

test.each([
  ['is not set up', (box) => box],
  ['takes part', (box) => box.init()],
])('it writes nothing in a project that %s', async (_, prepare) => {
  const box = await prepare(sandbox());
  const { args, json } = history(daily(stumble(), stumble(), stumble()), box);
  const before = box.snapshot();
  expect(await box.atlas(args)).toMatchObject({ status: 0, stderr: '' });
  expect((await json()).foreseen).toBe(1);
  expect(box.snapshot()).toEqual(before);
});
