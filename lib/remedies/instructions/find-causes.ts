// Finds the lines of the instruction files that send the agent into a pain.
import { isMinor } from '../../pain/episode.ts';
import { PAIN_KINDS } from '../../pain/kinds/table.ts';
import { LESSON_SESSIONS, type Pain } from '../../pain/ledger/tally.ts';
import { ignoreErrors } from '../../util/errors.ts';
import { codeSpan } from '../../util/markdown.ts';
import { toStorableText } from '../../util/redact.ts';
import { verifierFor } from '../lessons/verify.ts';
import { sendsTo } from './forbidding.ts';
import type { InstructionFile, Instructions } from './instruction-files.ts';
import { linesOf, toText } from './lines.ts';
import { isLessonLine } from './marked-block.ts';
import { type Mention, mentionsIn } from './mentions.ts';

const MAX_TEXT_LENGTH = 200;
const PLACES_SHOWN = 3;

export interface Cause extends Mention {
  file: InstructionFile;
}

/** A cause as `--json` shows it. `line` counts from 1. */
export interface CauseReport {
  file: string;
  line: number;
  text: string;
}

/** A name that does not exist counts after one episode. A command that merely failed needs two sessions. */
export function causesOf(pain: Pain, instructions: Instructions): Cause[] {
  const thing = pain.subject.isUnproven || isMinor(pain) ? undefined : PAIN_KINDS[pain.kind].names?.(pain);
  if (!thing || (thing.sort === 'command' && pain.sessions < LESSON_SESSIONS)) return [];
  const isPath = thing.sort === 'path';
  const inFile = (file: InstructionFile): Cause[] =>
    mentionsIn(file, thing, instructions)
      .filter((mention) => !isLessonLine(linesOf(file), mention.line) && sendsTo(linesOf(file), mention, isPath))
      .map((mention) => ({ ...mention, file }));
  const causes = instructions.all().flatMap((file) => ignoreErrors(() => inFile(file)) ?? []);
  if (causes.length === 0 || verifierFor(instructions.root)(thing.checks) !== undefined) return [];
  // A path that git ignores is missing only until something builds it.
  return isPath && instructions.isIgnored(thing.word) ? [] : causes;
}

export function reportCauses(causes: readonly Cause[]): CauseReport[] {
  return causes
    .filter(({ file, line }, at) => file !== causes[at - 1]?.file || line !== causes[at - 1]?.line)
    .map(({ file, line }) => ({
      file: file.name,
      line: line + 1,
      text: toStorableText(toText(linesOf(file)[line]?.text ?? ''), MAX_TEXT_LENGTH),
    }));
}

/** Lists the first few causes as `file:line`. */
export function causePlaces(causes: readonly CauseReport[]): string {
  const places = causes.slice(0, PLACES_SHOWN).map(({ file, line }) => codeSpan(`${file}:${line}`));
  return places.join(', ') + (causes.length > PLACES_SHOWN ? ` and ${causes.length - PLACES_SHOWN} more` : '');
}
