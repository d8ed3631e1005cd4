// Recognises the pipelines that search files. A grep over another program's output is not such a search.
import { wordSet } from '../../util/text.ts';
import { hasOption, optionValues, type ParsedArguments, splitArguments } from './options.ts';
import type { Pipeline, PipelineStep } from './parse-script.ts';
import { FDS, FILTERS, FINDS, filesShownBy, GREPS, gitCommand, LISTERS, onlyInspects, operandsOf } from './programs.ts';
import { programName } from './wrappers.ts';

export interface ShellSearch {
  program: string;
  patterns: string[];
  paths: string[];
  /** Options and later filters that select other files or another part of the result. */
  narrowing: string[];
  /** What the pipeline prints. `other` is output that has been through a program that we do not know. */
  prints: 'matches' | 'counts' | 'nothing' | 'other';
}

const SHARED_VALUED = '-e -f -A -B -C -m --regexp --file --max-count --after-context --before-context';
const GREP_VALUED = wordSet(`${SHARED_VALUED} -d -D --include --exclude --exclude-dir --include-dir --label`);
const RG_VALUED =
  wordSet(`${SHARED_VALUED} -g -t -T -j -M -d -r -E --context --glob --iglob --type --type-not --type-add
  --max-depth --max-columns --max-filesize --sort --sortr --replace --color --threads --encoding --ignore-file`);
const FD_VALUED = wordSet(
  '-e -t -d -E -S -j -c --extension --type --max-depth --exclude --size --changed-within --color',
);
const COSMETIC = wordSet('-r -R -n -H -h -I -s -E --recursive --line-number --color --no-heading -e --regexp');
const ABOUT_ITSELF = wordSet('--version --help -V -h');
const FIND_NAME_TEST = /^-i?(?:name|path|wholename|regex)$/;

export function searchIn({ steps }: Pipeline): ShellSearch | undefined {
  let search: ShellSearch | undefined;
  /** The files whose names or contents are flowing down the pipe. */
  let source: string[] | undefined;
  for (const [position, step] of steps.entries()) {
    const found = searchBy(step, position > 0 && !step.wrappers.includes('xargs'));
    const own = found && { ...found, program: step.cmdlet ?? found.program };
    // Code in brackets has no value that we know, so only its text tells two searches apart.
    if (own && step.cmdlet && step.source.includes('(')) own.narrowing.push(step.source);
    if (own && own.paths.length === 0 && position > 0) {
      // This step searches the text in the pipe or, behind xargs, the files that the pipe names.
      const takesNames = step.wrappers.includes('xargs');
      // `Get-ChildItem -Recurse | Where-Object Name -like x` seeks `x`.
      if (search?.patterns.length === 0 && step.cmdlet && !takesNames) search.patterns = own.patterns;
      if (search && !takesNames) narrow(search, step, own.prints);
      else if (search)
        search = {
          ...own,
          paths: search.paths,
          narrowing: [...own.narrowing, ...search.patterns, ...search.narrowing],
        };
      else if (takesNames || source) search = { ...own, paths: source ?? ['.'] };
    } else if (own) {
      search = own;
    } else if (search) {
      if (step.wrappers.includes('xargs') && !onlyInspects(step)) return undefined;
      const filters = FILTERS.has(step.program) && !step.wrappers.includes('xargs');
      narrow(search, step, !filters ? 'other' : step.program === 'wc' ? 'counts' : search.prints);
    } else {
      source = sourceOf(step) ?? (FILTERS.has(step.program) ? source : undefined);
    }
  }
  return search && search.paths.length === 0 ? { ...search, paths: ['.'] } : search;
}

function narrow(search: ShellSearch, step: PipelineStep, prints: ShellSearch['prints']): void {
  if (search.prints === 'matches') search.prints = prints;
  if (step.program !== 'head') search.narrowing.push(step.source);
}

function sourceOf(step: PipelineStep): string[] | undefined {
  const git = gitCommand(step);
  if (git?.name === 'ls-files') return [git.folder ?? '.'];
  if (LISTERS.has(step.program)) return operandsOf(step).length > 0 ? operandsOf(step) : ['.'];
  const files = filesShownBy(step);
  return files.length > 0 ? files : undefined;
}

function searchBy(step: PipelineStep, piped: boolean): ShellSearch | undefined {
  const { program, args } = step;
  if (args.length === 1 && ABOUT_ITSELF.has(args[0] as string)) return undefined;
  if (GREPS.has(program)) return grepSearch(step, piped);
  if (FINDS.has(program)) return onlyInspects(step) ? findSearch(step) : undefined;
  if (FDS.has(program)) return fdSearch(step);
  if (program === 'findstr') return findstrSearch(step, piped);
  const git = gitCommand(step);
  if (git?.name !== 'grep') return undefined;
  const parsed = splitArguments(git.args, GREP_VALUED);
  const search = patternSearch('git grep', parsed);
  return search && { ...search, paths: search.paths.length > 0 ? search.paths : [git.folder ?? '.'] };
}

