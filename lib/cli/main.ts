import { CommanderError } from 'commander';
import { errorCode, errorMessage, UserError } from '../base/errors.ts';
import { Halt } from '../proving/halt.ts';
import { createProgram } from './program.ts';
import { EXIT } from './terminal.ts';

// The reader of a pipe may stop early, as `head` does.
process.stdout.on('error', (error) => process.exit(errorCode(error) === 'EPIPE' ? EXIT.ok : EXIT.refused));

// Libraries warn of their own experimental parts, which is nothing that a user can act on.
process.removeAllListeners('warning');

createProgram()
  .parseAsync()
  .catch((error: unknown) => {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.refused;
      return;
    }
    const isExplained = error instanceof UserError || errorCode(error) !== undefined;
    process.stderr.write(`atlas: ${isExplained ? errorMessage(error) : ((error as Error).stack ?? error)}\n`);
    process.exitCode = error instanceof Halt && error.why === 'interrupted' ? EXIT.interrupted : EXIT.refused;
  });
