// Reads what went wrong in a shell command: a refused word, a missing path, a linter's findings, or any other complaint.

import { errorLineIn, isSourceLine, signatureOf } from '../error-line.ts';
import type { CallSignals, Complaint } from '../event.ts';
import { linterViolationsIn } from '../linters.ts';
import { innerProgram, jobLength, jobOf, typedWords } from './command-words.ts';
import { failureOf, type ShellFailure, suspectSteps, WAITS } from './failure.ts';
import { missingPathIn } from './missing-paths.ts';
import type { Pipeline, PipelineStep } from './parse-script.ts';
import { onlyInspects, runsInlineScript } from './programs.ts';
import { commandRefusalIn } from './refusals.ts';
import type { ShellRun } from './shell-run.ts';
import { typedCommandOf, withoutValues } from './typed-command.ts';

const COMPLAINT_HINT =
  /not (?:found|recogni|defined|expected|exist|an? |contain)|[nN]o (?:such|matches|module|rule|task)|[uU]n(?:known|recogni|expected|supported)|[iI](?:nvalid|llegal)|Missing script|[cC](?:an't|annot|ould not|ouldn't) (?:find|open|cd)|bad option|did not match|paths are ignored/;
/** What was to be removed or stopped is not there, which is what the command was for. */
const ALREADY_GONE = /^(?:\S*:\d*:? ?)?(?:rm|rmdir|unlink|p?kill)\b.*no such (?:file|process)/i;
const MAX_COMPLAINTS = 20;
const MAX_SUSPECTS = 4;
const MAX_BESIDE = 8;

export function complaintsIn(output: string): string[] {
  return output
    .split('\n')
    .filter((line) => line.length <= 500 && COMPLAINT_HINT.test(line) && !isSourceLine(line.trim()))
    .slice(0, MAX_COMPLAINTS)
    .map((line) => line.trim());
}

export function failureSignals(run: ShellRun): CallSignals {
  const { pipelines, result, complaints, start, workdirOf } = run;
  const steps = pipelines.flatMap((pipeline) => pipeline.steps);
  if (result.stoppedBy) return denialSignals(run, steps);
  const refused = commandRefusalIn(run);
  if (refused) return { refusal: refused.refusal, ...blame(run, refused.line, [refused.step]) };
  const missing = missingPathIn(complaints, pipelines, workdirOf);
  if (missing) return { deadPath: missing.deadPath, error: start.storedText(missing.line) };

  const failure = failureOf(pipelines, result);
  // Linter output is not looked for where the command only shows files, since a saved report is no new failure.
  const mayHaveFailed = result.status === 'failed' || pipelines.length > 1 || steps.length > 1;
  const report =
    mayHaveFailed && !steps.every(onlyInspects) && linterViolationsIn(result.text, result.status === 'failed');
  if (report) return { findings: report.findings, ...blame(run, report.line, suspectSteps(pipelines, result.text)) };
  if (steps.some(({ source }) => WAITS.test(source)) && !(failure && !failure.cause)) return {};
  if (result.status === 'timeout') {
    const slow = suspectSteps(pipelines, '');
    return slow.length > 0 ? complaintSignals(run, { text: 'The command timed out.', steps: slow }, 'timeout') : {};
  }
  if (!failure || ALREADY_GONE.test(failure.text)) return {};
  // An error in a script that the agent has only just written is about that script.
  return complaintSignals(run, failure, failure.steps.slice(0, 1).some(runsInlineScript) ? 'slip' : failure.cause);
}

function denialSignals(run: ShellRun, steps: readonly PipelineStep[]): CallSignals {
  const { text: reason } = run.result;
  const asked = steps.filter(({ program }) => !/^(?:|cd|echo|export|head|tail)$/.test(program));
  const named = asked.filter(({ withoutData }) => reason.includes(jobOf(withoutData)));
  const working = asked.filter((step) => !onlyInspects(step));
  const suspects = [named, working, asked, steps].find(({ length }) => length > 0) ?? [];
  const text = errorLineIn(reason)?.text ?? 'A hook denied the call.';
  return complaintSignals(run, { text, steps: [...suspects] }, 'denied');
}

function complaintSignals(run: ShellRun, { text, steps }: ShellFailure, cause: Complaint['cause']): CallSignals {
  const signals = blame(run, text, steps);
  const error = signals.error ?? '';
  const words = typedWords(signals.suspects?.[0]?.text ?? '');
  const namedWords = error.split(/[\s'"`‘’]+/).map((word) => word.replace(/[.:,]+$/, ''));
  const length = jobLength(words);
  // An error holds words such as `test` by chance, so a word of the job is named only in quotes.
  const isQuoted = (typed: string): boolean =>
    !cause && [`"${typed}"`, `'${typed}'`].some((text) => error.includes(text));
  const word = words.slice(length).find((typed) => namedWords.includes(typed)) ?? words.slice(1, length).find(isQuoted);
  return { ...signals, complaint: { speaker: innerProgram(words), signature: signatureOf(error), cause, word } };
}

function blame({ pipelines, start, workdirOf }: ShellRun, line: string, blamed: readonly PipelineStep[]): CallSignals {
  const commandOf = (step: PipelineStep) =>
    typedCommandOf(step, workdirOf(pipelines.find(({ steps }) => steps.includes(step)) as Pipeline) ?? start);
  const others = pipelines.flatMap(({ steps }) => steps).filter((step) => step !== blamed[0] && !onlyInspects(step));
  return {
    error: start.storedText(withoutValues(line, blamed)),
    suspects: blamed.slice(0, MAX_SUSPECTS).map(commandOf),
    beside: others.length > 0 ? others.slice(0, MAX_BESIDE).map((step) => commandOf(step).text) : undefined,
  };
}
