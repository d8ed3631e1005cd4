// Takes fixes back out of the instruction files, and leaves whatever else has changed there since.
import { isAbsolute } from 'node:path';
import { findById } from '../../pain/ledger/find-pain.ts';
import { Ledger } from '../../pain/ledger/ledger.ts';
import type { Config } from '../../project/config/schema.ts';
import { checkoutKeysByRoot } from '../../project/private-files/private-folder.ts';
import type { Project } from '../../project/project.ts';
import { applyChanges } from '../../storage/changes.ts';
import { LOCK_WAIT_MS } from '../../storage/lock.ts';
import { UserError } from '../../util/errors.ts';
import { quoted } from '../../util/quoted.ts';
import { type Span, spansOf } from '../../util/spans.ts';
import { Edits } from '../instructions/edits.ts';
import { type InstructionFile, Instructions } from '../instructions/instruction-files.ts';
import { BOM, toText } from '../instructions/lines.ts';
import { asPlainText, lessonsIn, removeEntry, ruleId, rulesIn } from '../instructions/marked-block.ts';
import { TicketFiler } from '../tickets/ticket-filer.ts';
import { whileEditing } from './apply-fix.ts';
import { type Reading, readingsOf } from './corrected-line.ts';
import { type Fix, fixLog, readFixes } from './fix-log.ts';
import { editStands } from './in-force.ts';

type Edit = Fix['edits'][number];

export interface UndoPlan {
  /** Latest first. */
  fixes: Fix[];
  edits: Edits;
}

/** Plans undoing the fixes of one pain, or else those of the last command. */
export function planUndo(project: Project, typed: string | undefined): UndoPlan {
  const all = readFixes(project).reverse();
  const ids = [...new Set(all.flatMap(({ pains }) => pains))].map((id) => ({ id }));
  const pain = typed === undefined ? undefined : findById(ids, typed);
  if (typed !== undefined && !pain)
    throw new UserError(
      `No fix of a pain with the id ${quoted(typed)} is on record here. \`atlas status --all\` lists the fixes.`,
    );
  const fixes = all.filter(({ pains, run }) => (pain ? pains.includes(pain.id) : run === all[0]?.run));
  const instructions = new Instructions(project);
  const edits = Edits.plan((plan) => {
    for (const fix of fixes) {
      refuseOtherCheckout(project, fix);
      for (const edit of fix.edits.toReversed()) {
        const file = instructions.open(edit.file, isAbsolute(edit.file) ? 'user' : 'project');
        if (edit.removed === '') undoInsertion(plan, file, fix, edit);
        else undoCorrection(plan, file, edit, project);
      }
    }
  });
  return { fixes, edits };
}

function refuseOtherCheckout(project: Project, fix: Fix): void {
  const [root] = [...checkoutKeysByRoot(project.checkout)].find(([, key]) => key === fix.checkout) ?? [];
  const isHere = fix.checkout === project.checkoutKey || fix.edits.some((edit) => editStands(project, fix, edit));
  if (root && !isHere) throw new UserError(`That fix was made in ${root}. Undo it there.`);
}

/** Where these bytes stand now, nearest to where they were put. Undefined if they are gone. */
function placeOf(bytes: string, file: InstructionFile, at: number): number | undefined {
  return nearest(spansOf(file.bytes.toString('latin1'), bytes), at);
}

function nearest(spans: readonly Span[], at: number): number | undefined {
  return spans.map(({ start }) => start).sort((a, b) => Math.abs(a - at) - Math.abs(b - at))[0];
}

/** Where a whole line with these bytes stands now, nearest to `at`. A longer line that holds them is another line. */
function placeOfLine(bytes: string, file: InstructionFile, at: number): number | undefined {
  const content = file.bytes.toString('latin1');
  const isWhole = ({ start, end }: Span): boolean =>
    (start === 0 || content[start - 1] === '\n' || content.slice(0, start) === BOM) &&
    /^(?:\r?\n|$)/.test(content.slice(end, end + 2));
  return nearest(spansOf(content, bytes).filter(isWhole), at);
}

function undoCorrection(plan: Edits, file: InstructionFile, edit: Edit, project: Project): void {
  const undo = ({ removed, added }: Reading): boolean => {
    const [corrected, reverted] = [placeOfLine(added, file, edit.at), placeOfLine(removed, file, edit.at)];
    if (corrected === undefined || reverted === edit.at) return reverted !== undefined;
    plan.add(file, { at: corrected, removed: added, added: removed });
    return true;
  };
  if (undo(edit) || readingsOf(project, edit).some(undo) || file.bytes.length === 0) return;
  throw new UserError(
    `The line that was corrected in ${file.name} has changed since, so nothing was undone. It read ${quoted(toText(edit.removed), 200)}.`,
  );
}

function undoInsertion(plan: Edits, file: InstructionFile, fix: Fix, { at, added, isNewFile }: Edit): void {
  const start = placeOf(added, file, at);
  const ids = fix.way === 'rule' ? [ruleId(asPlainText(fix.text))] : fix.pains;
  // An entry that has moved may be the last in its block, which then goes too.
  const isInBlock = /^(?:<!-- pain|- )/.test(added);
  if (start === undefined || (start !== at && isInBlock)) {
    const entry = (fix.way === 'rule' ? rulesIn(file) : lessonsIn(file)).find((each) =>
      ids.includes(each.ids[0] ?? ''),
    );
    if (entry) plan.add(file, removeEntry(file, entry), true);
    return;
  }
  // A last line that had no line ending keeps the one that we gave it, if more has been written below.
  const keepsEnding = start + added.length < file.bytes.length && start > 0 && file.bytes[start - 1] !== 0x0a;
  plan.add(file, { at: start, removed: added, added: (keepsEnding && /^\r?\n/.exec(added)?.[0]) || '' }, isNewFile);
}

/** Writes the plan, and reopens the pains and their tickets. */
export async function applyUndo(
  project: Project,
  config: Config,
  { fixes, edits }: UndoPlan,
  now: Date,
): Promise<void> {
  const at = now.toISOString();
  const entries = fixes.map(({ id }) => ({ type: 'undo', fix: id, at }) as const);
  await whileEditing(project, () => applyChanges(edits.changes(), () => fixLog(project).append(entries)));
  if (!project.takesPart()) return;
  await new Ledger(project, config.tickets).transact(LOCK_WAIT_MS, (transaction) => {
    const { tally, add } = transaction;
    for (const pain of fixes.flatMap(({ pains }) => pains).map((id) => tally.tables.pains.get(id))) {
      if (pain?.status !== 'resolved') continue;
      add({ type: 'status', pain: pain.id, status: 'open', at });
      new TicketFiler(project, transaction, now).reopen(pain.topic);
    }
  });
}
