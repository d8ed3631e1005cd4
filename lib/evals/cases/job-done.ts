// Decides from a run's calls whether a command's job got done, by that command or by another route.
import type { ToolCall } from '../../hosts/activity.ts';
import type { CallEvent } from '../../observe/event.ts';
import { innerProgram, isFlag, jobLength, programAt, typedWords, unquoted } from '../../observe/shell/command-words.ts';
import { parseScript } from '../../observe/shell/parse-script.ts';
import { certainlyEdits, onlyInspects, SILENT_PROGRAMS } from '../../observe/shell/programs.ts';
import { workingStepOf } from '../../pain/rubrics.ts';
import { redact } from '../../util/redact.ts';
import { withoutEscapes } from '../../util/text.ts';
import { missingIn } from '../missing-in-copy.ts';

const MAX_WORDS = 40;
/** Another route has to print this share of the words that the known command prints. */
const SHARE_PRINTED = 0.6;
/** So few words could be anybody's, so they have to be all that was printed. */
const FEW_WORDS = 2;
const DOES_NO_WORK = /(?:^| )(?:--(?:help|version|dry-run|list|collect-only|no-run)|-h)(?: |$)|^make (?:.* )?-n\b/;

export interface ObservedCall {
  call: ToolCall;
  event: CallEvent;
}

/** What a failed call shows the copy to lack. Behind a pipe or `;` the status is hidden, so the last lines are read. */
export function missingFor({ call: { action, result }, event }: ObservedCall): string | undefined {
  if (action.type !== 'shell' || event.findings) return undefined;
  if (event.status === 'failed' || event.error) return missingIn(result.text);
  const mayHideFailure = /[|;]/.test(action.command) && event.effect !== undefined;
  return mayHideFailure ? missingIn(result.text.trim().split('\n').slice(-3).join('\n')) : undefined;
}

/** A job's name without its runner, so that `uv run pytest` is `pytest`, and `pnpm lint` is `npm run lint`. */
function jobName(command: string): string {
  const words = typedWords(command);
  const program = innerProgram(words)
    .replace(/^(?:pnpm|yarn|bun)$/, 'npm')
    .replace(/^python[\d.]+$/, 'python');
  const rest = words.slice(programAt(words) + 1, jobLength(words)).map(unquoted);
  return [program, ...rest.filter((word) => word !== 'run' && !isFlag(word))].join(' ').replaceAll('./', '');
}

function wordsIn(text: string): Set<string> {
  const lines = withoutEscapes(text.slice(0, 50_000)).replace(/^[>$] .*/gm, '');
  return new Set(lines.toLowerCase().match(/(?<![\w.-])\p{L}[\p{L}\d_-]{2,}/gu));
}

/** The words by which a command's output is recognised. Timings and a runner's banner are left out. */
export function printedWords(output: string): string {
  return [...wordsIn(redact(output))].slice(-MAX_WORDS).join(' ');
}

/** Whether a command ran to its end. A linter with findings, or a test that fails, did. */
function ranThrough(observed: ObservedCall): boolean {
  return observed.event.ran !== undefined && missingFor(observed) === undefined;
}

/** Whether a call ran a program through. Showing a file, moving one or echoing text is no way to do a job. */
export function didWork(observed: ObservedCall): boolean {
  const { action } = observed.call;
  if (action.type !== 'shell' || !ranThrough(observed)) return false;
  return parseScript(action.command)
    .pipelines.flatMap(({ steps }) => steps)
    .filter((step) => !SILENT_PROGRAMS.has(step.program) && !DOES_NO_WORK.test(step.source))
    .some((step) => (step.program === 'git' ? !certainlyEdits(step) : !onlyInspects(step)));
}

export function doesJob({ does, prints = '' }: { does: string; prints?: string }, observed: ObservedCall): boolean {
  const { call, event } = observed;
  if (call.action.type !== 'shell' || !ranThrough(observed)) return false;
  const job = jobName(workingStepOf(does) ?? does);
  const isSameJob = (text: string): boolean => `${jobName(text)} `.startsWith(`${job} `) && !DOES_NO_WORK.test(text);
  if (!event.isUnwitnessed && event.ran?.some(isSameJob)) return true;

  const [wanted, printed] = [[...wordsIn(prints)], wordsIn(call.result.text)];
  if (wanted.length === 0 || !didWork(observed)) return false;
  const echoed = wordsIn(call.action.command.match(/\b(?:echo|printf|print|console\.log)\b.*/g)?.join(' ') ?? '');
  const found = wanted.filter((word) => printed.has(word) && !echoed.has(word)).length;
  return wanted.length > FEW_WORDS
    ? found >= SHARE_PRINTED * wanted.length
    : found === wanted.length && found === printed.size;
}
