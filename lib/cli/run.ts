// Runs one command line and chooses its exit code. Tests call this in process.
import { CommanderError } from 'commander';
import { HaltError } from '../evals/halt.ts';
import { explainSandboxRefusal } from '../install/sandbox-advice.ts';
import { errorCode, errorMessage, ignoreErrors, UserError } from '../util/errors.ts';
import { createProgram } from './program.ts';
import { EXIT } from './terminal.ts';

/** The commands that edit the agent's instruction files, which can be anywhere in the checkout. */
const WRITE_INSTRUCTIONS = ['fix', 'remember'];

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
    const message =
      ignoreErrors(() => explainSandboxRefusal(error, WRITE_INSTRUCTIONS.includes(args[0] ?? ''))) ??
      (isExplained ? errorMessage(error) : ((error as Error).stack ?? error));
    process.stderr.write(`atlas: ${message}\n`);
    process.exitCode = error instanceof HaltError && error.why === 'interrupted' ? EXIT.interrupted : EXIT.refused;
  }
}
