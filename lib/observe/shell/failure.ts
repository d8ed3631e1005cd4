// Decides whether a shell command failed, also where a pipe or a later command hides its exit status, and says which of
// its commands are to blame.
import type { ToolResult } from '../../hosts/activity.ts';
import { anyOf } from '../../util/text.ts';
import {
  countsFailures,
  type ErrorLine,
  errorLineAmong,
  isMarkedError,
  outputLines,
  soundsLikeTrouble,
} from '../error-line.ts';
import { innerProgram, isCheck, jobOf, typedWords } from './command-words.ts';
import type { Pipeline, PipelineStep } from './parse-script.ts';
import { GREPS, onlyInspects, runsInlineScript, SILENT_PROGRAMS } from './programs.ts';

export interface ShellFailure extends ErrorLine {
  /** The steps that may have failed, the likeliest first. */
  steps: PipelineStep[];
}

/** Output without any of these words holds no failure, which spares reading it line by line. */
const MAY_HAVE_FAILED = /err|fail|fatal|panic|not |usage|exception|exit|abort|unable|n't |\*\* |: |:\d|：/i;
/** Lines that no passing run prints. */
const VERDICT =
  /^(?:FAIL(?:ED|URE)?\b|\[FAILED\]|BUILD FAILED|--- FAIL|\(fail\)|not ok |panic: |fatal: |Traceback |npm (?:error|ERR!) |Failed:|\w+ aborted!|\S*make\S*: \*\*\* |\*\* [A-Z ]+ FAILED)|exited with code [1-9]|failed with exit code|^exit status [1-9]|ELIFECYCLE|ERR_PNPM|\*\*\* .*Error \d|ERROR task failed|script failed/;
const PASSED =
  /\b0 (?:fail|error)|\bfail(?:ed|ures)?:? 0\b|\d+ pass|^ok\s|^PASS\b|BUILD SUCCESS|\bsuccess|\bsucceeded|built in |\bno (?:\w+ )?(?:errors?|issues|offenses|problems|changes)\b/i;
/** How a program that gives up at once begins its only sentence. */
const GIVES_UP = /^(?:Could not|Couldn't|Cannot|Can't|Unable to|Failed to) /;
const MAX_LINES_OF_GIVING_UP = 3;
/** With such a flag, the exit status is the answer to a question. */
const ANSWERS_BY_STATUS = / --?[\w-]*exit-?code\b/;
const EXIT_STATUS = /\$(?:\?|\{?(?:PIPESTATUS|pipestatus)\[\d\]\}?|LASTEXITCODE)/i;
/** Commands that print somebody else's output, or only ask how a program is used. */
const SHOWS_TEXT = /(?:^| )(?:logs?|view|show|diff|help|man|doc|journalctl|curl|(?:gh|glab) api)(?: |$)/;
const ASKS = /(?:^| )(?:--help|-h|--version)(?: |$)/;
/** Commands that fail until something elsewhere is ready. */
export const WAITS = /\b(?:sleep|until|watch|pr checks|run view)\b/;
/** A missing path is a `deadPath` or a probe, and a search that meets a closed folder still does its job. */
const NO_COMPLAINT =
  /No such file|[Cc]annot find (?:the )?(?:path|file)|is denied|no matches found|Permission denied|not permitted|Broken pipe|[Bb]inary file|unknown revision/;

function doesWork(step: PipelineStep): boolean {
  return step.program !== '' && !onlyInspects(step);
}

/** Whether the call's exit status says nothing about this pipeline's working step. */
function hidesExit(pipeline: Pipeline, pipelines: readonly Pipeline[]): boolean {
  const later = pipelines.slice(pipelines.indexOf(pipeline) + 1);
  return pipeline.steps.slice(0, -1).some(doesWork) || later.some(({ joinedBy }) => joinedBy !== '&&');
}

