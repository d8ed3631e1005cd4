import { describe, expect, test } from 'vitest';
import { classifyAttempt, nextDirective } from '../../lib/evolve/loop/progress-rules.ts';
import { readRunConfig, unsafeIn } from '../../lib/evolve/loop/run-config.ts';

const LIMITS = { maxSteps: 20, contextTokens: 1000 };
const fail = (action, error = `error of ${action}`) => ({
  step: 's',
  approach: action,
  action,
  result: 'failed',
  error,
});
const pass = (action, more = {}) => ({ step: 's', approach: action, action, result: 'passed', ...more });
const judged = (attempts) =>
  attempts.reduce((history, attempt) => history.concat(classifyAttempt(history, attempt)), []);
const after = (attempts, limits = LIMITS, sinceStop = attempts.length) =>
  nextDirective(judged(attempts), limits, sinceStop);

describe('classes', () => {
  test.each([
    ['a first failure', [fail('a')], undefined],
    ['a new error', [fail('a'), fail('b')], undefined],
    ['fewer failures', [fail('a', '5 tests failed'), fail('b', '3 tests failed')], undefined],
    ['an error seen at another step', [{ ...fail('a', 'x'), step: 't' }, fail('b', 'x')], undefined],
    ['an error seen before a pass', [fail('a', 'x'), pass('b'), fail('c', 'x')], undefined],
    ['one mending', [pass('a'), fail('b'), pass('a')], undefined],
    ['a moved error', [fail('a', 'a.ts:3:1 Boom in 12ms'), fail('b', 'a.ts:41:7 boom in 1.5s')], /same error/],
    ['a temporary name', [fail('a', 'no /tmp/x-Qr/f at 0x7fa1'), fail('b', 'no /tmp/x-Zk/f at 0x9b22')], /same error/],
    ['a failed action again', [fail('a', 'x'), fail('a', 'y')], /action that had failed/],
    ['a passed action again', [pass('a'), pass('a')], /nothing came of it/],
    ['a circle', [pass('a'), fail('b'), pass('a'), fail('b'), pass('a')], /nothing came of it/],
    ['a third failure', [fail('a'), fail('b'), fail('c')], /will not pass/],
  ])('%s', (_, attempts, why) => {
    const last = judged(attempts).at(-1);
    expect([last.class, last.why]).toEqual(why ? ['stuck', expect.stringMatching(why)] : ['progress', undefined]);
  });
});

describe('directives', () => {
  test('a stuck step gets three other approaches, and a pass ends the count', () => {
    const stuck = [fail('a', 'x'), fail('b', 'x'), fail('c'), fail('d'), fail('e')];
    expect([2, 3, 4].map((length) => after(stuck.slice(0, length)).left)).toEqual([3, 2, 1]);
    expect(after(stuck)).toMatchObject({ do: 'narrow-or-escalate', tried: [...'abcde'] });
    expect(after([...stuck.slice(0, 4), pass('e'), fail('f')])).toEqual({ do: 'continue' });
  });

  test('done on the last step of the budget is done', () => {
    const limits = { ...LIMITS, maxSteps: 1 };
    expect(after([pass('a')], limits).reason).toBe('budget');
    expect(after([pass('a', { result: 'done' })], limits).reason).toBe('done');
  });

  test('a full context stops the run that had it, and not the one that resumes', () => {
    const full = [pass('a', { contextTokens: 1000 })];
    expect(after(full).reason).toBe('context');
    expect(after(full, LIMITS, 0).do).toBe('continue');
  });
});

describe('the run config', () => {
  const BASE = 'goal: g\ncheck: c\n';

  test('is read as people type it, and flags win', () => {
    const text =
      'Goal: Ship It\r\nCHECK: make Test\r\nmax_steps: "7"\r\nmax-minutes: 1,200\r\ncontext tokens: 1.1K\r\nunsafe: Deploy, rm -rf\r\n';
    expect(readRunConfig(text, { maxSteps: 9 })).toEqual({
      goal: 'Ship It',
      check: 'make Test',
      maxSteps: 9,
      maxMinutes: 1200,
      contextTokens: 1100,
      unsafe: ['Deploy', 'rm -rf'],
    });
  });

  test.each([
    ['check: c', {}, /no goal/],
    ['goal: g', {}, /no check/],
    [`${BASE}budget: 3`, {}, /config:3: unknown setting "budget"/],
    [`${BASE}max steps: 0`, {}, /config:3: maxSteps must be at least 1/],
    [BASE, { maxSteps: 0 }, /maxSteps is out of range/],
    [`${BASE}unsafe: "*"`, {}, /no word/],
  ])('refuses %j with %j', (text, flags, message) => {
    expect(() => readRunConfig(text, flags)).toThrow(message);
  });

  test.each([
    ['git -C app PUSH origin', 'git push'],
    [`${'echo x; '.repeat(400)}/bin/rm -rf x`, 'rm -rf'],
    ['push the button in git', undefined],
    ['edit sudoku.ts', undefined],
  ])('tells an unsafe action (%#)', (action, phrase) => {
    expect(unsafeIn(action, readRunConfig(BASE, {}))).toBe(phrase);
  });
});
