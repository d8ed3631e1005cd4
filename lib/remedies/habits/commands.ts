// What a call says about how work is done in this project, and about what the agent had to look up.

import type { CallEvent } from '../../observe/event.ts';
import { certainlyEdits, onlyInspects, SILENT } from '../../observe/shell/programs.ts';
import { parseScript, type Step } from '../../observe/shell/script.ts';
import { isAbsolute } from '../../util/portable-path.ts';
import { wordSet } from '../../util/text.ts';
import { areNames } from '../lessons/tokens.ts';

/** Version control, forges, transfers and process control are the same in every project, and so are we. */
const EVERYWHERE = wordSet(`
  git gh glab tea hg jj svn curl wget kill pkill killall pgrep lsof wait open mktemp read seq source tar atlas spiral-atlas`);
/** Their own name says nothing: what counts is the script or module that they are given. */
const INTERPRETER = /^(?:python[\d.]*|node|deno|bun|ruby|perl|php|(?:ba|z)?sh|npx|bunx)$/;
const ASKS_ABOUT_ITSELF = wordSet('--help -h --version help version doc');
const SUBCOMMAND = /^[a-z][a-z\d:_-]*$/i;
const DOCUMENTATION = /^web-search$|^mcp:.*(?:docs|context7)/i;
const INSIDE_DEPENDENCY = /(?:node_modules\/((?:@[^/]+\/)?[^/.][^/]*)|site-packages\/([^/]+))\/|pkg\/mod\/([^@]+)@/;

export interface Usage {
  /** Without flags and operands, as in `npm run lint`. */
  commands: string[];
  lookups: string[];
}

export function usageIn({ ran = [], searches = [], opened = [] }: CallEvent): Usage {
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

function projectCommand(step: Step): string | undefined {
  const { program, typed, args } = step;
  const movesFiles = certainlyEdits({ ...step, args: [] });
  if (EVERYWHERE.has(program) || SILENT.has(program) || movesFiles || onlyInspects({ ...step, args: [] }))
    return undefined;
  if (args.some((arg) => ASKS_ABOUT_ITSELF.has(arg))) return undefined;
  const isInterpreter = INTERPRETER.test(program);
  const isName = (arg: string, at: number): boolean =>
    SUBCOMMAND.test(arg) || (isInterpreter && at === 0 && /^(?:-m$|\.\/|\w)/.test(arg));
  const names = leading(args.slice(0, 2), isName);
  if (isInterpreter && names.length === 0) return undefined;
  // Such a path holds on one machine, or from one folder.
  if (isAbsolute(typed) || /^(?:~|\.\.)/.test(typed)) return undefined;
  const command = [typed, ...names].join(' ');
  // A rubric looks for these very characters, so quoting or a path that was respelt rules it out.
  return areNames(command) && step.source.includes(command) ? command : undefined;
}

function needResolvedBy({ program, args: [group, action, ...rest] }: Step): string | undefined {
  if (!/^(?:spiral-)?atlas$/.test(program) || group !== 'skills' || action !== 'resolve') return undefined;
  return leading(rest, (arg) => !arg.startsWith('-')).join(' ') || undefined;
}

function leading(args: readonly string[], fits: (arg: string, at: number) => boolean): readonly string[] {
  const end = args.findIndex((arg, at) => !fits(arg, at));
  return end === -1 ? args : args.slice(0, end);
}
