// Running git and npm: with no shell, and with a deadline.
import { capture } from '../base/redact.ts';

export interface ProgramOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
}

/** Its message is what the program said, made safe to show. */
export class ProgramError extends Error {}

/** Gives the standard output. */
export function runProgram([program = '', ...args]: readonly string[], options: ProgramOptions): Promise<Buffer> {
  const { execFile } = process.getBuiltinModule('node:child_process');
  const settings = { ...options, encoding: 'buffer', maxBuffer: 64 << 20, windowsHide: true } as const;
  return new Promise((resolve, reject) => {
    execFile(program, args, settings, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      const silent = error.code === 'ENOENT' ? `${program} is not on the PATH` : `it ended with ${error.code}`;
      const said = options.signal.aborted ? 'it did not finish in time' : capture(stderr.toString(), 400);
      reject(new ProgramError(said || silent));
    }).stdin?.end();
  });
}

export function variablesWhere(isKept: (name: string) => boolean): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => isKept(name)));
}
