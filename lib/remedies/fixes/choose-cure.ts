// Chooses the cheapest lasting cure for a pain: correct the line that causes it, add a note there, or write the lesson down.
import { DEFAULT_HOST, hostTitles } from '../../hosts/host-names.ts';
import { holdsUnder, hostsOf } from '../../pain/host-scope.ts';
import { PAIN_KINDS } from '../../pain/kinds/table.ts';
import { LESSON_SESSIONS, type Pain } from '../../pain/ledger/tally.ts';
import { ignoreErrors } from '../../util/errors.ts';
import { type Cause, causesOf } from '../instructions/find-causes.ts';
import type { Instructions } from '../instructions/instruction-files.ts';
import { type Audience, othersFiles } from '../instructions/write-entry.ts';
import { type Lesson, lessonFor } from '../lessons/lesson.ts';
import { type LessonEvidence, lessonStatusOf } from '../lessons/lesson-status.ts';
import { fileWithLesson } from './in-force.ts';
import { hasZshOptions, isCuredByZshOptions } from './zsh-options.ts';

export type Cure =
  /** The words to correct, and the lines to add the lesson beside. `alsoFor` are hosts that need it, and may read neither. */
  | { way: 'corrected' | 'noted'; corrections: Cause[]; notes: Cause[]; lesson?: Lesson; alsoFor?: readonly string[] }
  | { way: 'added'; audience: Audience; lesson: Lesson }
  | { way: 'zsh-options' }
  /** `reason` completes "There is nothing to fix for this pain: ". */
  | { way: 'none'; reason: string };

/** A note goes into no more files than this. */
const MAX_NOTES = 5;
const OUTSIDE_PATH = /`(?:[/~]|[A-Z]:)/;

function none(reason: string): Cure {
  return { way: 'none', reason };
}

export function chooseCure(pain: Pain, evidence: LessonEvidence, instructions: Instructions, hasHooks: boolean): Cure {
  if (pain.status === 'dismissed' || pain.lessonRetired) return none('you dismissed it, or retired its lesson');
  if (!holdsUnder(pain, DEFAULT_HOST))
    return none(`it is met only under ${hostTitles(hostsOf(pain))}, and other agents read the instruction files too`);
  const status = lessonStatusOf(pain.id, evidence);
  const { retirement } = status ?? {};
  if (retirement?.cause === 'contradicted' || retirement?.cause === 'by-hand') return none(retirement.detail);
  const lesson = status && !status.rule ? status.lesson : lessonFor(pain, evidence.tally);
  // What holds for one machine alone is never committed, even where a committed line is its cause.
  const atCause = lesson?.isForMachine ? undefined : cureAtCause(pain, lesson, evidence, instructions);
  if (atCause) return atCause;

  if (status?.rule) return none(`Rule ${status.rule.number} answers it`);
  if (retirement?.cause === 'fixed') return none(`it is ${retirement.detail}`);
  if (retirement) return none(`its lesson is retired: ${retirement.detail}`);
  if (pain.status === 'resolved') return none('it is resolved');
  if (!status || !lesson)
    return none(pain.sessions < LESSON_SESSIONS ? 'it was seen in one session only' : 'it has no lesson');
  // Our zsh options reach only the default host's shell.
  const mayUseOptions = hasHooks && hostsOf(pain).includes(DEFAULT_HOST);
  if (mayUseOptions && isCuredByZshOptions(pain) && !hasZshOptions()) return { way: 'zsh-options' };
  const written = fileWithLesson(
    instructions.all().filter(({ loaded }) => loaded !== 'never'),
    pain.id,
  );
  const cure = cureInBlock(pain, lesson);
  // It may have been written before the project took up another host.
  const isOwed =
    cure.way === 'added' &&
    ignoreErrors(() => othersFiles(instructions, cure.audience, lesson.onlyUnder))?.some(
      (file) => !fileWithLesson([file], pain.id),
    );
  return written && !isOwed ? none(`its lesson is in ${written.name} already`) : cure;
}

function cureAtCause(
  pain: Pain,
  lesson: Lesson | undefined,
  { verify }: LessonEvidence,
  instructions: Instructions,
): Cure | undefined {
  const causes = causesOf(pain, instructions).filter(({ file }) => file.owner === 'project');
  if (causes.length === 0) return undefined;
  const corrections = causes.filter(({ replacement }) => replacement !== undefined);
  // That a program is not installed here says nothing to a teammate.
  const isWorthNoting =
    lesson &&
    verify(lesson.checks) === undefined &&
    (lesson.hasRemedy || !lesson.checks.some(({ is }) => is === 'not-installed'));
  const uncertain = isWorthNoting ? causes.filter((cause) => !corrections.includes(cause)) : [];
  const notes = uncertain
    .filter(({ file }, at) => file !== uncertain[at - 1]?.file)
    .slice(0, MAX_NOTES)
    .filter(({ file }) => !fileWithLesson([file], pain.id));
  if (corrections.length + notes.length === 0) return undefined;
  const inBlock = isWorthNoting && pain.sessions >= LESSON_SESSIONS ? cureInBlock(pain, lesson) : undefined;
  const alsoFor = inBlock?.way === 'added' && inBlock.audience === 'project' ? hostsOf(pain) : [];
  return { way: corrections.length > 0 ? 'corrected' : 'noted', corrections, notes, lesson, alsoFor };
}

function cureInBlock(pain: Pain, lesson: Lesson): Cure {
  if (lesson.isForMachine || isCuredByZshOptions(pain)) return { way: 'added', audience: 'user', lesson };
  const { isAboutOneMachine, mayPass } = PAIN_KINDS[pain.kind];
  if (mayPass && !lesson.hasRemedy && lesson.checks.length === 0)
    return none('no repair was seen, and the failure may pass, so its lesson is only told at session start');
  if (OUTSIDE_PATH.test(lesson.item) || (isAboutOneMachine(pain.subject) && !lesson.hasRemedy))
    return none('its lesson may not hold on other machines, so it is only told at session start');
  return { way: 'added', audience: 'project', lesson };
}
