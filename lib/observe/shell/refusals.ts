// Finds the program, script, flag or module that a command was told does not exist.
import { wordSet } from '../../util/text.ts';
import type { CommandRefusal } from '../event.ts';
import type { Workdir } from '../workdir.ts';
import type { Pipeline, PipelineStep } from './parse-script.ts';
import { FINDS, GREPS, onlyInspects } from './programs.ts';

type Cause = CommandRefusal['cause'];

const raw = String.raw;
const UNKNOWN = '(?:[Uu]n(?:known|recogni[sz]ed|expected|supported)|[Ii]nvalid|[Ii]llegal|[Nn]o such|bad)';
const TOKEN = raw`["'\x60‘’]?([^\s"'\x60‘’,]+)`;

/** How programs word a refusal. The first group is what they refused. */
const WORDINGS: readonly [cause: Cause, pattern: string][] = [
  ['unquoted', raw`^\S+: no matches found: (.+)$`],
  ['program', raw`^\S+: command not found: (\S+)$`],
  [
    'program',
    raw`(?:^|[ /])(?:[a-z]*sh|env|xargs|\(eval\)): (?:line \d+: |\d+: )?(?:exec: )?(\S+): (?:command )?not found$`,
  ],
  ['program', raw`^'(\S+)' is not recognized as an internal or external command`],
  ['program', raw`^(?:\(eval\)|zsh):\d+: no such file or directory: (\S+)$`],
  ['program', raw`^\S*sh: (?:line \d+: )?(\S+): No such file or directory$`],
  ['flag', raw`unknown shorthand flag: '(\w)'`],
  ['flag', raw`(?:illegal|invalid|unknown) option -- '?(\w)'?$`],
  ...['flag', 'option', 'switch', 'argument', 'predicate'].map((noun): [Cause, string] => [
    'flag',
    `${UNKNOWN} ${noun}s?:? ${TOKEN}`,
  ]),
  ['flag', `flag provided but not defined: ${TOKEN}`],
  ['flag', raw`^\S+: (-\S+): unknown primary or operator`],
  ['flag', `${TOKEN}.? is not expected in this context`],
  ['flag', `^Unknown JSON field: ${TOKEN}`],
  ['script', `(?:[Mm]issing script:|Script not found|find a script named) ${TOKEN}`],
  ['script', `No rule to make target ${TOKEN}`],
  ['script', `does not contain recipe ${TOKEN}`],
  ['script', `(?:Task not found:|Could not find task|no task) ${TOKEN}`],
  ['script', raw`(?:Command|Task) "(\S+)" (?:not found|does not exist)`],
  ['script', "can't open file '([^']+)'"],
  ['subcommand', `(?:[Uu]nknown|[Nn]o such|unrecognized) (?:sub)?command:? ${TOKEN}`],
  ['subcommand', `invalid choice: ${TOKEN}`],
  ['subcommand', raw`^\S+: '(\S+)' is not an? \S+ command`],
  ['subcommand', raw`^go (\S+): unknown command`],
  ['module', raw`^(?:ModuleNotFoundError|ImportError|\S*python[\d.]*): No module named ${TOKEN}`],
  ['module', raw`^(?:Error(?: \[\w+\])?|error): Cannot find (?:module|package) ${TOKEN}`],
];

/** Programs whose first words choose what runs, and how many such words belong in a key. */
const SUBCOMMAND_DEPTH = new Map([
  ...[
    ...wordSet('git go cargo npm pnpm yarn bun npx bunx uv uvx pip poetry deno dotnet terraform helm brew mise turbo'),
  ].map((name) => [name, 1] as const),
  ...[...wordSet('gh glab docker kubectl aws az gcloud')].map((name) => [name, 2] as const),
]);
const INTERPRETER = /^(?:python[\d.]*|py|pytest|node|tsx|ts-node|bun|deno|uv|poetry|npx)$/;
const PATTERN_OPTION = /^(?:-i?(?:name|path)|-g|--(?:glob|include|exclude))$/;
const LOOKUPS = wordSet('which command type hash where');

export function commandRefusalIn(
  complaints: readonly string[],
  pipelines: readonly Pipeline[],
  workdir: Workdir,
): CommandRefusal | undefined {
  const steps = pipelines.flatMap((pipeline) => pipeline.steps);
  for (const line of complaints) {
    for (const [cause, pattern] of WORDINGS) {
      const named = line.match(pattern)?.[1];
      const reported = cause === 'unquoted' ? named : named?.replace(/[.:]+$/, '');
      const refused = reported ? refusedStep(cause, reported, line, steps) : undefined;
      if (!refused || isDeliberate(cause, refused.step, pipelines, workdir)) continue;
      const program = cause === 'program' ? refused.token : commandName(refused.step, refused.token);
      return {
        cause,
        program: workdir.storedText(program, 80),
        token: workdir.storedText(refused.token, 80),
        command: workdir.storedText(refused.step.source),
      };
    }
  }
  return undefined;
}

