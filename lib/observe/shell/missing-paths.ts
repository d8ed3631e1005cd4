// Finds the path that a read, a search or a `cd` complained about.
import { wordSet } from '../../util/text.ts';
import type { DeadPath } from '../event.ts';
import type { Workdir } from '../workdir.ts';
import type { Pipeline, PipelineStep } from './parse-script.ts';
import { FDS, FINDS, filesShownBy, GREPS, LISTERS } from './programs.ts';

const MISSING: readonly RegExp[] = [
  /^\S*?\bcd(?::\d+)?: no such file or directory: (.+)$/,
  /^(?:\S+: )?(?:line \d+: |\d+: )?cd: (?:can't cd to (.+)|(.+): No such file or directory)$/,
  /^\S+: no matches found: (.+)$/,
  /^(?:fatal|error): (?:ambiguous argument|pathspec) '(.+)'(?:: unknown revision| did not match)/,
  /^\[fd error\]: (?:Search path )?'(.+)' is not a directory/,
  /^[\w./-]+: (?:warning: |error: |fatal: )?(?:cannot (?:access|open(?: file)?|stat) |can't (?:read|open(?: file)?) )?['‘`"]?(.+?)['’"]?(?: for reading)?(?:: open|: IO error for operation on .+)?: No such file or directory/,
  /^rg(?:\.exe)?: (.+?): (?:IO error .+: )?The system cannot find the (?:file|path) specified/,
  /^FINDSTR: Cannot open (.+)$/,
];
/** PowerShell reports the whole path, however it was typed. */
const MISSING_IN_POWERSHELL = /^\w+-\w+: Cannot find path '(.+)' because it does not exist/;
const OTHER_READERS = wordSet('cd pushd stat du diff file findstr');

export function missingPathIn(
  complaints: readonly string[],
  pipelines: readonly Pipeline[],
  workdirOf: (pipeline: Pipeline) => Workdir | undefined,
): { deadPath: DeadPath; line: string } | undefined {
  for (const line of complaints) {
    const match = MISSING.map((pattern) => pattern.exec(line)).find(Boolean);
    const typed = match?.[1] ?? match?.[2] ?? typedForm(MISSING_IN_POWERSHELL.exec(line)?.[1], pipelines);
    if (!typed) continue;
    // The complaint must be about this command's own argument, and not a line of some file or log.
    const names = (step: PipelineStep): boolean => step.args.some((arg) => isSamePath(arg, typed));
    const candidates = pipelines.flatMap((pipeline) =>
      pipeline.steps.filter(names).map((step) => ({ pipeline, step })),
    );
    const { pipeline, step } = candidates.find(({ step }) => looksAtFiles(step)) ?? candidates[0] ?? {};
    if (!pipeline || !step || isProbe(step, pipeline)) continue;
    const dead = workdirOf(pipeline)?.deadPath(typed, step.program === 'cd' || step.program === 'pushd');
    // Other programs miss files for reasons of their own, but being in the wrong folder is the same mistake for all.
    if (dead && (looksAtFiles(step) || dead.cause === 'wrong-folder')) return { deadPath: dead, line };
  }
  return undefined;
}

/** The cmdlet's argument that a whole path was made from. */
function typedForm(reported: string | undefined, pipelines: readonly Pipeline[]): string | undefined {
  if (reported === undefined) return undefined;
  const whole = `/${reported.replaceAll('\\', '/').replace(/^\/|\/$/g, '')}`.toLowerCase();
  return pipelines
    .flatMap(({ steps }) => steps.flatMap(({ cmdlet, args }) => (cmdlet ? args : [])))
    .filter((arg) => whole.endsWith(`/${arg.replace(/^(?:(?:\.\.?|~)?\/)+|\/\*[^/]*$|\/$/g, '').toLowerCase()}`))
    .sort((a, b) => b.length - a.length)[0];
}

function looksAtFiles(step: PipelineStep): boolean {
  return (
    [GREPS, FINDS, FDS, LISTERS, OTHER_READERS].some((names) => names.has(step.program)) ||
    filesShownBy(step).length > 0
  );
}

function isSamePath(arg: string, reported: string): boolean {
  return !arg.startsWith('-') && (arg === reported || (arg.startsWith('~/') && reported.endsWith(arg.slice(1))));
}

/** Whether the command allows for the path being missing, so that the agent was only asking whether it exists. */
function isProbe(step: PipelineStep, pipeline: Pipeline): boolean {
  if (pipeline.guarded && step.program !== 'cd') return true;
  if (step.hidesErrors) return !GREPS.has(step.program);
  return LISTERS.has(step.program) && step.mergesErrors;
}
