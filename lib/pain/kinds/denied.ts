// A hook, or the host itself, denied a call. Unlike a person's refusal, that is a standing rule.
import type { CallEvent } from '../../observe/event.ts';
import { jobOf } from '../../observe/shell/command-words.ts';
import { codeSpan } from '../../util/markdown.ts';
import { quoted } from '../../util/quoted.ts';
import { endingOf } from '../repairs/find-repair.ts';
import { traitsFor } from '../repairs/repair.ts';
import { howItWorked, laterEvidence, provenRepair } from '../repairs/repair-lesson.ts';
import { knownWords, shownCommand } from '../repairs/shown-command.ts';
import { isSafeCommand } from '../safe-tokens.ts';
import { type IndexedCall, lastOf, type Timeline } from '../timeline.ts';
import type { Detection, KindDefinition, LessonContent, PainFacts, PainSubject } from './definition.ts';

export const deniedKind: KindDefinition = {
  detect: detectDenials,
  sharesCalls: false,
  keyType: 'other',
  problem: (subject) => `${subject.cause === 'host' ? 'The host' : 'A hook'} denied ${whatWasDenied(subject, quoted)}`,
  lesson: { write: denialLesson, isKnownFix: false },
  artifact: () => 'Skill',
  rubric: null,
  isUnseenInRuns: true,
  hostPart: () => 'tools',
  isAboutOneMachine: () => false,
  staysQuiet: true,
};

function whatWasDenied({ name, scope }: PainSubject, mark: (text: string) => string): string {
  return scope && scope !== name ? `${mark(scope)} for ${mark(name)}` : mark(name);
}

function subjectOf({ suspects, complaint, target, stoppedBy: cause }: IndexedCall): PainSubject {
  if (!suspects) return { name: target ?? complaint?.speaker ?? '', scope: complaint?.speaker, cause };
  // Where nothing says which command of several was denied, the denial is known only of them together.
  const name = [...new Set(suspects.map(({ text }) => jobOf(text)))].join(' && ');
  return { name, cause, command: suspects.map(({ text }) => shownCommand(text)).join(' && ') };
}

function keyOf(call: IndexedCall): string[] {
  if (call.complaint?.cause !== 'denied') return [];
  const { name, scope } = subjectOf(call);
  return [scope && scope !== name ? `${scope} ${name}` : name];
}

function detectDenials(timeline: Timeline): Detection[] {
  return timeline.runs(timeline.unclaimed(), keyOf, 'task').map(({ key, calls }) => {
    const { fix, bypass } = endingOf(calls, timeline);
    // A repair obeys the hook if the hook's reason asked for it. Any other that worked has evaded the hook.
    const reason = lastOf(calls).error ?? '';
    const asked = fix?.repair && traitsFor(fix.repair).map((trait) => trait.replace(/^(?:in|after) /, ''));
    const obeys = asked?.every((words) => reason.includes(words)) && !fix?.repair?.unwrapped;
    const evasion = fix && !obeys ? ({ how: 'evaded', text: fix.text, call: fix.call } as const) : undefined;
    return {
      key,
      subject: subjectOf(lastOf(calls)),
      level: 1,
      calls,
      fix: obeys ? fix : undefined,
      bypass: bypass ?? evasion,
    };
  });
}

function denialLesson(pain: PainFacts): LessonContent | undefined {
  const { name, scope, cause, command } = pain.subject;
  const shown = command ?? name;
  if (cause === 'host' || !isSafeCommand(shown) || (scope && !isSafeCommand(scope))) return undefined;
  const denied = whatWasDenied({ name: shown, scope }, codeSpan);
  const repair = provenRepair(pain);
  const passes = (call: CallEvent): boolean =>
    call.status === 'ok' && call.tool === scope && (name === scope || (call.target ?? call.opened?.[0]) === name);
  return {
    ...(repair
      ? { item: `A hook here denied ${denied}; it was allowed ${howItWorked(repair)}`, hasRemedy: true }
      : { item: denied, frame: ['A hook here denied ', '.'] }),
    checks: [],
    ...(command ? laterEvidence(knownWords(command), undefined, repair) : { isContradictedBy: passes }),
  };
}
