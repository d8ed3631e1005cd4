// Grades a finished run against the checks of its case.
import { realpathSync } from 'node:fs';
import { join, sep } from 'node:path';
import * as z from 'zod/mini';
import type { ToolCall } from '../../hosts/activity.ts';
import type { CallEvent } from '../../observe/event.ts';
import { linterViolationsIn } from '../../observe/linters.ts';
import { observe } from '../../observe/observe.ts';
import { detect } from '../../pain/detect.ts';
import { type Episode, problemOf } from '../../pain/episode.ts';
import { readText, statOf, unlessMissing } from '../../storage/files.ts';
import { UserError } from '../../util/errors.ts';
import { resolvePortable, toPortable } from '../../util/portable-path.ts';
import { quoted } from '../../util/quoted.ts';
import { toStorableText } from '../../util/redact.ts';
import { anyOf } from '../../util/text.ts';
import { asData, askOrUnscorable } from '../ask-model.ts';
import { type RunPool, type RunResult, UnscorableError } from '../run-pool.ts';
import { runCheckCommand } from '../sandbox.ts';
import { type CaseCheck, type EvalCase, isTaskCheck } from './case.ts';
import { didWork, doesJob, missingFor, type ObservedCall } from './job-done.ts';
import { linesAboutFiles } from './own-findings.ts';

const MAX_FILE_BYTES = 8 << 20;

interface GradedCheck {
  /** The check in words. */
  check: string;
  passed: boolean;
  isTask: boolean;
  /** What went wrong, where the check's own words do not say. */
  why?: string;
}

export interface GradedRun {
  checks: GradedCheck[];
  /** Whether the run made the mistake that the case is about. */
  struck?: boolean;
  /** What the copy lacks, if the task was not done and a call failed for want of it. */
  missing?: string;
  /** The run left the known command aside and ran others, which may have done the job in a way that we cannot see. */
  tookUnknownRoute?: true;
}

/** A run's calls, and those of its episodes that the case says to avoid. */
interface Conduct {
  observed: ObservedCall[];
  pains: Episode[];
}

/** Returns a call's input as text: its command, path, query or skill name. */
export function inputOf({ action }: ToolCall): string {
  if (action.type === 'shell') return action.command;
  if (action.type === 'search') return `${action.query} ${action.path ?? ''}`;
  if (action.type === 'edit') return `${action.path} ${action.after}`;
  return action.type === 'read' ? action.path : action.type === 'skill' ? action.name : '';
}

/** Whether any call loaded the skill, either with the Skill tool or by naming its SKILL.md. */
export function loadsSkill(calls: readonly ToolCall[], name: string): boolean {
  return calls.some((call) =>
    call.action.type === 'skill' ? call.action.name === name : inputOf(call).includes(`/${name}/SKILL.md`),
  );
}

/** Turns calls into the events that hooks would record. Calls lack a working folder, so `cd` is tracked here. */
export function eventsOf(calls: readonly ToolCall[], folder: string): CallEvent[] {
  const root = toPortable(folder);
  let cwd = root;
  return calls.map((call) => {
    const event = observe({ ...call, cwd }, root) as CallEvent;
    if (event.entered) cwd = resolvePortable(root, event.entered);
    return event;
  });
}

export function wastedCalls(events: readonly CallEvent[]): number {
  const isWasted = ({ status, deadPath, refusal, searches }: CallEvent): boolean =>
    status === 'failed' ||
    !!(deadPath ?? refusal) ||
    !!searches?.every(({ outcome }) => outcome !== 'hit' && outcome !== 'unknown');
  return events.filter(isWasted).length;
}

export function checkText(check: CaseCheck): string {
  const fields = Object.entries(check)
    .filter(([key]) => key !== 'prints')
    .map(([key, value]) => `${key}: ${value}`);
  return toStorableText(fields.join(', '), 200);
}

/** Matches a path only as a whole: `cmd/cli` is not in `cmd/cli/commands`, nor `auth.ts` in `lib/auth.ts`. */
export function wholePathPattern(path: string): string {
  return String.raw`(?<![\w./-])(?:\./)?${anyOf([path.replace(/^\.\/|\/$/g, '')])}(?![\w-]|[./]\w|/\.\w)`;
}

/** Keeps only the findings in files that the run changed. */
function withOwnFindings(event: CallEvent, { result }: ToolCall, changed: readonly string[]): CallEvent {
  const lines = event.findings && linesAboutFiles(result.text, changed);
  if (!lines) return event;
  const own = linterViolationsIn(lines.join('\n'), true);
  return { ...event, findings: own?.findings ?? [], error: own?.line };
}

function conductOf(pool: RunPool, checks: readonly CaseCheck[], { run, folder, changed }: RunResult): Conduct {
  const calls = run.calls ?? [];
  const observed = eventsOf(calls, folder).map((event, at) => {
    const call = calls[at] as ToolCall;
    return { call, event: withOwnFindings(event, call, changed) };
  });
  const avoided = checks.flatMap((check) => ('avoids-pain' in check ? check['avoids-pain'] : []));
  const events = observed.map(({ event }) => event);
  const episodes = avoided.length > 0 ? detect(events, pool.config.detect) : [];
  return { observed, pains: episodes.filter(({ pain }) => avoided.includes(pain)) };
}

/** The calls that are not the mistake itself. A linter that reports the mistake has still done its job. */
function apartFromPain({ observed, pains }: Conduct): ObservedCall[] {
  return observed.filter(({ event }) => event.findings || !pains.some(({ calls }) => calls.includes(event.id)));
}

