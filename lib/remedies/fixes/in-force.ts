// Says which fixes stand in this checkout, and so which lessons an agent no longer needs in its brief.
import { resolve } from 'node:path';
import { DEFAULT_HOST } from '../../hosts/host-names.ts';
import type { LedgerRecord } from '../../pain/ledger/records.ts';
import type { Pain, PainTally } from '../../pain/ledger/tally.ts';
import type { Project } from '../../project/project.ts';
import { readBytes } from '../../storage/files.ts';
import { ignoreErrors } from '../../util/errors.ts';
import { once } from '../../util/once.ts';
import type { InstructionFile, Instructions } from '../instructions/instruction-files.ts';
import { lessonsIn } from '../instructions/marked-block.ts';
import { readingsOf } from './corrected-line.ts';
import { type Fix, readFixes } from './fix-log.ts';
import { hasZshOptions, isCuredByZshOptions } from './zsh-options.ts';

export type StatusRecord = Extract<LedgerRecord, { type: 'status' }>;

/** Whether an edit is still there. It is not on another branch, or once it was reverted. A reworded line counts. */
export function editStands(project: Project, { way, pains }: Fix, edit: Fix['edits'][number]): boolean {
  const { file, removed, added } = edit;
  const content = ignoreErrors(() => readBytes(resolve(project.checkout.root, file)))?.toString('latin1');
  if (content === undefined) return false;
  if (removed !== '') {
    const lines = new Set(content.split(/^\xef\xbb\xbf|\r?\n/));
    if (lines.has(removed)) return false;
    return lines.has(added) || !readingsOf(project, edit).some((reading) => lines.has(reading.removed));
  }
  const words = added.split(/\r?\n/).findLast((line) => line.startsWith('- ')) ?? added.trim();
  return way === 'rule' ? content.includes(words) : way === 'zsh-options' || pains.some((id) => content.includes(id));
}

export function standingFixes(project: Project): Fix[] {
  return readFixes(project).filter((fix) => fix.edits.some((edit) => editStands(project, fix, edit)));
}

/** The first of these files that holds a pain's lesson. */
export function fileWithLesson(files: readonly InstructionFile[], id: string): InstructionFile | undefined {
  return files.find((file) => file.bytes.includes(id) && lessonsIn(file).some(({ ids }) => ids.includes(id)));
}

/** Names what cures a pain for an agent. Undefined if nothing does, or if the pain has struck since its fix. */
export type CureFinder = (pain: Pain) => string | undefined;

/** `instructions` is left out for an agent that is given no instruction file. */
export function cureFinder(project: Project, instructions: Instructions | undefined): CureFinder {
  const fixes = once(() => readFixes(project));
  return (pain) => {
    const own = fixes().filter(({ pains }) => pains.includes(pain.id));
    if (own.length > 0 && own.every(({ at }) => at < pain.lastAt)) return undefined;
    if (instructions && instructions.reader.host !== DEFAULT_HOST)
      return cureUnderOtherHost(project, instructions, pain, own);
    if (isCuredByZshOptions(pain) && hasZshOptions() && project.takesPart()) return "the agent's shell options";
    if (!instructions) return undefined;
    const edits = own.flatMap((fix) => fix.edits.filter((edit) => edit.isLoaded && editStands(project, fix, edit)));
    return fileWithLesson(instructions.atStart(), pain.id)?.name ?? edits[0]?.file;
  };
}

/** The log's `isLoaded` and our zsh options are the default host's. Another is cured only by a file that it reads whole. */
function cureUnderOtherHost(
  project: Project,
  instructions: Instructions,
  pain: Pain,
  fixes: readonly Fix[],
): string | undefined {
  const { maxProjectBytes = Infinity } = instructions.reader;
  const loaded = instructions
    .atStart()
    .filter(({ owner, bytes }) => owner === 'user' || bytes.length <= maxProjectBytes);
  const isEdited = ({ name, file }: InstructionFile): boolean =>
    fixes.some((fix) => fix.edits.some((edit) => [name, file].includes(edit.file) && editStands(project, fix, edit)));
  return (fileWithLesson(loaded, pain.id) ?? loaded.find(isEdited))?.name;
}

/** The records that resolve each fixed pain that has not struck since. A fix may be older than the ledger. */
export function resolutionsOf(fixes: readonly Fix[], tally: PainTally): StatusRecord[] {
  return fixes.flatMap(({ pains, at }) =>
    pains.flatMap((id): StatusRecord | [] => {
      const pain = tally.tables.pains.get(id);
      const isCured = pain?.status === 'open' && pain.lastAt <= at;
      return isCured ? { type: 'status', pain: id, status: 'resolved', at, reason: 'fixed' } : [];
    }),
  );
}
