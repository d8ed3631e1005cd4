// Runs one command line and chooses its exit code. Tests call this in process.
import { CommanderError } from 'commander';
import { HaltError } from '../evals/halt.ts';
import { errorCode, errorMessage, UserError } from '../util/errors.ts';
import { createProgram } from './program.ts';
import { EXIT } from './terminal.ts';

/** Never rejects: an error goes to stderr, and sets `process.exitCode`. */
export async function runAtlas(args: readonly string[]): Promise<void> {
  try {
    await createProgram().parseAsync(args, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.refused;
      return;
    }
    const isExplained = error instanceof UserError || errorCode(error) !== undefined;
    process.stderr.write(`atlas: ${isExplained ? errorMessage(error) : ((error as Error).stack ?? error)}\n`);
    process.exitCode = error instanceof HaltError && error.why === 'interrupted' ? EXIT.interrupted : EXIT.refused;
  }
}