/** Whether the exit status is hidden, and the output either sounds like trouble or may have lost every sign of it. */
export function isUnwitnessed(pipelines: readonly Pipeline[], output: string): boolean {
  const dropsLines = ({ program, hidesErrors }: PipelineStep): boolean =>
    hidesErrors || GREPS.has(program) || /^(?:wc|findstr)$/.test(program);
  const hidden = pipelines.filter((pipeline) => pipeline.steps.some(doesWork) && hidesExit(pipeline, pipelines));
  if (hidden.length === 0) return false;
  const lines = outputLines(output.slice(-2000));
  if (lines.some((line) => PASSED.test(line)) || echoedStatus(pipelines, output) === 'ok') return false;
  return (
    hidden.some(({ captured, steps }) => captured || steps.some(dropsLines)) || lines.slice(-3).some(soundsLikeTrouble)
  );
}

/** Reads the exit statuses that `echo $?` printed after a working step. Behind a pipe, a 0 proves nothing. */
function echoedStatus(pipelines: readonly Pipeline[], output: string): 'failed' | 'ok' | undefined {
  const verdicts = pipelines.flatMap(({ steps: [echo] }, at) => {
    const template = /^(?:echo|printf|Write-\w+)$/.test(echo?.program ?? '') ? (echo?.args.join(' ') ?? '') : '';
    const before = pipelines[at - 1]?.steps ?? [];
    if (!EXIT_STATUS.test(template) || !before.some(doesWork)) return [];
    const label = template.split(EXIT_STATUS)[0]?.replace(/^-\w |\\n|%[ds].*/g, '') ?? '';
    const code = new RegExp(`^${anyOf([label.trim()])} ?(\\d+)`, 'm').exec(output.slice(-5000))?.[1];
    const isOfFilter = !doesWork(before.at(-1) as PipelineStep) && template.includes('$?');
    return code === undefined || isOfFilter ? [] : [code === '0' ? 'ok' : 'failed'];
  });
  return verdicts.includes('failed') ? 'failed' : verdicts.length > 0 ? 'ok' : undefined;
}

/** Whether the output shows a failure that the exit status does not. */
function showsFailure(lines: readonly string[], steps: readonly PipelineStep[], hasOtherText: boolean): boolean {
  if (lines.some((line) => VERDICT.test(line) || countsFailures(line))) return !hasOtherText || steps.some(isCheckStep);
  if (hasOtherText || lines.some((line) => PASSED.test(line))) return false;
  if (lines.length <= MAX_LINES_OF_GIVING_UP && GIVES_UP.test(lines[0] ?? '')) return true;
  return lines.some(isMarkedError) || (lines.some((line) => /^usage: /i.test(line)) && lines.some(soundsLikeTrouble));
}

function isCheckStep({ withoutData }: PipelineStep): boolean {
  return isCheck(withoutData);
}

/** Finds a line such as `sed: 1: invalid command code`, in which a program of the command speaks under its own name. */
function signedComplaint(lines: readonly string[], pipelines: readonly Pipeline[]): ShellFailure | undefined {
  const steps = pipelines.flatMap(({ steps, guarded }) => (guarded ? [] : steps));
  for (const text of lines) {
    const name = /^(?:\S*\/)?([\w.-]+): /.exec(text)?.[1];
    const step = name && steps.find((one) => (one.cmdlet ?? innerProgram(typedWords(one.source))) === name);
    if (!step || (onlyInspects(step) && NO_COMPLAINT.test(text))) continue;
    const isPassingFolder = GREPS.has(step.program) && text.endsWith('Is a directory');
    if (soundsLikeTrouble(text) && !isPassingFolder) return { text, steps: [step] };
  }
  return undefined;
}

/** Keeps the steps whose job the output mentions most, the last first. A step that prints nothing is seldom the one. */
function likeliest(steps: readonly PipelineStep[], lines: readonly string[]): PipelineStep[] {
  const loud = steps.filter(({ program }) => !SILENT_PROGRAMS.has(program) && program !== 'source');
  const candidates = (loud.length > 0 ? loud : steps).toReversed();
  if (candidates.length < 2) return candidates;
  const trouble = lines.filter((line) => VERDICT.test(line) || soundsLikeTrouble(line)).join('\n');
  const isNamed = ({ withoutData }: PipelineStep): boolean =>
    new RegExp(`\\b${anyOf([jobOf(withoutData).split(' ').at(-1) ?? ''])}\\b`).test(trouble);
  const named = candidates.filter(isNamed);
  return named.length > 0 ? named : candidates;
}

