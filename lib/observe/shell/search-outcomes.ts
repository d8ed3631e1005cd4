// Works out each search's outcome from a compound command's one output. Literal `echo`s mark which part each printed.

import type { ToolResult } from '../../hosts/activity.ts';
import type { SearchOutcome } from '../event.ts';
import type { Pipeline } from './parse-script.ts';
import { onlyInspects, SILENT_PROGRAMS } from './programs.ts';
import type { ShellSearch } from './searches.ts';

interface SearchOutput {
  outcome: SearchOutcome;
  lines: string[];
}

const COMPLAINT =
  /^(?:(?:\S*\/)?(?:[a-z]?grep|rg|g?find|bfs|fd|xargs|cat|ls|sed|head|tail|fatal|zsh|(?:ba)?sh|\(eval\)|FINDSTR|Select-String|Get-(?:ChildItem|Content|Item)|(?:Set|Push)-Location)(?::\w+)*: |usage: )/;
const HARMLESS_COMPLAINT =
  /Permission denied|is denied|Operation not permitted|Is a directory|[Bb]inary file|Broken pipe/;
const CRASH =
  /^(?:thread '.*' panicked|.{0,60}(?:Segmentation fault|core dumped|Bus error|Abort trap)|.{0,40}\d Killed)/m;
const WILL_NOT_START =
  /^(?:\S*sh: (?:line \d+: )?|(?:zsh|\(eval\)):\d+: )?(?:\S*\/)?(?:rg|[a-z]?grep|find|bfs|fd): (?:cannot execute|Exec format error|error while loading shared|\S+: version .+ not found)|^dyld\S*: Library not loaded/m;
/** The exit codes of a process ended by SIGILL, SIGABRT, SIGBUS, SIGKILL or SIGSEGV. */
const CRASH_EXIT_CODES = [132, 134, 135, 137, 139];
const TIMEOUT_EXIT_CODE = 124;
const MAX_LINES = 2000;

export function attributeOutput(
  pipelines: readonly Pipeline[],
  searches: ReadonlyMap<Pipeline, ShellSearch>,
  result: ToolResult,
): Map<Pipeline, SearchOutput> {
  const all = (outcome: SearchOutcome): Map<Pipeline, SearchOutput> =>
    new Map([...searches.keys()].map((pipeline) => [pipeline, { outcome, lines: [] }]));
  const fault = faultOf(result);
  if (fault) {
    const nothingElseIsSlow = pipelines.every(({ steps }) =>
      steps.every((step) => onlyInspects(step) && step.program !== 'sleep'),
    );
    return all(nothingElseIsSlow ? fault : 'unknown');
  }
  const outcomes = all('unknown');
  if (result.status !== 'ok' && result.status !== 'failed') return outcomes;

  const lines = result.text.split('\n', MAX_LINES).map((line) => line.trim());
  let start = 0;
  let group: Pipeline[] = [];
  /** A pipeline after `&&` may not have run, unless something shows that it did. */
  let mayNotHaveRun = false;
  const attributeGroup = (end: number, isLast: boolean): void => {
    const printed = lines.slice(start, end).filter(Boolean);
    const isOnlyPrinter = group.filter((pipeline) => !isQuiet(pipeline)).length === 1;
    for (const pipeline of group) {
      const search = searches.get(pipeline);
      if (!search) continue;
      const decidesExit = isLast && pipeline === pipelines.at(-1);
      const outcome = outcomeOf(search, pipeline, printed, isOnlyPrinter, isLast ? result : undefined, decidesExit);
      outcomes.set(pipeline, { outcome: mayNotHaveRun && outcome === 'empty' ? 'unknown' : outcome, lines: printed });
      const guardsNext = pipelines[pipelines.indexOf(pipeline) + 1]?.joinedBy === '&&';
      mayNotHaveRun ||= outcome !== 'hit' && pipeline.steps.length === 1 && guardsNext;
    }
    group = [];
  };
  for (const pipeline of pipelines) {
    const marker = markerOf(pipeline);
    const at = marker ? lines.indexOf(marker, start) : -1;
    if (at !== -1) {
      attributeGroup(at, false);
      start = at + 1;
      mayNotHaveRun = false;
    } else if (marker === undefined) {
      group.push(pipeline);
    }
  }
  const mayHaveFailed = (pipeline: Pipeline): boolean => !searches.has(pipeline) && pipeline.steps[0]?.program !== 'cd';
  const firstSearch = group.findIndex((pipeline) => searches.has(pipeline));
  mayNotHaveRun ||=
    result.status === 'failed' &&
    group[firstSearch]?.joinedBy === '&&' &&
    group.slice(0, firstSearch).some(mayHaveFailed);
  attributeGroup(lines.length, true);
  return outcomes;
}

function faultOf({ status, exitCode, text }: ToolResult): 'timeout' | 'crash' | undefined {
  if (status === 'timeout' || exitCode === TIMEOUT_EXIT_CODE) return 'timeout';
  // A program that cannot start is recognised by its message, since behind a pipe the command still succeeds.
  if (text.length < 500 && WILL_NOT_START.test(text)) return 'crash';
  return status === 'failed' && (CRASH_EXIT_CODES.includes(exitCode ?? 0) || CRASH.test(text.slice(0, 500)))
    ? 'crash'
    : undefined;
}

/** What a plain `echo` prints. */
function markerOf({ steps, captured, uncertain }: Pipeline): string | undefined {
  const [step] = steps;
  if (steps.length !== 1 || step?.program !== 'echo' || captured || uncertain) return undefined;
  const words = step.args[0] === '-e' ? step.args.slice(1) : step.args;
  const text = words.join(' ').replaceAll('\\n', '').trim();
  return /[$`\n]/.test(text) ? undefined : text;
}

function isQuiet({ steps, captured }: Pipeline): boolean {
  return captured || steps.every(({ program }) => SILENT_PROGRAMS.has(program));
}

/** Whether a line is an error message. Those open with a program's name and a colon, which a match seldom does. */
function isComplaint(line: string): boolean {
  return line.startsWith('[fd error]') || (line[line.indexOf(' ') - 1] === ':' && COMPLAINT.test(line));
}

function outcomeOf(
  search: ShellSearch,
  pipeline: Pipeline,
  printed: readonly string[],
  isOnlyPrinter: boolean,
  ending: ToolResult | undefined,
  decidesExit: boolean,
): SearchOutcome {
  const complaints = printed.filter(isComplaint);
  const results = printed.filter((line) => !isComplaint(line));
  const complained = complaints.some((line) => !HARMLESS_COMPLAINT.test(line));
  // Exit code 1 is grep's "no match", and 123 is the same through xargs.
  const exit = ending?.exitCode;
  const brokeDown = ending?.status === 'failed' && exit !== 1 && exit !== 123;
  if (complained || brokeDown) {
    if (!isOnlyPrinter) return 'unknown';
    const matches = results.some((line) => /^[^\s:]+:\d+:/.test(line));
    return matches && /No such file|[Cc]annot (?:find|open)/.test(complaints.join('')) ? 'hit' : 'error';
  }
  if (decidesExit && ending?.status === 'ok' && exit === 1) return 'empty';
  if (pipeline.captured || search.prints === 'nothing' || search.prints === 'other') return 'unknown';
  if (results.length === 0) return pipeline.uncertain ? 'unknown' : 'empty';
  if (!isOnlyPrinter) return 'unknown';
  return search.prints === 'counts' && results.every((line) => /(?:^|:)0$/.test(line)) ? 'empty' : 'hit';
}
