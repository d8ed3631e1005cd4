// A call of a tool other than the shell failed: a file tool, a skill, a subagent, a fetch or an MCP tool.
import type { CallEvent, Complaint } from '../../observe/event.ts';
import { codeSpan } from '../../util/markdown.ts';
import { quoted } from '../../util/quoted.ts';
import { namedSkillOrAgent } from '../named-things.ts';
import { areRelatedNames } from '../repairs/related-names.ts';
import { howItWorked, provenRepair, repeatedCommand } from '../repairs/repair-lesson.ts';
import { isSafeToken } from '../safe-tokens.ts';
import { type IndexedCall, lastOf, type Timeline } from '../timeline.ts';
import type {
  Detection,
  KindDefinition,
  LessonCheck,
  LessonContent,
  ObservedFix,
  PainFacts,
  PainSubject,
} from './definition.ts';

type Mark = (text: string) => string;

/** What each known cause says of its target. `mark` puts captured text in a code span. */
const FACTS: Record<string, (subject: PainSubject, mark: Mark) => string> = {
  'too-large': ({ name }, mark) => `${mark(name)} is too large to read whole`,
  folder: ({ name }, mark) => `${mark(name)} is a folder, not a file`,
  'unknown-skill': ({ name }, mark) => `There is no skill ${mark(name)}`,
  'unknown-agent': ({ name }, mark) => `There is no agent type ${mark(name)}`,
  'unknown-tool': ({ name }, mark) => `There is no tool ${mark(name)}`,
};

export const failedToolKind: KindDefinition = {
  detect: detectFailedTools,
  sharesCalls: false,
  keyType: 'other',
  problem: (subject) => factOf(subject, quoted),
  lesson: { write: failedToolLesson, isKnownFix: true },
  names: namedSkillOrAgent,
  mayPass: true,
  artifact: () => 'Skill',
  rubric: null,
  hostPart: () => 'tools',
  isAboutOneMachine: ({ cause }) => cause !== 'too-large' && cause !== 'folder',
  isMinor: ({ cause }) => cause === 'slip',
  staysQuiet: true,
};

function factOf(subject: PainSubject, mark: Mark): string {
  const { name, scope = '', cause = '' } = subject;
  if (Object.hasOwn(FACTS, cause)) return FACTS[cause]?.(subject, mark) ?? '';
  return `A call of ${mark(scope)}${name === scope ? '' : ` for ${mark(name)}`} failed`;
}

function subjectOf({ complaint, target }: IndexedCall): PainSubject {
  const { speaker, cause } = complaint as Complaint;
  // A slip, or a wrong argument, is the same mistake whatever the call was aimed at.
  const isAboutTool = cause === 'slip' || cause === 'refused-input' || cause === 'unknown-tool';
  return { name: isAboutTool || !target ? speaker : target, scope: speaker, cause };
}

function keyOf(call: IndexedCall): string[] {
  if (!call.complaint || call.suspects || call.complaint.cause === 'denied') return [];
  const { name, scope, cause = '' } = subjectOf(call);
  return [
    `${scope}${name === scope ? '' : ` ${name}`}: ${Object.hasOwn(FACTS, cause) ? cause : call.complaint.signature}`,
  ];
}

function detectFailedTools(timeline: Timeline): Detection[] {
  return timeline.runs(timeline.unclaimed(), keyOf).map(({ key, calls }) => {
    const failed = lastOf(calls);
    const subject = subjectOf(failed);
    const worked = timeline.after(failed).find((call) => call.turn > failed.turn && doesSameJob(failed, call));
    const fix = worked && subject.cause !== 'slip' ? fixBy(failed, worked) : undefined;
    const everWorked = timeline.calls.some((call) => doesSameJob(failed, call));
    return {
      key,
      subject: { ...subject, command: everWorked ? undefined : key },
      level: 1,
      calls,
      fix,
      tried: failed.inputs,
    };
  });
}

function doesSameJob(failed: IndexedCall, call: IndexedCall): boolean {
  if (call.tool !== failed.tool || call.status !== 'ok') return false;
  const target = targetOf(call);
  return (
    target === failed.target ||
    (failed.complaint?.cause === 'unknown-agent' && areRelatedNames(failed.target ?? '', target ?? ''))
  );
}

function targetOf({ target, opened }: CallEvent): string | undefined {
  return target ?? opened?.[0];
}

function fixBy(failed: IndexedCall, worked: IndexedCall): ObservedFix | undefined {
  const only = ({ inputs = [] }: IndexedCall, other: IndexedCall): string[] | undefined => {
    const names = inputs.filter((name) => !other.inputs?.includes(name));
    return names.length > 0 ? names.sort() : undefined;
  };
  const [job, target] = [failed.complaint?.speaker ?? '', targetOf(worked)];
  const change =
    target === failed.target ? { added: only(worked, failed), dropped: only(failed, worked) } : { word: target };
  if (!Object.values(change).some(Boolean)) return undefined;
  // Without a target, any later call of the tool might pass for a repair, so the error has to name the argument.
  const isNamed = [...(change.added ?? []), ...(change.dropped ?? [])].some((name) => failed.error?.includes(name));
  if (failed.target === undefined && !isNamed && failed.complaint?.cause !== 'refused-input') return undefined;
  // With a target, the two calls are known to be about the same thing.
  const repair = { ...change, job, isNear: failed.target !== undefined };
  return { text: `${job} ${howItWorked(repair).replaceAll('`', '')}`, call: worked.id, repair };
}

function checksFor({ name, cause }: PainSubject): LessonCheck[] {
  if (cause === 'too-large' || cause === 'folder') return [{ is: 'there', path: name }];
  return cause === 'unknown-skill' ? [{ is: 'no-skill', name }] : [];
}

function failedToolLesson(pain: PainFacts): LessonContent | undefined {
  const { name, scope = '', cause = '' } = pain.subject;
  const shape = cause === 'too-large' || cause === 'folder' ? 'path' : 'name';
  if (!isSafeToken(name, shape) || !isSafeToken(scope, 'name')) return undefined;
  const repair = provenRepair(pain);
  const isKnown = Object.hasOwn(FACTS, cause);
  // Of an error that we cannot name, the bare fact is stated only if the tool did not work afterwards either.
  if (!repair && !isKnown && (!repeatedCommand(pain) || cause === 'refused-input')) return undefined;
  const advice = repair
    ? `; it worked ${howItWorked(repair)}`
    : isKnown
      ? ''
      : ' with the same error in several sessions';
  const isSameCall = (call: CallEvent): boolean =>
    call.status === 'ok' && call.tool === scope && (name === scope || targetOf(call) === name);
  const isRepaired = ({ inputs = [] }: CallEvent): boolean =>
    (repair?.added ?? []).some((input) => inputs.includes(input)) ||
    (repair?.dropped?.every((input) => !inputs.includes(input)) ?? false);
  return {
    item: factOf(pain.subject, codeSpan) + advice,
    checks: checksFor(pain.subject),
    hasRemedy: repair !== undefined,
    // A part of a large file can always be read.
    isContradictedBy: (call) =>
      isSameCall(call) && !isRepaired(call) && (cause !== 'too-large' || call.inputs?.length === 1),
    isConfirmedBy: (call) => isSameCall(call) && isRepaired(call),
    isContradictedBySkill: cause === 'unknown-skill' ? name : undefined,
  };
}
