// A shell command failed, in any wording, for a reason other than the code that the agent is working on.
import { MAIN_AGENT } from '../../hosts/activity.ts';
import type { Complaint, TypedCommand } from '../../observe/event.ts';
import { isCheck, jobOf } from '../../observe/shell/command-words.ts';
import { codeSpan } from '../../util/markdown.ts';
import { quoted } from '../../util/quoted.ts';
import { namedCommand } from '../named-things.ts';
import { endingOf, mayChangeCode, triedBy, wasMended } from '../repairs/find-repair.ts';
import { partsOf } from '../repairs/repair.ts';
import { laterEvidence, provenRepair, repairLesson, repeatedCommand } from '../repairs/repair-lesson.ts';
import { knownWords, shownCommand } from '../repairs/shown-command.ts';
import { repairRubric } from '../rubrics.ts';
import { isSafeCommand } from '../safe-tokens.ts';
import { type IndexedCall, lastOf, type Timeline } from '../timeline.ts';
import type { Detection, KindDefinition, LessonContent, PainFacts } from './definition.ts';

const WHAT_HAPPENED: Record<string, string> = {
  standing: 'already failed before any change was made',
  timeout: 'timed out',
  error: 'failed with the same error in several sessions',
};

export const failedCommandKind: KindDefinition = {
  detect: detectFailedCommands,
  sharesCalls: false,
  keyType: 'other',
  problem({ name, cause = 'error' }, error) {
    if (cause === 'standing' || cause === 'timeout') return `Ran ${quoted(name)}, which ${WHAT_HAPPENED[cause]}`;
    return `Ran ${quoted(name)}, which failed${error ? ` with ${quoted(error, 70)}` : ''}`;
  },
  lesson: { write: failedCommandLesson, isKnownFix: true },
  names: namedCommand,
  mayPass: true,
  artifact: () => 'Skill',
  rubric: (pain) => repairRubric(pain),
  mayComeFromSandbox: true,
  isAboutOneMachine: () => false,
  // A program that works under another version's name, as `python` for `python3`, does so in every project.
  holdsForMachine: (_, repair) =>
    repair?.isNear === true && partsOf(repair).join() === 'opening' && !/[ /]/.test(repair.opening ?? ''),
  staysQuiet: true,
};

type Failure = IndexedCall & { complaint: Complaint; suspects: [TypedCommand] };

function isFailure(call: IndexedCall): call is Failure {
  const cause = call.complaint?.cause;
  return call.complaint !== undefined && call.suspects?.[0] !== undefined && cause !== 'denied' && cause !== 'slip';
}

/** A signature that says little is told apart by its job, since any two commands can "fail with status 1". */
function keyOf({ complaint: { speaker, signature, cause }, suspects: [{ text }] }: Failure): string {
  const isWeak =
    cause === 'vague' || cause === 'timeout' || signature.split(' ').filter((word) => word !== '…').length < 2;
  return `${isWeak ? jobOf(text) : speaker}: ${signature}`;
}

function detectFailedCommands(timeline: Timeline): Detection[] {
  const runs = timeline.runs(timeline.unclaimed(), (call) => (isFailure(call) ? [keyOf(call)] : []), 'task');
  return runs.flatMap(({ key, calls }): Detection | [] => {
    const { complaint, suspects } = calls[0] as Failure;
    const [{ text, folder }] = suspects;
    const { fix, bypass, passedAsItWas } = endingOf(calls, timeline);
    // A failure that sounds like the sandbox, and that the agent took outside, is not about the code.
    if (!fix && !bypass && wasTakenOutside(calls, timeline))
      return { key, subject: { name: jobOf(text), cause: 'error', folder }, level: 1, calls };
    const isAboutCode = complaint.cause === 'code' || (complaint.cause === 'vague' && isCheck(text));
    const isUnrepaired = !fix && !bypass;
    if (isUnrepaired && (wasMended(calls, timeline) || complaint.signature.startsWith('exit status'))) return [];
    if (isUnrepaired && isAboutCode && (passedAsItWas || !failsUnchanged(calls, timeline))) return [];
    const cause = complaint.cause === 'timeout' ? 'timeout' : isUnrepaired && isAboutCode ? 'standing' : 'error';
    const isCertain = isUnrepaired && !passedAsItWas && suspects.length === 1;
    const subject = { name: jobOf(text), cause, folder, command: isCertain ? shownCommand(text) : undefined };
    return { key, subject, level: 1, calls, fix, bypass, tried: triedBy(calls, timeline) };
  });
}

function wasTakenOutside(calls: readonly IndexedCall[], timeline: Timeline): boolean {
  const last = lastOf(calls) as Failure;
  const isSameJob = (text: string): boolean => jobOf(text) === jobOf(last.suspects[0].text);
  const isRetry = ({ leavesSandbox, ran = [], suspects = [] }: IndexedCall): boolean =>
    leavesSandbox === true && [...ran, ...suspects.map(({ text }) => text)].some(isSameJob);
  return last.hostCause === 'sandbox' && timeline.after(last).some(isRetry);
}

/** Whether a check failed on code that the session had not changed, and the session did not set out to mend it. */
function failsUnchanged(calls: readonly IndexedCall[], timeline: Timeline): boolean {
  const stashes = (commands: readonly string[] = []): boolean =>
    commands.some((text) => /^git stash(?: -\S+| push)*$/.test(text));
  if (calls.some((call) => stashes(call.beside) || stashes(timeline.before(call, 1)[0]?.ran))) return true;
  const [first, last] = [calls[0] as IndexedCall, lastOf(calls)];
  const firstChange = timeline.calls.find(mayChangeCode)?.index ?? Infinity;
  // A subagent starts on whatever the main agent has changed.
  const wasUntouched = timeline.isWhole && first.agent === MAIN_AGENT && first.index < firstChange;
  return (
    wasUntouched && (firstChange < last.index || !timeline.after(last, timeline.thresholds.window).some(mayChangeCode))
  );
}

function failedCommandLesson(pain: PainFacts): LessonContent | undefined {
  const repair = provenRepair(pain);
  if (repair) return repairLesson(repair, pain.subject.folder);
  // With no repair there is only the fact, which is worth stating if the very same command failed again.
  const { command, folder, cause = 'error' } = repeatedCommand(pain) ?? {};
  if (!command || command.includes('…') || !isSafeCommand(command)) return undefined;
  if (folder !== undefined && !isSafeCommand(folder)) return undefined;
  return {
    item: codeSpan(command) + (folder ? ` in ${codeSpan(folder)}` : ''),
    frame: ['', ` ${WHAT_HAPPENED[cause] ?? WHAT_HAPPENED.error}.`],
    checks: [],
    ...laterEvidence(knownWords(command), folder, undefined),
  };
}
