// Finds the word that a command was refused for, and who refused it.
import { wordSet } from '../../util/text.ts';
import type { CommandRefusal } from '../event.ts';
import type { Workdir } from '../workdir.ts';
import { isCheck, programAt, typedWords } from './command-words.ts';
import type { PipelineStep } from './parse-script.ts';
import { FINDS, GREPS, onlyInspects } from './programs.ts';
import { WORDINGS } from './refusal-wordings.ts';
import type { ShellRun } from './shell-run.ts';
import { programName } from './wrappers.ts';

type Cause = CommandRefusal['cause'];
/** `program` is set where the speaker is not the step's own program. */
type Refused = Pick<CommandRefusal, 'token' | 'isUntyped'> & { step: PipelineStep; cause?: Cause; program?: string };

/** Programs whose first words choose what runs, and how many such words belong in a key. */
const SUBCOMMAND_DEPTH = new Map([
  ...[
    ...wordSet('git go cargo npm pnpm yarn bun npx bunx uv uvx pip poetry deno dotnet terraform helm brew mise turbo'),
  ].map((name) => [name, 1] as const),
  ...[...wordSet('gh glab docker kubectl aws az gcloud')].map((name) => [name, 2] as const),
]);
const INTERPRETER = /^(?:python[\d.]*|py|pytest|node|tsx|ts-node|bun|deno|uv|poetry|npx)$/;
const SCRIPT_RUNNER = /^(?:npm|npx|pnpm|yarn|bunx?|make)$/;
const PATTERN_OPTION = /^(?:-i?(?:name|path)|-g|--(?:glob|include|exclude))$/;
const LOOKUPS = wordSet('which command type hash where');
const CMDLET =
  /^(?:Get|Set|New|Remove|Select|Where|ForEach|Sort|Test|Invoke|Write|Out|Copy|Move|Start|Stop|Format|Measure)-[A-Z]\w+$/;
/** What an agent types to see how its own program takes a wrong flag. */
const PLACEHOLDER = /^-*(?:foo|bar|baz|bogus|nope|invalid|unknown|nonexistent|not-a|no-such|bad|xyz)(?![a-z])/;

export function commandRefusalIn(
  run: ShellRun,
): { refusal: CommandRefusal; step: PipelineStep; line: string } | undefined {
  const { complaints, pipelines, start } = run;
  const steps = pipelines.flatMap((pipeline) => pipeline.steps);
  for (const line of complaints) {
    for (const [worded, refused] of readingsOf(line, steps, run)) {
      const { step, token, isUntyped, cause = worded } = refused;
      if (isDeliberate(cause, refused, steps, start)) continue;
      const program = refused.program ?? (cause === 'program' ? token : commandName(step, cause, token));
      const [shown, command] = [start.storedText(token, 80), start.storedText(step.withoutData)];
      return {
        refusal: { cause, program: start.storedText(program, 80), token: shown, isUntyped, command },
        step,
        line,
      };
    }
  }
  return undefined;
}

function* readingsOf(line: string, steps: readonly PipelineStep[], run: ShellRun): Generator<[Cause, Refused]> {
  const mangled = steps.find((step) => lostBackslashes(step, line));
  if (mangled) yield ['backslashes', { step: mangled, token: '\\', program: 'shell' }];
  for (const [cause, pattern] of WORDINGS) {
    const named = line.match(pattern)?.[1];
    const reported = cause === 'unquoted' ? named : named?.replace(/[.:]+$/, '');
    const refused = reported && refusedStep(cause, reported, line, steps, run);
    if (refused) yield [cause, refused];
  }
}