/** The working steps of a command that is known to have failed. */
export function suspectSteps(pipelines: readonly Pipeline[], output: string): PipelineStep[] {
  return likeliest(pipelines.flatMap(({ steps }) => steps).filter(doesWork), outputLines(output));
}

/** Undefined if the command did its job, or was a probe: it only looked, or the script allowed for its failure. */
export function failureOf(pipelines: readonly Pipeline[], result: ToolResult): ShellFailure | undefined {
  const hasFailed = result.status === 'failed';
  const echoed = echoedStatus(pipelines, result.text);
  if (!hasFailed && (result.status !== 'ok' || (echoed !== 'failed' && !MAY_HAVE_FAILED.test(result.text))))
    return undefined;
  const mayHaveFailed = (pipeline: Pipeline): boolean => hasFailed || hidesExit(pipeline, pipelines);
  const steps = pipelines
    .filter(mayHaveFailed)
    .flatMap(({ steps, guarded }) => steps.filter((step) => doesWork(step) && (!guarded || isCheckStep(step))))
    .filter(({ source }) => !ASKS.test(source));
  const isCompound = pipelines.length > 1 || pipelines.some((pipeline) => pipeline.steps.length > 1);
  if (!hasFailed && (echoed === 'ok' || !isCompound)) return undefined;
  const lines = steps.length > 0 || hasFailed || result.text.length < 500 ? outputLines(result.text) : [];
  const signed = signedComplaint(lines, pipelines);
  if (signed && (hasFailed || steps.length === 0 || !lines.some((line) => PASSED.test(line)))) return signed;
  if (steps.length === 0) return hasFailed ? gitComplaint(lines, pipelines) : undefined;
  if (steps.every(({ source }) => ANSWERS_BY_STATUS.test(source)) && !lines.some(isMarkedError)) return undefined;

  const printsText = ({ steps: [first], captured }: Pipeline): boolean =>
    !!first && !captured && first.program !== 'echo' && !SILENT_PROGRAMS.has(first.program) && onlyInspects(first);
  const hasOtherText =
    (pipelines.some(printsText) && !pipelines.some(({ captured }) => captured)) ||
    steps.some((step) => SHOWS_TEXT.test(jobOf(step.withoutData)) || runsInlineScript(step));
  // A last step that only looks, such as `grep`, also exits with 1 when it finds nothing.
  const last = pipelines.at(-1)?.steps.at(-1);
  const isExitOfWork =
    hasFailed && (!last || doesWork(last) || last.program === 'echo' || lines.some(soundsLikeTrouble));
  if (!isExitOfWork && echoed !== 'failed' && !showsFailure(lines, steps, hasOtherText)) return undefined;
  const line = errorLineAmong(lines) ?? { text: `exit status ${result.exitCode ?? 'not 0'}`, cause: 'vague' };
  const suspects = likeliest(steps, lines);
  // A complaint about the code comes from a check, if one ran.
  const isSpeaker = (step: PipelineStep): number => Number(line.cause === 'code' && isCheckStep(step));
  return { ...line, steps: suspects.sort((a, b) => isSpeaker(b) - isSpeaker(a)) };
}

/** git signs its complaints with `fatal:`, also where it only looks. */
function gitComplaint(lines: readonly string[], pipelines: readonly Pipeline[]): ShellFailure | undefined {
  // That a branch has no upstream is the answer to a question about it.
  const text = lines.find((line) => /^fatal: (?!no upstream configured)/.test(line));
  const steps = pipelines
    .flatMap(({ steps, guarded }) => (guarded ? [] : steps))
    .filter(({ program }) => program === 'git');
  return text && steps.length > 0 ? { text, steps: likeliest(steps, lines) } : undefined;
}
