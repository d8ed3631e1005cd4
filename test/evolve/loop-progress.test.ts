import { describe, expect, test } from 'vitest';
import { showsFailure } from '../../lib/evolve/loop/check-figures.ts';
import { classifyAttempt, nextDirective } from '../../lib/evolve/loop/progress-rules.ts';
import { seededRandom } from '../support/random.ts';

const judged = (errors) =>
  errors.reduce(
    (history, error, at) =>
      history.concat(classifyAttempt(history, { step: 's', approach: 'a', action: `${at}`, result: 'failed', error })),
    [],
  );
/** How many of these failures are taken before no approach is left. */
const runsOutAt = (errors) => {
  const history = judged(errors);
  const limits = { maxSteps: 1000, contextTokens: 1000 };
  return (
    1 + history.findIndex((_, at) => nextDirective(history.slice(0, at + 1), limits, 1).do === 'narrow-or-escalate')
  );
};
const FALLING = [40, 30, 20, 10, 5, 1];
const names = (n) => [...'abcdefg'].slice(0, FALLING.length - FALLING.indexOf(n));

describe('getting closer is progress', () => {
  test.each(
    [
      (n) => `${n} failing tests`,
      (n) => `${n} tests still fail`,
      (n) => `Test Suites: 2 failed, 2 total Tests: ${n} failed, ${50 - n} passed, 50 total Time: 3.${n} s`,
      (n) => `Tests ${n} failed | ${50 - n} passed (50)`,
      (n) => `=== ${n} failed, 3 skipped in 1.2s ===`,
      (n) => `FAILED (failures=${n}, errors=2)`,
      (n) => `Tests run: 50, Failures: ${n}, Errors: 0, Skipped: 0`,
      (n) => `# pass ${50 - n} # fail ${n}`,
      (n) => `50 examples, ${n} failures`,
      (n) => `${n} of 50 tests failed`,
      (n) => `${n}/50 failed`,
      (n) => `${50 - n}/50 passing`,
      (n) => `Found ${n},000 errors in 3 files.`,
      (n) => `error: could not compile \`app\` due to ${n} previous errors`,
      (n) => `✖ ${n} problems (0 errors, ${n} warnings)`,
      (n) => `${n} Error(s)`,
      (n) => `${n} files would be reformatted`,
      (n) => `${n} high severity vulnerabilities`,
      (n) => `Coverage for lines (${80 - n}.5%) does not meet global threshold (80%)`,
      (n) => `Required test coverage of 90% not reached. Total coverage: ${90 - n}.10%`,
      (n) => `main.js is ${n > 30 ? '1.2 MB' : `${250 + n * 10}kB`}, over the limit of 250 kB`,
      (n) => `p95 was ${200 + n * 10}ms, expected < 200ms`,
      (n) => `expected 100 rows, got ${100 - n}`,
      (n) => `migration ${45 - n} of 50 failed`,
      (n) =>
        names(n)
          .map((name) => `--- FAIL: Test_${name} (0.00s)`)
          .join(' '),
      (n) =>
        names(n)
          .map((name) => `${name}.ts(3,1): error TS2304: Cannot find name`)
          .join(' '),
      (n) => `failing: ${names(n).join(', ')}`,
    ].map((shape) => [shape(20), shape]),
  )('%s', (_, shape) => {
    expect(judged(FALLING.map(shape)).map((one) => one.closer)).toEqual([undefined, true, true, true, true, true]);
  });

  test('through a setback, a later stage, and errors that a fix uncovers', () => {
    const errors = (...counts) => counts.map((n) => `${n} errors`);
    expect(runsOutAt(errors(40, 40, 45, 41, 30, 30, 31, 20, 10, 1))).toBe(0);
    expect(runsOutAt([...errors(9, 4, 1), ...FALLING.map((n) => `${n} failed`)])).toBe(0);
    expect(runsOutAt(errors(5, 1, 60, 50, 40, 30, 20, 10, 4))).toBe(0);
  });
});

describe('nothing else is', () => {
  test.each(
    [
      (n) => `app.ts:${n} failed`,
      (n) => `test ${n} failed`,
      (n) => `line ${n} error: x is undefined`,
      (n) => `1 failed in ${n}.2s`,
      (n) => `took ${n} ms and failed`,
      (n) => `attempt ${50 - n} of 50 failed`,
      (n) => `expected status 200, got ${400 + n}`,
      (n) => `Error: ${500 + n}`,
      (n) => `3 failed, ${50 - n} passed`,
      (n) => `${n} failed, ${40 - n} skipped`,
      (n) => `${50 - n} errors, ${n} warnings`,
      (n) => `p95 was ${900 + n / 2}ms, expected < 200ms`,
      (n) => `${50 - n} failed`,
    ].map((shape) => [shape(20), shape]),
  )('%s', (_, shape) => {
    expect(judged(FALLING.map(shape)).filter((one) => one.closer)).toEqual([]);
  });

  test('a count that swings or wavers runs out of approaches', () => {
    const series = (next) => Array.from({ length: 30 }, (_, at) => `${next(at)} failed`);
    expect(runsOutAt(series((at) => [10, 5][at % 2]))).toBe(6);
    expect(runsOutAt(series((at) => [30, 20, 10][at % 3]))).toBe(7);
    for (let seed = 0; seed < 20; seed++) {
      const { next } = seededRandom(seed);
      expect(runsOutAt(series(() => 8 + Math.floor(next() * 5)))).toBeGreaterThan(0);
    }
  });
});

test.each([
  ['1 passed, 1 failed', true],
  ['Tests run: 5, Failures: 0, Errors: 2', true],
  ['FAIL src/a.test.ts', true],
  ['Build failed', true],
  ['exit code 1', true],
  ['42 passed, 0 failed', false],
  ['Passed: 42 Failed: 0', false],
  ['PASS 42 FAIL 0', false],
  ['test result: ok. 9 passed; 0 failed; 1 ignored', false],
  ['3 passed, 1 xfailed, 2 warnings', false],
  ['OK (expected failures=2)', false],
  ['12 tests passed with no errors', false],
  ['12 tests without errors', false],
  ['✓ handles 404 errors', false],
  ['Found 3 errors (3 fixed, 0 remaining).', false],
  ['exit 0', false],
])('%s shows a failure: %s', (output, shows) => {
  expect(showsFailure(output)).toBe(shows);
});
