import { wordSet } from '../../util/text.ts';

/** Programs that run another one: their options that take a value, and how many operands of their own come first. */
const WRAPPERS = new Map<string, { valued?: string; operands?: number }>([
  ['builtin', {}],
  ['command', {}],
  ['env', { valued: '-u -C' }],
  ['exec', {}],
  ['gtimeout', { valued: '-k -s', operands: 1 }],
  ['nice', { valued: '-n' }],
  ['noglob', {}],
  ['nohup', {}],
  ['rtk', {}],
  ['stdbuf', {}],
  ['sudo', { valued: '-u -g' }],
  ['time', {}],
  ['timeout', { valued: '-k -s', operands: 1 }],
  ['xargs', { valued: '-I -J -L -n -P -s -d -E -a' }],
]);

export function programName(typed: string): string {
  return typed.replace(/^.*[/\\]|\.exe$/gi, '');
}

/** Splits `sudo timeout 5 make` into its wrappers and the command that they run. */
export function unwrap(words: readonly string[]): { wrappers: string[]; command: string[] } {
  const wrappers: string[] = [];
  let at = 0;
  while (at < words.length) {
    const name = programName(words[at] as string);
    const wrapper = WRAPPERS.get(name);
    // `command -v` looks a program up and does not run it.
    if (!wrapper || (name === 'command' && /^-[vV]$/.test(words[at + 1] ?? ''))) break;
    const valued = wordSet(wrapper.valued ?? '');
    let next = at + 1;
    while (/^(?:-|\w+=)/.test(words[next] ?? '')) next += valued.has(words[next] as string) ? 2 : 1;
    next += wrapper.operands ?? 0;
    if (name === 'rtk' && words[next] === 'proxy') next++;
    if (next >= words.length) break;
    wrappers.push(name);
    at = next;
  }
  return { wrappers, command: words.slice(at) };
}
