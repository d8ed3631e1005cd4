// What common programs do to files.
import { wordSet } from '../../util/text.ts';
import { hasOption, splitArguments } from './options.ts';
import type { PipelineStep } from './parse-script.ts';

export const GREPS = wordSet('grep egrep fgrep ggrep zgrep ugrep ug rg ag ack');
export const FINDS = wordSet('find gfind bfs');
export const FDS = wordSet('fd fdfind');
export const LISTERS = wordSet('ls tree eza exa');
/** Programs that pass text along a pipe, changed but still about the same thing. */
export const FILTERS = wordSet('head tail sort uniq cut tr sed awk wc cat tee column nl tac rev jq less more');
/** Programs that print nothing when they succeed. */
export const SILENT_PROGRAMS = wordSet(
  'cd pushd popd export set unset local true false : test [ sleep mkdir touch rm mv cp chmod ln exit shopt',
);

/** Options that take a value, for programs whose operands are the files that they show. */
const READERS = new Map<string, ReadonlySet<string>>([
  ...['cat', 'bat', 'nl', 'tac', 'less', 'more', 'wc', 'strings', 'zcat'].map((name) => [name, wordSet('')] as const),
  ['head', wordSet('-n -c')],
  ['tail', wordSet('-n -c')],
  ['sed', wordSet('-e -f')],
  ['awk', wordSet('-F -v -f')],
]);
const INSPECTORS = wordSet(`
  echo printf pwd which type command whoami date stat file du df diff cmp od xxd basename dirname realpath readlink
  ps env printenv uname cd pushd popd export set unset true false : test [ sleep exit return break continue pgrep lsof where
  findstr Select-Object Select-String Where-Object Sort-Object Measure-Object Format-Table Format-List Out-String Out-Null
  Get-ChildItem Get-Content Get-Item Get-Command Get-Process Test-Path Write-Host Write-Output`);
const VIEWERS = [GREPS, FDS, LISTERS, FILTERS, READERS, INSPECTORS];
const EDITORS = wordSet('mv rm cp touch patch ln rmdir unzip');
const GIT_READERS = wordSet(
  'status log diff show grep blame branch ls-files ls-tree rev-parse cat-file remote describe shortlog reflog',
);
const GIT_EDITORS = wordSet(
  'apply am checkout switch restore reset revert merge rebase pull cherry-pick stash mv rm clean',
);
const GIT_VALUED = wordSet('-C -c --git-dir --work-tree');

/** Finds git's subcommand. `git -C x grep y` gives the name `grep`, the arguments `[y]` and the folder `x`. */
export function gitCommand({
  program,
  args,
}: PipelineStep): { name: string; args: string[]; folder?: string } | undefined {
  if (program !== 'git') return undefined;
  let at = 0;
  let folder: string | undefined;
  while (args[at]?.startsWith('-')) {
    if (args[at] === '-C') folder = args[at + 1];
    at += GIT_VALUED.has(args[at] as string) ? 2 : 1;
  }
  return { name: args[at] ?? '', args: args.slice(at + 1), folder };
}

function editsInPlace({ program, args }: PipelineStep): boolean {
  return (
    (program === 'sed' || program === 'gsed' || program === 'perl') &&
    args.some((arg) => /^-[a-zE]*i|^--in-place/.test(arg))
  );
}

/** The files whose contents a step prints. */
export function filesShownBy(step: PipelineStep): string[] {
  const valued = READERS.get(step.program);
  if (!valued || editsInPlace(step)) return [];
  const parsed = splitArguments(step.args, valued);
  const startsWithScript = (step.program === 'sed' || step.program === 'awk') && !hasOption(parsed, '-e', '-f');
  return [...parsed.operands.slice(startsWithScript ? 1 : 0), ...(step.input?.file ? [step.input.file] : [])];
}

export function operandsOf({ args }: PipelineStep): string[] {
  return args.filter((arg) => !arg.startsWith('-'));
}

/** Whether a step only shows what is already there. */
export function onlyInspects(step: PipelineStep): boolean {
  const { program, args } = step;
  if (editsInPlace(step) || program === 'tee') return false;
  if (FINDS.has(program))
    return args.every((arg, at) => arg !== '-delete' && (!/^-exec/.test(arg) || isViewer(args[at + 1] ?? '')));
  return isViewer(program) || GIT_READERS.has(gitCommand(step)?.name ?? '');
}

function isViewer(program: string): boolean {
  return VIEWERS.some((names) => names.has(program));
}

export function certainlyEdits(step: PipelineStep): boolean {
  const { program, args } = step;
  return (
    editsInPlace(step) ||
    EDITORS.has(program) ||
    GIT_EDITORS.has(gitCommand(step)?.name ?? '') ||
    args.some((arg) => arg === '--fix' || arg === '--write')
  );
}

/** Whether a step puts other code in the checkout, by editing it in place or through git. */
export function rewritesCode(step: PipelineStep): boolean {
  return editsInPlace(step) || step.program === 'patch' || GIT_EDITORS.has(gitCommand(step)?.name ?? '');
}

/** Whether a step runs a script that the command itself holds, as `python3 -c` does. */
export function runsInlineScript({ program, args, input }: PipelineStep): boolean {
  const isInterpreter = /^(?:python[\d.]*|py|node|bun|deno|tsx|ruby|perl|php)$/.test(program);
  return isInterpreter && (args.some((arg) => /^(?:-[cepr]?|--eval|eval)$/.test(arg)) || (!!input && !input.file));
}

/** The paths that a step creates. */
export function pathsMadeBy(step: PipelineStep): string[] {
  const made = ['mkdir', 'touch', 'tee'].includes(step.program) ? operandsOf(step) : [];
  return [...made, ...step.outputs];
}
