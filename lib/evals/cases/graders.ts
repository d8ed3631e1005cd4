// Grades a finished run against the checks of its case.
import { realpathSync } from 'node:fs';
import { join, sep } from 'node:path';
import * as z from 'zod/mini';
import type { ToolCall } from '../../hosts/activity.ts';
import type { CallEvent } from '../../observe/event.ts';
import { observe } from '../../observe/observe.ts';
import { detect } from '../../pain/detect.ts';
import { readText, statOf, unlessMissing } from '../../storage/files.ts';
import { UserError } from '../../util/errors.ts';
import { resolvePortable, toPortable } from '../../util/portable-path.ts';
import { toStorableText } from '../../util/redact.ts';
import { asData, askOrUnscorable } from '../ask-model.ts';
import { type RunPool, type RunResult, UnscorableError } from '../run-pool.ts';
import { runCheckCommand } from '../sandbox.ts';
import { type CaseCheck, type EvalCase, isTaskCheck } from './case.ts';

const MAX_FILE_BYTES = 8 << 20;

export interface GradedCheck {
  /** The check in words. */
  check: string;
  passed: boolean;
  isTask: boolean;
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
  const fields = Object.entries(check).map(([key, value]) => `${key}: ${value}`);
  return toStorableText(fields.join(', '), 200);
}

export async function gradeChecks(
  pool: RunPool,
  { prompt, checks }: EvalCase,
  runResult: RunResult,
): Promise<GradedCheck[]> {
  const graded: GradedCheck[] = [];
  // File checks run before commands, which may change files. `judge` checks cost money, so they run last.
  const rank = (check: CaseCheck): number => ('judge' in check ? 2 : Number('command' in check));
  for (const check of checks.toSorted((a, b) => rank(a) - rank(b))) {
    if ('judge' in check && graded.some(({ passed }) => !passed)) continue;
    const passed = await passes(pool, check, prompt, runResult);
    graded.push({ check: checkText(check), passed, isTask: isTaskCheck(check) });
  }
  return graded;
}

async function passes(
  pool: RunPool,
  check: CaseCheck,
  prompt: string,
  { run, folder, changed }: RunResult,
): Promise<boolean> {
  const answerHas = (words: string): boolean => run.text.toLowerCase().includes(words.toLowerCase());
  if ('answer' in check) return answerHas(check.answer);
  if ('answer-lacks' in check) return !answerHas(check['answer-lacks']);
  if ('answer-matches' in check) return new RegExp(check['answer-matches'], 'im').test(run.text);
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
  const events = eventsOf(calls, folder);
  // `uses` needs a call that really ran. Its exit status is ignored, since tests that fail have still been run.
  const didRun = (call: ToolCall): boolean =>
    events.some(
      ({ id, status, refusal, deadPath }) => id === call.id && status !== 'cancelled' && !refusal && !deadPath,
    );
  if ('uses' in check) return matching(check.uses, check.with).some(didRun);
  if ('wasted-calls' in check) return wastedCalls(events) <= check['wasted-calls'];
  return !detect(events, pool.config.detect).some(({ pain }) => pain === check['avoids-pain']);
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
