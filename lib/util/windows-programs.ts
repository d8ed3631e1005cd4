// How a program is started on Windows. There, npm installs commands as `.cmd` files, which Node cannot start, and the
// system looks in the current folder first, where a cloned repository could supply the program.
import { readFileSync, statSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { ignoreErrors, UserError } from './errors.ts';

export interface Invocation {
  file: string;
  args: readonly string[];
  windowsVerbatimArguments?: boolean;
}

const ENDINGS = ['.com', '.exe', '.bat', '.cmd'];
/** The line of an npm or pnpm shim that starts its target. The group is the target's path from the shim's folder. */
const SHIM_TARGET = /"%(?:~dp0|dp0%)\\?([^"%]+\.(?:exe|[cm]?js))"[ \t]+%\*/i;

const isFile = (path: string): boolean => ignoreErrors(() => statSync(path).isFile()) ?? false;

function variable(env: NodeJS.ProcessEnv, name: string): string | undefined {
  return Object.entries(env).find(([key, value]) => key.toUpperCase() === name && value !== undefined)?.[1];
}

function findProgram(command: string, cwd: string, env: NodeJS.ProcessEnv): string | undefined {
  const folders = (variable(env, 'PATH') ?? process.env.PATH ?? '').replaceAll('"', '').split(delimiter);
  const stems = /[\\/]/.test(command)
    ? [resolve(cwd, command)]
    : folders.filter((folder) => isAbsolute(folder)).map((folder) => join(folder, command));
  // The bare name comes last, since npm puts a script for `sh` under it, beside the `.cmd` file.
  return [...stems.flatMap((stem) => ENDINGS.map((ending) => stem + ending)), ...stems].find(isFile);
}

/** Quotes an argument for a batch file. `%cd:~,%` expands to nothing, and keeps `%NAME%` from being expanded. */
function batchWord(text: string): string {
  const escaped = text.replace(/(\\*)("|$)/g, '$1$1$2$2').replaceAll('%', '%%cd:~,%');
  return `"${escaped}"`;
}

/** What to start so that the program gets these arguments as text. Undefined if there is no such program. */
export function windowsInvocation(
  command: string,
  args: readonly string[],
  cwd: string,
  env: NodeJS.ProcessEnv,
): Invocation | undefined {
  const file = findProgram(command, cwd, env);
  if (!file || !/\.(?:cmd|bat)$/i.test(file)) return file ? { file, args } : undefined;
  // A shim's target is started directly, since cmd.exe cuts a command at a line break or at 8,191 characters.
  const named = SHIM_TARGET.exec(ignoreErrors(() => readFileSync(file, 'utf8')) ?? '')?.[1];
  const target = named && join(dirname(file), ...named.split('\\'));
  if (target && isFile(target))
    return /\.exe$/i.test(target) ? { file: target, args } : { file: process.execPath, args: [target, ...args] };
  if (args.some((argument) => /[\r\n]/.test(argument)))
    throw new UserError(`${file} is a batch file, which cannot be given a line break. Put its .exe on the PATH.`);
  return {
    file: join(variable(process.env, 'SYSTEMROOT') ?? 'C:\\Windows', 'System32', 'cmd.exe'),
    args: ['/d', '/e:on', '/v:off', '/s', '/c', `"${[file, ...args].map(batchWord).join(' ')}"`],
    windowsVerbatimArguments: true,
  };
}
