// Turns a finished run of git or npm into its output, or into an error that can be shown.
import type { ProcessResult } from '../util/process.ts';
import { toStorableText } from '../util/redact.ts';

/** A run of git or npm failed. The message is the program's own, with secrets redacted. */
export class ProgramError extends Error {}

export function outputOf(program: string, { status, stdoutBytes, stderr, cut }: ProcessResult): Buffer {
  if (status === 0 && !cut) return stdoutBytes;
  if (cut === 'not-found') throw new ProgramError(`${program} is not on the PATH`);
  if (cut === 'aborted' || cut === 'timeout') throw new ProgramError('it did not finish in time');
  throw new ProgramError(toStorableText(stderr, 400) || `it ended with ${status}`);
}

export function variablesWhere(isKept: (name: string) => boolean): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => isKept(name)));
}
