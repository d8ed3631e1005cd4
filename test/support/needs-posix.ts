import { execFileSync } from 'node:child_process';
import { TestRunner } from 'vitest';
import { IS_WINDOWS } from './system.ts';

/** Skips the rest of the current test on Windows. `reason` names what the test is about that Windows lacks. */
export function needsPosix(reason) {
  if (IS_WINDOWS) TestRunner.getCurrentTest().context.skip(`Windows has no ${reason}`);
}

export function makePipe(path) {
  needsPosix('named pipes among its files');
  execFileSync('mkfifo', [path]);
}