function grepSearch(step: PipelineStep, piped: boolean): ShellSearch | undefined {
  const { program, args, input } = step;
  const parsed = splitArguments(args, program === 'rg' ? RG_VALUED : GREP_VALUED);
  if (program === 'rg' && hasOption(parsed, '--files')) {
    const paths = parsed.operands.length > 0 ? parsed.operands : ['.'];
    return {
      program,
      patterns: optionValues(parsed, '-g', '--glob', '--iglob'),
      paths,
      narrowing: [],
      prints: 'matches',
    };
  }
  const search = patternSearch(program, parsed);
  if (!search) return undefined;
  search.paths = search.paths.filter((path) => path !== '-' && path !== '{}');
  if (search.paths.some((path) => path.startsWith('<('))) return undefined;
  if (search.paths.length > 0) return search;
  if (input) return input.file ? { ...search, paths: [input.file] } : undefined;
  const recursive = !program.endsWith('grep') || hasOption(parsed, '-r', '-R', '--recursive');
  return piped || recursive || step.wrappers.includes('xargs') ? search : undefined;
}

function patternSearch(program: string, parsed: ParsedArguments): ShellSearch | undefined {
  const flagged = optionValues(parsed, '-e', '--regexp', '-f', '--file');
  const patterns = flagged.length > 0 ? flagged : parsed.operands.slice(0, 1);
  if (patterns.length === 0) return undefined;
  const narrowing = parsed.options
    .filter(({ name }) => !COSMETIC.has(name))
    .map(({ name, value }) => (value === undefined ? name : `${name}=${value}`));
  const quiet = hasOption(parsed, '-q', '--quiet', '--silent');
  const prints = quiet ? 'nothing' : hasOption(parsed, '-c', '--count') ? 'counts' : 'matches';
  return { program, patterns, paths: parsed.operands.slice(flagged.length > 0 ? 0 : 1), narrowing, prints };
}

function findSearch(step: PipelineStep): ShellSearch {
  const args = step.args.filter((arg, at) => at > 0 || !/^-[HLPE]$/.test(arg));
  const expressionAt = args.findIndex((arg) => /^[-(!]/.test(arg));
  const roots = expressionAt === -1 ? args : args.slice(0, expressionAt);
  const paths = roots.length > 0 ? roots : ['.'];
  const expression = args.slice(roots.length);
  const execAt = expression.findIndex((arg) => arg.startsWith('-exec'));
  const executed = programName(expression[execAt + 1] ?? '');
  if (execAt !== -1 && GREPS.has(executed)) {
    const grep = grepSearch({ ...step, program: executed, args: expression.slice(execAt + 2, -1) }, true);
    if (grep) return { ...grep, paths, narrowing: [...grep.narrowing, ...expression.slice(0, execAt)] };
  }
  const patterns = expression.filter(
    (_, at) =>
      FIND_NAME_TEST.test(expression[at - 1] ?? '') &&
      !/^(?:!|-not)$/.test(expression[at - 2] ?? '') &&
      expression[at + 1] !== '-prune',
  );
  return { program: step.program, patterns, paths, narrowing: expression, prints: execAt === -1 ? 'matches' : 'other' };
}

/** Windows' `findstr` has options such as `/s` (`//s` in Git Bash), and seeks each word of its pattern. */
function findstrSearch({ program, args }: PipelineStep, piped: boolean): ShellSearch | undefined {
  const isOption = (arg: string): boolean => /^(?:\/\/?|-)(?:[a-z]{1,8}$|[a-z]:)/i.test(arg);
  const options = args.filter(isOption).map((arg) => arg.replace(/^\W+/, ''));
  const operands = args.filter((arg) => !isOption(arg));
  const phrases = options.flatMap((option) => (/^[cg]:/i.test(option) ? option.slice(2) : []));
  const patterns = phrases.length > 0 ? phrases : (operands.shift()?.split(' ') ?? []);
  if (patterns.length === 0 || (operands.length === 0 && !piped)) return undefined;
  const narrowing = options.map((option) => option.toLowerCase()).filter((option) => !/^(?:n$|c:)/.test(option));
  return { program, patterns, paths: operands, narrowing, prints: 'matches' };
}

function fdSearch({ program, args }: PipelineStep): ShellSearch {
  const execAt = args.findIndex((arg) => /^(?:-[xX]|--exec(?:-batch)?)$/.test(arg));
  const parsed = splitArguments(execAt === -1 ? args : args.slice(0, execAt), FD_VALUED);
  const [pattern, ...paths] = parsed.operands;
  return {
    program,
    patterns: pattern ? [pattern] : optionValues(parsed, '-e', '--extension').map((extension) => `*.${extension}`),
    paths: paths.length > 0 ? paths : ['.'],
    narrowing: args.filter((arg) => arg !== pattern),
    prints: execAt === -1 ? 'matches' : 'other',
  };
}
