// Turns what PowerShell formats for people into the plain lines that the detectors read.
import { relativeWithin, toPortable } from '../../../util/portable-path.ts';
import { cmdletNamed } from './cmdlets.ts';

/** Windows PowerShell wraps the message, and adds the place and the category. */
const LONG_ERROR =
  /^([\w-]{1,30}) : ((?:.*\r?\n){1,6}?)At .*:\d+ char:\d+\r?\n(?:[ \t]*\+ .*\n?|[ \t]+\S.*\n?|\r\n)*/gm;
/** PowerShell 7 draws the line of a script that has several. */
const DRAWN_ERROR = /^([\w-]{1,30}):.*\r?\nLine \|\r?\n.*\r?\n +\| +~+\r?\n((?: +\| .*\r?\n?)+)/gm;
const LISTED_FILE = /^[-dl][-\w]{4,9} .*?\d:\d\d(?:\s[AP]M)? +(?:\d+ +)?(\S.*)$/;
const LOOKS_AT_FILES = /^(?:Select-String|Get-(?:ChildItem|Content|Item)|(?:Set|Push)-Location)$/;

/** Puts each error of a cmdlet that reads, searches or moves on one line, as in `Get-Content: Cannot find path …`. */
export function withPlainErrors(output: string): string {
  const plain = (whole: string, typed: string, message: string): string => {
    const cmdlet = cmdletNamed(typed) ?? '';
    if (!LOOKS_AT_FILES.test(cmdlet)) return whole;
    return `${cmdlet}: ${message.replace(/^ +\|/gm, '').replace(/\r?\n/g, '').trim()}\n`;
  };
  if (!output.includes(' char:') && !output.includes('Line |')) return output;
  return output.replaceAll('\r\n', '\n').replace(LONG_ERROR, plain).replace(DRAWN_ERROR, plain);
}

/** Gives a search's lines with each file's path first: `Get-ChildItem` prints tables, and `Select-String` marks with `>`. */
export function withPathsFirst(lines: readonly string[], cwd: string): string[] {
  let folder: string | undefined;
  return lines.map((line) => {
    folder = /^Directory: (.+)/.exec(line)?.[1] ?? folder;
    const name = folder && LISTED_FILE.exec(line.slice(0, 400))?.[1];
    const text = name ? `${folder}/${name}` : line.replace(/^> /, '');
    return relativeWithin(cwd, toPortable(text)) ?? text.replaceAll('\\', '/');
  });
}
