// The text that a command takes, from a flag, a file or standard input. PowerShell has no here-document and no `<`.
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { Option } from 'commander';
import { ignoredAmong } from '../git/ignore-rules.ts';
import { projectAround } from '../project/find-project.ts';
import { readBytes, statOf } from '../storage/files.ts';
import { realPath } from '../storage/symlink-guard.ts';
import { ignoreErrors, UserError } from '../util/errors.ts';
import { quoted } from '../util/quoted.ts';
import type { AtlasCommand } from './atlas-command.ts';

export interface TextOptions {
  text?: string;
  textFile?: string;
}

const OTHER_WAYS = 'Give its text with --text or on standard input.';

export function textOptions(command: AtlasCommand): void {
  command
    .option('--text <text>', 'the text, in place of standard input')
    .addOption(new Option('--text-file <path>', 'a file in this checkout that holds the text').conflicts('text'));
}

/** Undefined if there is no text, or it is blank. Standard input is read only if neither flag is given. */
export async function readInput({ text, textFile }: TextOptions, maxBytes: number): Promise<string | undefined> {
  const name = textFile !== undefined ? quoted(textFile) : text !== undefined ? 'The text' : 'Standard input';
  const checkSize = (size: number): void => {
    if (size > maxBytes) throw new UserError(`${name} is longer than ${maxBytes >> 10} KB. Shorten it.`);
  };
  const bytes =
    textFile !== undefined
      ? fileBytes(textFile, checkSize)
      : text !== undefined
        ? Buffer.from(text)
        : await pipedBytes(checkSize);
  checkSize(bytes.length);
  const decoded = decode(bytes, name).replaceAll('\r\n', '\n');
  if (decoded.trim() !== '') return decoded;
  if ((text ?? textFile) !== undefined) throw new UserError(`${name} is empty.`);
  return undefined;
}

/** A terminal gives nothing, since waiting on it would look like a hang. */
async function pipedBytes(checkSize: (size: number) => void): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin.isTTY ? [] : process.stdin) {
    size += chunk.length;
    checkSize(size);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** The agent runs our commands with no prompt, so they must not show it a file that the host would have asked about. */
function fileBytes(path: string, checkSize: (size: number) => void): Buffer {
  const root = realPath(projectAround(process.cwd()).checkout.root);
  const file = realPath(resolve(path));
  const names = relative(root, file).split(sep);
  if (names[0] === '..' || isAbsolute(names.join(sep)) || names.some((name) => /^(?:\.git|git~\d)$/i.test(name)))
    throw new UserError(`${quoted(path)} is outside the checkout's files, so it is not read. ${OTHER_WAYS}`);
  const stats = statOf(file);
  if (!stats?.isFile()) throw new UserError(`There is no file ${quoted(path)}.`);
  if (ignoredAmong(root, [names.join('/')]).length > 0)
    throw new UserError(`Git ignores ${quoted(path)}, so it may be private and is not read. ${OTHER_WAYS}`);
  checkSize(stats.size);
  return readBytes(file) ?? Buffer.alloc(0);
}

/** Windows PowerShell saves UTF-16 with `>`, and the system's code page, which nothing names, with `Set-Content`. */
function decode(bytes: Buffer, name: string): string {
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  const text = ignoreErrors(() => new TextDecoder(encoding, { fatal: true }).decode(bytes));
  if (text === undefined || text.includes('\0'))
    throw new UserError(`${name} is not UTF-8 text. Save it as UTF-8; in PowerShell, add -Encoding utf8.`);
  return text;
}
