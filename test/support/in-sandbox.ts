import { onTestFinished } from 'vitest';
import { InProcessSandbox } from './in-process.ts';
import { Sandbox } from './sandbox.ts';

/** The end-to-end tests run the built bundles. With ATLAS_TEST_BUILT=1, so do all the others. */
export const TestSandbox = process.env.ATLAS_TEST_BUILT ? Sandbox : InProcessSandbox;

/** A sandbox that is removed when the current test ends. */
export function sandbox(...args) {
  const box = new TestSandbox(...args);
  onTestFinished(() => box.remove());
  return box;
}
