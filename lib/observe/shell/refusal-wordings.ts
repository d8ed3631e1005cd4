// How shells and programs word a refusal. A known wording names the cause well; any other is still a `Complaint`.
import type { CommandRefusal } from '../event.ts';

type Cause = CommandRefusal['cause'];

const raw = String.raw;
const UNKNOWN = '(?:[Uu]n(?:known|recogni[sz]ed|expected|supported)|[Ii]nvalid|[Ii]llegal|[Nn]o such|bad)';
const TOKEN = raw`["'\x60‘’]?([^\s"'\x60‘’,]+)`;

/** The first group is what was refused. */
export const WORDINGS: readonly [cause: Cause, pattern: string][] = [
  ['unquoted', raw`^\S+: no matches found: (.+)$`],
  ['equals', raw`^(?:\(eval\)|zsh):\d+: (\S+) not found$`],
  ['ignored', '^The following paths are (ignored)'],
  ['program', raw`^(?:\(eval\)|\S*sh)(?::\d+)?: command not found: (\S+)$`],
  [
    'program',
    raw`(?:^|[ /])(?:[a-z]*sh|env|xargs|\(eval\)): (?:line \d+: |\d+: )?(?:exec: )?(\S+): (?:command )?not found$`,
  ],
  ['program', raw`(?:^|The term )'(\S+)' is not recognized as `],
  ['program', raw`^(?:\(eval\)|zsh):\d+: no such file or directory: (\S+)$`],
  ['program', raw`^\S*sh: (?:line \d+: )?(\S+): No such file or directory$`],
  ['flag', raw`unknown shorthand flag: '(\w)'`],
  ['flag', raw`(?:illegal|invalid|unknown) option -- '?(\w)'?$`],
  ['flag', `${UNKNOWN} (?:flag|option|switch|argument|predicate)s?:? ${TOKEN}`],
  ['flag', `flag provided but not defined: ${TOKEN}`],
  ['flag', raw`^\S+: (-\S+): unknown primary or operator`],
  ['flag', `${TOKEN}.? is not expected in this context`],
  ['flag', `^Unknown JSON field: ${TOKEN}`],
  ['script', `(?:[Mm]issing script:|Script not found|find a script named) ${TOKEN}`],
  ['script', `No rule to make target ${TOKEN}`],
  ['script', `does not contain recipe ${TOKEN}`],
  ['script', `(?:Task not found:|Could not find task|no task) ${TOKEN}`],
  ['script', raw`(?:Command|Task) ["'](\S+)["'] (?:not found|does not exist)`],
  ['script', "can't open file '([^']+)'"],
  ['subcommand', `(?:[Uu]nknown|[Nn]o such|unrecognized) (?:sub)?command:? ${TOKEN}`],
  ['subcommand', `invalid choice: ${TOKEN}`],
  ['subcommand', raw`^\S+: '(\S+)' is not an? \S+ command`],
  ['subcommand', raw`^go (\S+): unknown command`],
  ['module', raw`^(?:ModuleNotFoundError|ImportError|\S*python[\d.]*): No module named ${TOKEN}`],
  ['module', raw`^(?:Error(?: \[\w+\])?|error): Cannot find (?:module|package) ${TOKEN}`],
];
