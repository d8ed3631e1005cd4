// Gives a step of a shell command its stored form, with the folder in which it ran and the variables that it was given.
import { wordSet } from '../../util/text.ts';
import type { TypedCommand } from '../event.ts';
import type { Workdir } from '../workdir.ts';
import type { PipelineStep } from './parse-script.ts';

const MAX_VARIABLES = 6;
const PLAIN_VALUES = wordSet(`
  true false yes no on off none auto always never info debug warn warning error trace silent verbose test testing dev
  development local ci prod production utc c c.utf-8 en_us.utf-8 utf-8 utf8 linux darwin windows amd64 arm64`);
const MAY_BE_PRIVATE = /KEY|TOKEN|PASS|SECRET|AUTH|CRED|PIN|CODE|OTP|SEED|SALT|ID$/i;
const NAMES_A_PATH = /(?:PATH|HOME|DIR|ROOT|FILE|CONFIG|CACHE|MODULE)$/;

/** Whether a variable's value can give nothing away: a switch, a small number, a common mode, or a path. */
function isPlainlyHarmless(name: string, value: string): boolean {
  if (/^[01]?$/.test(value)) return true;
  if (MAY_BE_PRIVATE.test(name)) return false;
  if (NAMES_A_PATH.test(name)) return /^[\w.~$/:{}-]{1,80}$/.test(value) && /[./]|^[a-z]{1,8}$/.test(value);
  return PLAIN_VALUES.has(value.toLowerCase()) || /^(?:\d{1,4}|--[a-z-]+(?:=\d{1,5})?)$/.test(value);
}

/** `workdir` is where the step ran. */
export function typedCommandOf({ withoutData, variables }: PipelineStep, workdir: Workdir): TypedCommand {
  // What `env` sets is among the variables.
  const command: TypedCommand = { text: workdir.storedText(withoutData.replace(/^env(?: \w+=\S*)+ /, '')) };
  const folder = workdir.cwd === workdir.root ? '.' : workdir.storedPath('.');
  if (folder !== '.') command.folder = folder;
  if (variables.length > 0)
    command.variables = [...new Map(variables)]
      .slice(-MAX_VARIABLES)
      .map(([name, value]) => workdir.storedText(`${name}=${isPlainlyHarmless(name, value) ? value : '…'}`, 120));
  return command;
}

/** Takes out of an error line the private values of these steps' variables, which it may quote. */
export function withoutValues(line: string, steps: readonly PipelineStep[]): string {
  return steps
    .flatMap(({ variables }) => variables)
    .filter(([name, value]) => value.length > 3 && !isPlainlyHarmless(name, value))
    .reduce((text, [, value]) => text.replaceAll(value, '…'), line);
}
