import { onTestFinished } from 'vitest';
import { Sandbox } from './sandbox.ts';

/** A sandbox that is removed when the current test ends. */
export function sandbox(...args) {
  const box = new Sandbox(...args);
  onTestFinished(() => box.remove());
  return box;
}
