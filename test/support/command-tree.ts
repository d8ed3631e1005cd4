// The commands as the program defines them, and a check of a typed command line against them.
import { createProgram } from '../../lib/cli/program.ts';

const program = createProgram();

const below = (command, path) => [
  { command, path, name: ['atlas', ...path].join(' ') },
  ...command.commands.flatMap((child) => below(child, [...path, child.name()])),
];

export const COMMANDS = below(program, []);

export const defaultOf = (command) => command.commands.find((child) => child.name() === command._defaultCommandName);

export function helpOf(command) {
  let text = '';
  command.configureOutput({ writeOut: (part) => (text += part) }).outputHelp();
  return text;
}

/** Each `atlas …` in a piece of shell, as the words after the program's name. */
export function commandLinesIn(code) {
  const unquoted = code.replace(/\\\n/g, ' ').replace(/(?<=[\s=])(?:'[^'\n]*'|"[^"\n]*")/g, '<text>');
  const lines = unquoted.matchAll(/(?:^|[|;&($:]|\bnpx|!) *(?:spiral-)?atlas +((?:<[^<>\n]*>|[^\n|;&#<>)])*)/gm);
  return [...lines].map(([, rest]) => rest.match(/<[^>]*>|[^\s[\],]+/g) ?? []);
}

/** Undefined where the command and all its flags exist. */
export function mistakeIn(words) {
  let [command, rest] = [program, words[0] === 'help' ? words.slice(1) : words];
  while (command.commands.length > 0) {
    const [word = ''] = rest;
    const named = command.commands.find((child) => child.name() === word);
    const fallback = defaultOf(command);
    if (!named && /^[a-z]/.test(word) && !fallback?.registeredArguments.length) return `there is no command "${word}"`;
    // A placeholder may stand for any command.
    if (word.startsWith('<') && !fallback) return undefined;
    if (!named && !fallback) break;
    [command, rest] = named ? [named, rest.slice(1)] : [fallback, rest];
  }
  const known = ['--help', '-h', ...command.options.flatMap(({ long, short }) => [long, short])];
  const unknown = rest.map((word) => /^--?[a-z][\w-]*/i.exec(word)?.[0]).find((flag) => flag && !known.includes(flag));
  return unknown && `"${command.name()}" has no flag ${unknown}`;
}
