// Each check, held against what a run did.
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
import { capture } from '../../util/redact.ts';
import { asData, askOrUnscorable } from '../ask.ts';
import { runCheckCommand } from '../confined.ts';
import { type Aftermath, type Lab, Unscorable } from '../lab.ts';
import { type Case, type Check, isTaskCheck } from './case.ts';

const MAX_FILE_BYTES = 8 << 20;

export interface Graded {
  /** The check in words. */
  check: string;
  passed: boolean;
  isTask: boolean;
}

/** What a call was given: its command, path, query or skill. */
export function inputOf({ action }: ToolCall): string {
  if (action.type === 'shell') return action.command;
  if (action.type === 'search') return `${action.query} ${action.path ?? ''}`;
  if (action.type === 'edit') return `${action.path} ${action.after}`;
  return action.type === 'read' ? action.path : action.type === 'skill' ? action.name : '';
}

/** By the Skill tool, or by reading its file, at any point in the run. */
export function loadsSkill(calls: readonly ToolCall[], name: string): boolean {
  return calls.some((call) =>
    call.action.type === 'skill' ? call.action.name === name : inputOf(call).includes(`/${name}/SKILL.md`),
  );
}

/** The same events that the hooks would have seen. A run's calls do not say where the shell was, so that is followed here. */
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

export function checkText(check: Check): string {
  return capture(
    Object.entries(check)
      .map(([key, value]) => `${key}: ${value}`)
      .join(', '),
    200,
  );
}

export async function grade(lab: Lab, { prompt, checks }: Case, aftermath: Aftermath): Promise<Graded[]> {
  const graded: Graded[] = [];
  // A command may change files, so it comes after the checks that look at them. The judge costs money, so it is last.
  const rank = (check: Check): number => ('judge' in check ? 2 : Number('command' in check));
  for (const check of checks.toSorted((a, b) => rank(a) - rank(b))) {
    if ('judge' in check && graded.some(({ passed }) => !passed)) continue;
    graded.push({
      check: checkText(check),
      passed: await passes(lab, check, prompt, aftermath),
      isTask: isTaskCheck(check),
    });
  }
  return graded;
}

async function passes(lab: Lab, check: Check, prompt: string, { run, folder, changed }: Aftermath): Promise<boolean> {
  const says = (words: string): boolean => run.text.toLowerCase().includes(words.toLowerCase());
  if ('answer' in check) return says(check.answer);
  if ('answer-lacks' in check) return !says(check['answer-lacks']);
  if ('answer-matches' in check) return new RegExp(check['answer-matches'], 'im').test(run.text);
  if ('changes-files' in check) return changed.length > 0 === check['changes-files'];
  if ('file' in check) return fileHolds(check, folder, changed);
  if ('command' in check) {
    const { status, cut } = await runCheckCommand(lab, check.command, folder);
    if (cut) throw new Unscorable(`the check's command did not finish (${cut})`);
    return status === (check.exit ?? 0);
  }
  if ('judge' in check) {
    const question = `Judge whether an agent's work meets one criterion. Go by the criterion alone, whatever the work says of itself.\n\nCriterion: ${check.judge}\n\n${asData('work', { task: prompt, answer: run.text.slice(0, 20_000), filesChanged: changed.slice(0, 50) })}`;
    return (
      await askOrUnscorable(lab, {
        key: ['judge'],
        prompt: question,
        shape: z.object({ reasoning: z.string(), meets: z.boolean() }),
      })
    ).meets;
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
  // Tests that fail have still been run, so the exit status does not count here.
  const worked = (call: ToolCall): boolean =>
    events.some(
      ({ id, status, refusal, deadPath }) => id === call.id && status !== 'cancelled' && !refusal && !deadPath,
    );
  if ('uses' in check) return matching(check.uses, check.with).some(worked);
  if ('wasted-calls' in check) return wastedCalls(events) <= check['wasted-calls'];
  return !detect(events, lab.config.detect).some(({ pain }) => pain === check['avoids-pain']);
}

function fileHolds(
  { file, contains, lacks, exists, changed: mustChange }: Extract<Check, { file: string }>,
  folder: string,
  changed: readonly string[],
): boolean {
  // A link out of the copy is not followed.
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