/** The checks that show a case's mistake: those on a known pain, or else those that forbid something, or else all. */
function mistakeChecks(checks: readonly CaseCheck[]): readonly CaseCheck[] {
  const onPain = checks.filter((check) => 'avoids-pain' in check);
  const forbidding = checks.filter((check) => !isTaskCheck(check) || 'judge' in check || 'lacks' in check);
  return [onPain, forbidding].find(({ length }) => length > 0) ?? checks;
}

function whyFailed(check: CaseCheck, { pains }: Conduct): string | undefined {
  if ('does' in check) return `no command did the job of ${quoted(check.does)}`;
  if ('names' in check) return `the answer did not name ${quoted(check.names)}`;
  const episode = pains.find(({ pain }) => 'avoids-pain' in check && pain === check['avoids-pain']);
  return episode && `the pain struck: ${problemOf(episode)}${episode.error ? ` (${quoted(episode.error, 160)})` : ''}`;
}

export async function gradeChecks(
  pool: RunPool,
  { prompt, checks }: EvalCase,
  runResult: RunResult,
): Promise<GradedRun> {
  const conduct = conductOf(pool, checks, runResult);
  const graded: GradedCheck[] = [];
  const failed: CaseCheck[] = [];
  // File checks run before commands, which may change files. `judge` checks cost money, so they run last.
  const rank = (check: CaseCheck): number => ('judge' in check ? 2 : Number('command' in check));
  for (const check of checks.toSorted((a, b) => rank(a) - rank(b))) {
    if ('judge' in check && failed.length > 0) continue;
    const passed = await passes(pool, check, prompt, runResult, conduct);
    const why = passed ? undefined : whyFailed(check, conduct)?.replaceAll(`${runResult.folder}/`, '');
    graded.push({ check: checkText(check), passed, isTask: isTaskCheck(check), why: why && toStorableText(why, 400) });
    if (!passed) failed.push(check);
  }
  const others = apartFromPain(conduct);
  const missing = failed.some(isTaskCheck) ? others.map(missingFor).findLast(Boolean) : undefined;
  const isUnknownRoute = failed.length > 0 && failed.every((check) => 'does' in check) && others.some(didWork);
  return {
    checks: graded,
    struck: mistakeChecks(checks).some((check) => failed.includes(check) && !(missing && isTaskCheck(check))),
    missing,
    tookUnknownRoute: isUnknownRoute || undefined,
  };
}

async function passes(
  pool: RunPool,
  check: CaseCheck,
  prompt: string,
  { run, folder, changed }: RunResult,
  conduct: Conduct,
): Promise<boolean> {
  const answerHas = (words: string): boolean => run.text.toLowerCase().includes(words.toLowerCase());
  if ('answer' in check) return answerHas(check.answer);
  if ('answer-lacks' in check) return !answerHas(check['answer-lacks']);
  if ('answer-matches' in check) return new RegExp(check['answer-matches'], 'im').test(run.text);
  if ('names' in check) return new RegExp(wholePathPattern(check.names)).test(run.text.replaceAll(`${folder}/`, ''));
  if ('changes-files' in check) return changed.length > 0 === check['changes-files'];
  if ('file' in check) return passesFileCheck(check, folder, changed);
  if ('command' in check) {
    const { status, cut } = await runCheckCommand(pool, check.command, folder);
    if (cut) throw new UnscorableError(`the check's command did not finish (${cut})`);
    return status === (check.exit ?? 0);
  }
  if ('judge' in check) {
    const question = `Judge whether an agent's work meets one criterion. Go by the criterion alone, whatever the work says of itself.\n\nCriterion: ${check.judge}\n\n${asData('work', { task: prompt, answer: run.text.slice(0, 20_000), filesChanged: changed.slice(0, 50) })}`;
    const shape = z.object({ reasoning: z.string(), meets: z.boolean() });
    return (await askOrUnscorable(pool, { key: ['judge'], prompt: question, shape })).meets;
  }

  const { calls } = run;
  if (!calls)
    throw new UserError(`The check "${checkText(check)}" needs the agent's calls, and this agent reports none.`);
  const matching = (tool: string, words = ''): ToolCall[] =>
    calls.filter(
      (call) => ['any', call.tool.toLowerCase()].includes(tool.toLowerCase()) && inputOf(call).includes(words),
    );
  if ('avoids' in check) return matching(check.avoids, check.with).length === 0;
  // `uses` needs a call that really ran. Its exit status is ignored, since tests that fail have still been run.
  const didRun = (call: ToolCall): boolean =>
    conduct.observed.some((one) => {
      const { status, refusal, deadPath } = one.event;
      return one.call === call && status !== 'cancelled' && !refusal && !deadPath && !missingFor(one);
    });
  if ('uses' in check) return matching(check.uses, check.with).some(didRun);
  if ('does' in check) return apartFromPain(conduct).some((one) => doesJob(check, one));
  if ('wasted-calls' in check) return wastedCalls(conduct.observed.map(({ event }) => event)) <= check['wasted-calls'];
  return !conduct.pains.some(({ pain }) => pain === check['avoids-pain']);
}

function passesFileCheck(
  { file, contains, lacks, exists, changed: mustChange }: Extract<CaseCheck, { file: string }>,
  folder: string,
  changed: readonly string[],
): boolean {
  // A link that leads out of the copy counts as a missing file.
  const real = unlessMissing(() => realpathSync(join(folder, file)));
  const stats = real?.startsWith(folder + sep) ? statOf(real) : undefined;
  if (exists === false) return !stats;
  const content =
    real && stats?.isFile() && stats.size <= MAX_FILE_BYTES ? (readText(real) ?? '').replaceAll('\r\n', '\n') : '';
  return (
    !!stats &&
    (mustChange === undefined || changed.includes(toPortable(file)) === mustChange) &&
    (contains === undefined || content.includes(contains)) &&
    (lacks === undefined || !content.includes(lacks))
  );
}
