import { onTestFinished } from 'vitest';
import { InProcessSandbox } from './in-process.ts';
import { AsyncSandbox } from './sandbox.ts';

/** vitest.config.ts sets this variable for the tests that run the built bundles. */
const TestSandbox = process.env.ATLAS_TEST_BUILT ? AsyncSandbox : InProcessSandbox;

/** A sandbox that is removed when the current test ends. */
export function sandbox(...args) {
  const box = new TestSandbox(...args);
  onTestFinished(() => box.remove());
  return box;
}