/** Whether the line quotes one of the step's words as the shell left it, with its unquoted backslashes eaten. */
function lostBackslashes({ source }: PipelineStep, line: string): boolean {
  const isEaten = (word: string): boolean =>
    /^[^"']*[\w:.]\\[\w.][^"']*$/.test(word) && line.includes(word.replaceAll('\\', ''));
  return source.includes('\\') && typedWords(source).some(isEaten);
}

/** Finds the step that an error line is about. The step has to hold the refused word, or the line is just output. */
function refusedStep(
  cause: Cause,
  token: string,
  line: string,
  steps: readonly PipelineStep[],
  run: ShellRun,
): Refused | undefined {
  const active = steps.filter((step) => !onlyInspects(step));
  const at = (step: PipelineStep | undefined, more?: Partial<Refused>) => step && { step, token, ...more };
  const namesIt = ({ args }: PipelineStep): boolean => args.some((arg) => arg === token || token.endsWith(`/${arg}`));
  switch (cause) {
    case 'program': {
      const direct = steps.find((step) => step.typed === token || step.wrappers.includes(token));
      if (run.isPowerShell && direct) return at(direct, { program: 'PowerShell' });
      if (direct) return at(direct, CMDLET.test(token) ? { cause: 'cmdlet', program: 'shell' } : {});
      // A package script may have run the missing program, such as `tsc` before the dependencies are installed.
      if (token.includes('/') || /shrc|profile|^(?:\(eval\)|zsh)/.test(line)) return undefined;
      return at(
        active.find(({ program }) => SCRIPT_RUNNER.test(program)),
        { isUntyped: true },
      );
    }
    case 'equals':
      return at(
        steps.find(({ args }) => args.includes(`=${token}`)),
        { token: `=${token}` },
      );
    case 'ignored': {
      const listed = run.result.text.split(line)[1]?.split('\n', 2)[1]?.trim() ?? '';
      const adding = steps.find(({ program, args }) => program === 'git' && args.includes('add'));
      const paths = adding?.args.slice(adding.args.indexOf('add') + 1).filter((arg) => !arg.startsWith('-')) ?? [];
      const isTyped = listed !== '' && paths.some((path) => `/${path}/`.includes(`/${listed}/`));
      return isTyped || paths.length === 1 ? at(adding, { token: isTyped ? listed : paths[0] }) : undefined;
    }
    case 'unquoted': {
      const step = steps.find(({ args }) => args.includes(token));
      if (!step) return undefined;
      const option = step.args[step.args.indexOf(token) - 1] ?? '';
      if (token.startsWith('-') || PATTERN_OPTION.test(option)) return at(step);
      // All URLs get the one token `?`, since each differs but the mistake is the same.
      if (/\?\w+=/.test(token)) return at(step, { token: '?' });
      return onlyInspects(step) || step.program === 'rm' ? undefined : at(step);
    }
    case 'flag':
      return refusedFlag(token, line, steps, run.result.text);
    case 'module': {
      // A failed relative import is a bug in the code, so a path counts only if the command itself names it.
      if (/^[./]|^[A-Z]:/.test(token)) return at(active.find(namesIt));
      const step = active.find(({ program }) => INTERPRETER.test(program));
      // A check that misses many modules has one cause, which the names of the modules would only hide.
      const others = run.complaints.filter((other) => other !== line && /module|package/i.test(other));
      if (!step || (isCheck(step.withoutData) && others.length > 0)) return undefined;
      return at(step, { isUntyped: step.source.split(/[^\w@./-]+/).includes(token) ? undefined : true });
    }
    default: {
      const wrapped = steps.find(({ typed, wrappers }) => typed === token && wrappers.length > 0);
      if (wrapped && cause === 'subcommand') return at(wrapped, { program: wrapped.wrappers.at(-1) });
      return at([...active, ...steps.filter(({ program }) => program === 'git')].find(namesIt));
    }
  }
}

/** Blames the program that signs the line or the usage text. That may be a wrapper, or one behind a runner. */
function refusedFlag(
  reported: string,
  line: string,
  steps: readonly PipelineStep[],
  output: string,
): Refused | undefined {
  const [, usage, usageOf] = /^\s*(?:ERROR: )?usage:\s+([a-z][\w.-]{0,30})(?: ([a-z][\w-]*))?/im.exec(output) ?? [];
  const signer = /^(?:\S*\/)?(?!error|fatal|warning)([a-z][\w.-]{0,30}): /.exec(line)?.[1] ?? usage;
  // A hook may have put the wrapper in front, so the agent need not have typed it.
  const wrapped = steps.find(({ program }) => program === usageOf && program !== usage);
  if (wrapped) {
    const token = flagAsTyped(reported, line, wrapped.args) ?? wrapped.program;
    return { step: wrapped, token, cause: 'wrapped', program: `${usage} ${usageOf}` };
  }
  const signerFirst = [
    ...steps.filter(({ program, args }) => signer && (program === signer || args.includes(signer))),
    ...steps.filter((step) => !onlyInspects(step)),
    ...steps.filter(({ program }) => program === 'git' || GREPS.has(program) || FINDS.has(program)),
  ];
  for (const step of signerFirst) {
    const token = flagAsTyped(reported, line, step.args);
    if (!token) continue;
    const name = commandName(step, 'flag', token);
    const isOther =
      signer &&
      !name.split(/[ /]/).includes(signer) &&
      !SCRIPT_RUNNER.test(signer) &&
      (usage || step.args.includes(signer));
    return { step, token, program: isOther ? signer : name };
  }
  return undefined;
}

function flagAsTyped(reported: string, line: string, args: readonly string[]): string | undefined {
  if (line.includes('JSON field'))
    return args.some((arg) => arg.split(',').includes(reported)) ? `--json ${reported}` : undefined;
  const bare = reported.replace(/^-+|=.*/g, '');
  if (!/^\w[\w.:-]*$/.test(bare)) return undefined;
  const exact = args.map((arg) => arg.replace(/=.*/s, '')).find((name) => name === `--${bare}` || name === `-${bare}`);
  if (exact || bare.length > 1) return exact;
  // One letter may be from a group such as `-oP`, or from a word such as `-name` that the program took for a group.
  const groups = args.filter((arg) => /^-[A-Za-z]+$/.test(arg) && arg.includes(bare));
  const group = groups.find((arg) => arg[1] === bare) ?? groups[0];
  return group && (/^-[a-z]{4,}$/.test(group) ? group : `-${bare}`);
}

/** Whether the agent was only checking that a program is installed, or trying out one of its own. */
function isDeliberate(
  cause: Cause,
  { step, token }: Refused,
  steps: readonly PipelineStep[],
  workdir: Workdir,
): boolean {
  const others = steps.filter((other) => other !== step);
  const namedBy = (other: PipelineStep): boolean => other.args.includes(step.typed);
  if (
    step.typed.includes('/') &&
    (workdir.isTransient(step.typed) || others.some((other) => namedBy(other) && !onlyInspects(other)))
  )
    return true;
  if (step.typed.includes('$') || (cause === 'flag' && PLACEHOLDER.test(token) && /\/|\.\w+ /.test(step.source)))
    return true;
  return cause === 'program' && others.some((other) => LOOKUPS.has(other.program) && namedBy(other));
}

/** Names the program with its subcommands. A flag goes to the program behind any runner, or to an interpreter's script. */
function commandName(step: PipelineStep, cause: Cause, refused: string): string {
  const all = [step.program, ...step.args];
  const inner = programAt(all);
  const isPassedOn = (cause === 'flag' || cause === 'subcommand') && !all.slice(0, inner + 1).includes(refused);
  const [typed = '', ...args] = isPassedOn ? all.slice(inner) : all;
  const program = programName(typed);
  if (
    isPassedOn &&
    INTERPRETER.test(program) &&
    /^[\w./-]+\.(?:[cm]?[jt]s|py)$/.test(args[0] ?? '') &&
    args[0] !== refused &&
    program !== 'pytest'
  )
    return `${program} ${args[0]}`;
  const words: string[] = [];
  for (const arg of args.slice(0, SUBCOMMAND_DEPTH.get(program) ?? 0)) {
    if (arg === refused || !/^[a-z][a-z-]*$/.test(arg)) break;
    if (arg !== 'run' || !/^(?:npm|pnpm|yarn|bun)$/.test(program)) words.push(arg);
    // The flags after `run <script>` are the script's.
    else if (cause === 'flag' && args[1] && args[1] !== refused && !args[1].startsWith('-')) words.push(arg, args[1]);
  }
  return [program, ...words].join(' ');
}
