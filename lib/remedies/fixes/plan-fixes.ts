// Goes through the pain, costliest first, and plans the edits of each cure.
import { hostsInUse } from '../../hosts/histories.ts';
import { hostTitles } from '../../hosts/host-names.ts';
import { headingOf, isMinor, isSaying } from '../../pain/episode.ts';
import type { LessonCheck } from '../../pain/kinds/definition.ts';
import { PAIN_KINDS } from '../../pain/kinds/table.ts';
import { costliestFirst, type Pain } from '../../pain/ledger/tally.ts';
import { errorMessage, UserError } from '../../util/errors.ts';
import { codeSpan } from '../../util/markdown.ts';
import { Edits } from '../instructions/edits.ts';
import type { Cause } from '../instructions/find-causes.ts';
import type { InstructionFile, Instructions } from '../instructions/instruction-files.ts';
import { insertion, type Line, linesOf, type Splice, toBytes, toText } from '../instructions/lines.ts';
import { addBeside, addToBlock } from '../instructions/marked-block.ts';
import { othersFiles, writeEntry } from '../instructions/write-entry.ts';
import { groupByLine } from '../lessons/choose-brief.ts';
import { haveSameAdvice, type Lesson, lessonSentence, sentenceKey } from '../lessons/lesson.ts';
import type { LessonEvidence } from '../lessons/lesson-status.ts';
import { planRemembering, unansweredOffers } from '../remember.ts';
import type { RuleOffer } from '../rule-offers.ts';
import type { FixPlan } from './apply-fix.ts';
import { type Cure, chooseCure } from './choose-cure.ts';
import { fileWithLesson } from './in-force.ts';
import { ZSH_SWITCH_TEXT, zshSwitchFile } from './zsh-options.ts';

/** A pain, with the evidence that it was found in: the ledger's or a scan's. */
export interface KnownPain {
  pain: Pain;
  evidence: LessonEvidence;
}

/** A pain that gets no fix. `isError` says that a file stood in the way. */
export interface Unfixed {
  pain: Pain;
  reason: string;
  isError?: true;
}

export interface FixSetting {
  instructions: Instructions;
  hasHooks: boolean;
  /** The one pain to fix. */
  only?: string;
}

/** Each plan builds on those before it. One that is declined has to be dropped before the next is asked for. */
export function* planFixes(known: readonly KnownPain[], setting: FixSetting): Generator<FixPlan | Unfixed> {
  const { instructions, hasHooks, only } = setting;
  const cureOf = ({ pain, evidence }: KnownPain): Cure => chooseCure(pain, evidence, instructions, hasHooks);
  const waiting = new Set(
    known
      .filter(({ pain }) => !isSaying(pain) && (only ? pain.id === only : !isMinor(pain)))
      .sort((a, b) => costliestFirst(a.pain, b.pain)),
  );
  for (const next of waiting) {
    const cure = cureOf(next);
    const mayShare = cure.way === 'added' || cure.way === 'zsh-options';
    const members = [...(mayShare ? waiting : [next])].filter(
      (other) => other === next || (other.pain.sessions > 1 && goTogether(cure, cureOf(other))),
    );
    for (const member of members) waiting.delete(member);
    const lessons = members.map(cureOf).flatMap((each) => (each.way === 'added' ? each.lesson : []));
    const pains = members.map(({ pain }) => pain);
    yield cure.way === 'none'
      ? { pain: next.pain, reason: cure.reason }
      : orUnfixed(next.pain, () => planCure(cure, pains, lessons, instructions));
  }
  yield* planRules(
    known.map(({ pain }) => pain),
    setting,
  );
}

function goTogether(a: Cure, b: Cure): boolean {
  if (a.way !== 'added' || b.way !== 'added') return a.way === b.way;
  return (
    a.audience === b.audience &&
    a.lesson.onlyUnder?.join() === b.lesson.onlyUnder?.join() &&
    (sentenceKey(a.lesson) === sentenceKey(b.lesson) || haveSameAdvice(a.lesson, b.lesson))
  );
}

function orUnfixed(pain: Pain, plan: () => FixPlan): FixPlan | Unfixed {
  try {
    return plan();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { pain, reason: errorMessage(error), isError: true };
  }
}

