import { UserError } from '../util/errors.ts';
import { readBytes, statOf } from './files.ts';
import { confined } from './links.ts';

/** Reads a file that people edit. Throws, naming the cause, if it is too large or is not UTF-8 text. */
export function readMarkdown(file: string, name: string, maxBytes: number): Buffer | undefined {
  if ((statOf(confined(file))?.size ?? 0) > maxBytes)
    throw new UserError(`${name} is larger than ${maxBytes >> 20} MB. Shorten it.`);
  const bytes = readBytes(file);
  if (bytes?.includes(0)) throw new UserError(`${name} is not UTF-8 text. Save it as UTF-8.`);
  if (bytes?.includes(0x0d) && !bytes.includes(0x0a))
    throw new UserError(`The lines of ${name} end in CR alone. Save it with LF or CRLF.`);
  return bytes;
}
