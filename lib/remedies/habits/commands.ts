// Extracts from a call the project's commands that it ran, and what the agent had to look up.

import type { CallEvent } from '../../observe/event.ts';
import { type PipelineStep, parseScript } from '../../observe/shell/parse-script.ts';
import { certainlyEdits, gitCommand, onlyInspects, SILENT_PROGRAMS } from '../../observe/shell/programs.ts';
import { areSafeNames } from '../../pain/safe-tokens.ts';
import { isAbsolute } from '../../util/portable-path.ts';
import { wordSet } from '../../util/text.ts';

/** Programs that say nothing about a project: version control, git hosts, transfers, process control and atlas. */
const GENERIC_PROGRAMS = wordSet(`
  git gh glab tea hg jj svn curl wget kill pkill killall pgrep lsof wait open mktemp read seq source tar atlas spiral-atlas`);
/** The generic programs whose commands can still be steps of a procedure. */
const SERVICE_PROGRAMS = wordSet('git gh glab tea hg jj svn curl');
/** Matches interpreters. Their command counts only together with the script or module that they run. */
const INTERPRETER = /^(?:python[\d.]*|node|deno|bun|ruby|perl|php|(?:ba|z)?sh|npx|bunx)$/;
const HELP_ARGUMENTS = wordSet('--help -h --version help version doc');
const SUBCOMMAND = /^[a-z][a-z\d:_-]*$/i;
const DOCUMENTATION = /^web-search$|^mcp:.*(?:docs|context7)/i;
const INSIDE_DEPENDENCY = /(?:node_modules\/((?:@[^/]+\/)?[^/.][^/]*)|site-packages\/([^/]+))\/|pkg\/mod\/([^@]+)@/;

/** The project's commands that a call ran, without flags and operands, and the docs and packages it looked up. */
export function commandsAndLookupsIn(call: CallEvent): { commands: string[]; lookups: string[] } {
  const { ran = [], searches = [], opened = [] } = call;
  const steps = ran.flatMap((command) => parseScript(command).pipelines[0]?.steps[0] ?? []);
  return {
    commands: steps.flatMap((step) => projectCommand(step) ?? []),
    lookups: [
      ...searches.filter(({ channel }) => DOCUMENTATION.test(channel)).map(({ query }) => query),
      ...opened.flatMap((path) => INSIDE_DEPENDENCY.exec(path)?.slice(1).find(Boolean) ?? []),
      ...steps.flatMap((step) => needResolvedBy(step) ?? []),
    ],
  };
}

/** Names what a call did, in up to three words: the project's commands, and those of git, a git host or an MCP server. */
export function jobsIn({ ran, tool, status }: CallEvent): string[] {
  if (!ran) return status === 'ok' && /^mcp[\w.:-]{1,100}$/.test(tool) ? [tool] : [];
  const steps = ran.flatMap((command) => parseScript(command).pipelines[0]?.steps[0] ?? []);
  return steps.flatMap((step) => projectCommand(step) ?? serviceCommand(step) ?? []);
}

function serviceCommand(step: PipelineStep): string | undefined {
  const { program, args } = step;
  if (!SERVICE_PROGRAMS.has(program) || args.some((arg) => HELP_ARGUMENTS.has(arg))) return undefined;
  const git = gitCommand(step)?.name;
  if (git === 'status' || git === 'diff') return undefined;
  const names = git === undefined ? args.slice(0, 2) : [git];
  // A call of a git host's API is named by the last word of its path, as in `gh api comments`.
  const path = names[0] === 'api' ? args.find((arg) => /^[^\s=]*\//.test(arg)) : undefined;
  if (path)
    names[1] =
      path
        .split('?')[0]
        ?.split('/')
        .findLast((part) => /^[a-z_]+$/.test(part)) ?? '';
  const job = [program, ...takeWhile(names, (name) => SUBCOMMAND.test(name))].join(' ');
  return areSafeNames(job) ? job : undefined;
}

function projectCommand(step: PipelineStep): string | undefined {
  const { program, typed, args } = step;
  const movesFiles = certainlyEdits({ ...step, args: [] });
  if (
    GENERIC_PROGRAMS.has(program) ||
    SILENT_PROGRAMS.has(program) ||
    movesFiles ||
    onlyInspects({ ...step, args: [] })
  )
    return undefined;
  if (args.some((arg) => HELP_ARGUMENTS.has(arg))) return undefined;
  const isInterpreter = INTERPRETER.test(program);
  const isName = (arg: string, at: number): boolean =>
    SUBCOMMAND.test(arg) || (isInterpreter && at === 0 && /^(?:-m$|\.\/|\w)/.test(arg));
  const names = takeWhile(args.slice(0, 2), isName);
  if (isInterpreter && names.length === 0) return undefined;
  // A program named by such a path works on one machine only, or from one folder only.
  if (isAbsolute(typed) || /^(?:~|\.\.)/.test(typed)) return undefined;
  const command = [typed, ...names].join(' ');
  // An evaluation case looks for these exact characters, so the command must have been typed exactly so.
  return areSafeNames(command) && step.source.includes(command) ? command : undefined;
}

function needResolvedBy({ program, args: [group, action, ...rest] }: PipelineStep): string | undefined {
  if (!/^(?:spiral-)?atlas$/.test(program) || group !== 'skills' || action !== 'resolve') return undefined;
  return takeWhile(rest, (arg) => !arg.startsWith('-')).join(' ') || undefined;
}

function takeWhile(args: readonly string[], fits: (arg: string, at: number) => boolean): readonly string[] {
  const end = args.findIndex((arg, at) => !fits(arg, at));
  return end === -1 ? args : args.slice(0, end);
}