/** Finds the step that an error line is about. The step has to hold the refused word, or the line is just output. */
function refusedStep(
  cause: Cause,
  reported: string,
  line: string,
  steps: readonly PipelineStep[],
): { step: PipelineStep; token: string } | undefined {
  const active = steps.filter((step) => !onlyInspects(step));
  const pair = (step: PipelineStep | undefined, token = reported) => step && { step, token };
  const namesIt = (step: PipelineStep): boolean =>
    step.args.some((arg) => arg === reported || reported.endsWith(`/${arg}`));
  switch (cause) {
    case 'program': {
      const direct = steps.find((step) => step.typed === reported || step.wrappers.includes(reported));
      // A package script may have run the missing program, such as `tsc` before the dependencies are installed.
      const runner =
        reported.includes('/') || /bashrc|profile/.test(line)
          ? undefined
          : active.find(({ program }) => /^(?:npm|npx|pnpm|yarn|bunx?|make)$/.test(program));
      return pair(direct ?? runner);
    }
    case 'unquoted': {
      const step = steps.find(({ args }) => args.includes(reported));
      if (!step) return undefined;
      const option = step.args[step.args.indexOf(reported) - 1] ?? '';
      if (reported.startsWith('-') || PATTERN_OPTION.test(option)) return pair(step);
      // All URLs get the one token `?`, since each differs but the mistake is the same.
      if (/\?\w+=/.test(reported)) return pair(step, '?');
      return onlyInspects(step) || step.program === 'rm' ? undefined : pair(step);
    }
    case 'flag': {
      const complainer = /^([\w.-]+): /.exec(line)?.[1];
      const complainerFirst = [
        ...steps.filter(({ program }) => program === complainer),
        ...active,
        ...steps.filter(({ program }) => program === 'git' || GREPS.has(program) || FINDS.has(program)),
      ];
      for (const step of complainerFirst) {
        const token = flagAsTyped(reported, line, step.args);
        if (token) return { step, token };
      }
      return undefined;
    }
    case 'module': {
      const step = active.find(({ program }) => INTERPRETER.test(program));
      // A failed relative import is a bug in the code, so a path counts only if the command itself names it.
      return /^[./]|^[A-Z]:/.test(reported) ? pair(active.find(namesIt)) : pair(step);
    }
    default:
      return pair([...active, ...steps.filter(({ program }) => program === 'git')].find(namesIt));
  }
}

function flagAsTyped(reported: string, line: string, args: readonly string[]): string | undefined {
  if (line.includes('JSON field'))
    return args.some((arg) => arg.split(',').includes(reported)) ? `--json ${reported}` : undefined;
  const bare = reported.replace(/^-+|=.*/g, '');
  if (!/^\w[\w.:-]*$/.test(bare)) return undefined;
  const exact = args.map((arg) => arg.replace(/=.*/s, '')).find((name) => name === `--${bare}` || name === `-${bare}`);
  return (
    exact ??
    (bare.length === 1 && args.some((arg) => /^-[A-Za-z]+$/.test(arg) && arg.includes(bare)) ? `-${bare}` : undefined)
  );
}

/** Whether the agent was only checking that a program is installed, or trying out one that it had just built. */
function isDeliberate(cause: Cause, step: PipelineStep, pipelines: readonly Pipeline[], workdir: Workdir): boolean {
  const others = pipelines.flatMap(({ steps }) => steps).filter((other) => other !== step);
  const namedBy = (other: PipelineStep): boolean => other.args.includes(step.typed);
  if (
    step.typed.includes('/') &&
    (workdir.isTransient(step.typed) || others.some((other) => namedBy(other) && !onlyInspects(other)))
  )
    return true;
  if (step.typed.includes('$')) return true;
  return cause === 'program' && others.some((other) => LOOKUPS.has(other.program) && namedBy(other));
}

function commandName({ program, args }: PipelineStep, refused: string): string {
  const words: string[] = [];
  for (const arg of args.slice(0, SUBCOMMAND_DEPTH.get(program) ?? 0)) {
    if (arg === refused || !/^[a-z][a-z-]*$/.test(arg)) break;
    if (arg !== 'run' || !/^(?:npm|pnpm|yarn|bun)$/.test(program)) words.push(arg);
  }
  return [program, ...words].join(' ');
}