function planCure(
  cure: Exclude<Cure, { way: 'none' }>,
  pains: Pain[],
  lessons: readonly Lesson[],
  instructions: Instructions,
): FixPlan {
  const [lead] = pains as [Pain];
  const ids = pains.map(({ id }) => id);
  const subjects = pains.flatMap(({ kind, subject }) => (kind === lead.kind ? subject : []));
  const family = subjects.length > 1 && PAIN_KINDS[lead.kind].familyProblem?.(subjects);
  const about = { way: cure.way, pains, problem: family || headingOf(lead) };
  if (cure.way === 'zsh-options') {
    const file = instructions.open(zshSwitchFile(), 'user');
    const edits = Edits.plan((plan) => plan.add(file, insertion(file, 0, ZSH_SWITCH_TEXT)));
    return { ...about, text: "Have the agent's zsh pass such words on, as bash does.", checks: [], edits };
  }
  if (cure.way === 'added') {
    const text = writtenSentence(groupByLine(lessons)[0] ?? [], instructions);
    const isIn = (file: InstructionFile): boolean => ids.every((id) => fileWithLesson([file], id));
    const entry = { text, pains: ids, onlyUnder: cure.lesson.onlyUnder, isIn };
    const edits = Edits.plan((plan) => writeEntry(plan, instructions, cure.audience, entry));
    return { ...about, text, checks: lastingChecks(lessons), edits };
  }
  const { corrections, notes, lesson, alsoFor = [] } = cure;
  const sentence = lesson ? writtenSentence([lesson], instructions) : '';
  // A host that made the mistake without reading any of those lines is given the lesson itself.
  const untold = othersFiles(instructions, 'project', alsoFor).filter(
    (file) => ![...corrections, ...notes].some((cause) => cause.file === file) && !fileWithLesson([file], lead.id),
  );
  const text = corrections[0] ? correctionText(corrections[0]) : sentence;
  const edits = Edits.plan((plan) => {
    // From the last line up, so that each offset still holds when its turn comes.
    for (const file of new Set(corrections.map((cause) => cause.file))) {
      const splices = byLine(corrections.filter((cause) => cause.file === file)).map(correctionOf);
      for (const splice of splices.reverse()) plan.add(file, splice);
    }
    for (const { file, line } of notes) plan.add(file, addBeside(file, line, sentence, ids));
    for (const file of untold) plan.add(file, addToBlock(file, sentence, ids));
  });
  // A corrected word stays true if the dead one comes back to life.
  const checks = lastingChecks(lesson ? [lesson] : []).filter(
    ({ is }) => notes.length + untold.length > 0 || is === 'there' || is === 'script',
  );
  return { ...about, text, checks, edits };
}

/** Where other agents may read the file too, a lesson about one host says which. */
function writtenSentence(lessons: readonly Lesson[], { others }: Instructions): string {
  const hosts = lessons[0]?.onlyUnder;
  const needsName = hosts && [...hostsInUse(), ...others.map(({ host }) => host)].some((host) => !hosts.includes(host));
  return (needsName ? `Only in ${hostTitles(hosts)}: ` : '') + lessonSentence(lessons);
}

/** Whether an install has run differs from one checkout to the next, and does not make a written lesson false. */
function lastingChecks(lessons: readonly Lesson[]): LessonCheck[] {
  return lessons.flatMap(({ checks }) => checks).filter(({ is }) => is !== 'not-set-up');
}

function correctionText({ file, line, start, end, replacement = '' }: Cause): string {
  return `${codeSpan(replacement)} in place of ${codeSpan(toText(linesOf(file)[line]?.text.slice(start, end) ?? ''))}.`;
}

function byLine(causes: readonly Cause[]): Cause[][] {
  const isSameLine = (a: Cause, b: Cause | undefined): boolean => a.file === b?.file && a.line === b.line;
  return causes.flatMap((cause, at) =>
    isSameLine(cause, causes[at - 1]) ? [] : [causes.filter((other) => isSameLine(cause, other))],
  );
}

/** The whole line is recorded, so that an undo can find it after the file has changed around it. */
function correctionOf(causes: readonly Cause[]): Splice {
  const [{ file, line }] = causes as [Cause];
  const { start: at, text: removed } = linesOf(file)[line] as Line;
  const added = causes.reduceRight(
    (text, { start, end, replacement = '' }) => text.slice(0, start) + toBytes(replacement) + text.slice(end),
    removed,
  );
  return { at, removed, added };
}

/** Offers as a rule what the user has said in two sessions. */
function* planRules(pains: readonly Pain[], { instructions, only }: FixSetting): Generator<FixPlan | Unfixed> {
  const chosen = unansweredOffers(pains, instructions).filter((offer) => !only || offer.pains.includes(only));
  for (const offer of chosen) {
    const said = pains.filter(({ id }) => offer.pains.includes(id));
    yield orUnfixed(said[0] as Pain, () => planRule(offer, said, instructions));
  }
  const named = pains.find((pain) => pain.id === only && isSaying(pain));
  if (named && chosen.length === 0)
    yield {
      pain: named,
      reason: 'a rule says it already, or its words make none. `atlas remember "<text>"` takes your own',
    };
}

function planRule({ text, sessions }: RuleOffer, pains: Pain[], instructions: Instructions): FixPlan {
  const { edits } = planRemembering(instructions, text, 'project');
  return {
    way: 'rule',
    pains,
    problem: `You have said this in ${sessions} sessions: ${codeSpan(text)}`,
    text,
    checks: [],
    edits,
  };
}
