import { randomUUID } from 'node:crypto';
import { otherReadersOf } from '../../hosts/other-readers.ts';
import { hasHooks } from '../../install/package-copies.ts';
import { findById } from '../../pain/ledger/find-pain.ts';
import { Ledger } from '../../pain/ledger/ledger.ts';
import { applyFix, type FixPlan } from '../../remedies/fixes/apply-fix.ts';
import { readFixes } from '../../remedies/fixes/fix-log.ts';
import { standingFixes } from '../../remedies/fixes/in-force.ts';
import { type KnownPain, planFixes, type Unfixed } from '../../remedies/fixes/plan-fixes.ts';
import { applyUndo, planUndo } from '../../remedies/fixes/undo-fixes.ts';
import { Instructions } from '../../remedies/instructions/instruction-files.ts';
import { readLessonEvidence } from '../../remedies/lessons/read-evidence.ts';
import { UserError } from '../../util/errors.ts';
import { quoted } from '../../util/quoted.ts';
import { plural } from '../../util/text.ts';
import { type AtlasCommand, confirmOptions, type JsonOption } from '../atlas-command.ts';
import { anyProject, type ProjectWithConfig } from '../current-project.ts';
import { closingLines, planJson, planLines } from '../fix-text.ts';
import { chooseSessions, scanWithProgress } from '../scan-sessions.ts';
import { askYesNo, type ConfirmOptions, canAsk, NO_TERMINAL, print, printJson } from '../terminal.ts';
import { diffLines } from '../views.ts';

interface FixOptions extends ConfirmOptions, JsonOption {
  undo?: boolean;
}

export function addFix(program: AtlasCommand): void {
  program
    .define('fix [id]', "Cure recurring pain in the agent's instruction files")
    .examples('atlas fix', 'atlas fix 3f9a1c07be --dry-run', 'atlas fix --undo')
    .use(confirmOptions)
    .option('--json', 'print as JSON; changes nothing without --yes or --undo')
    .option('--undo', "take back the last command's fixes, or those of one pain")
    .action(async (id: string | undefined, options: FixOptions) =>
      (options.undo ? runUndo : runFix)(await anyProject(), id, options),
    );
}

/** The pains of the ledger and of a scan. The ledger outlives old transcripts, and a scan sees what was never imported. */
async function knownPains(current: ProjectWithConfig): Promise<KnownPain[]> {
  const { project, config } = current;
  const { tally, pains } = await new Ledger(project, config.tickets).readAll();
  const recorded = readLessonEvidence(project, config, tally);
  // A pain whose fix was reverted, or is on another branch, is open in this checkout.
  const [fixed, standing] = [readFixes, standingFixes].map((read) => read(project).flatMap((fix) => fix.pains));
  for (const pain of pains)
    if (pain.status === 'resolved' && fixed?.includes(pain.id) && !standing?.includes(pain.id)) pain.status = 'open';
  const known = new Map<string, KnownPain>(pains.map((pain) => [pain.id, { pain, evidence: recorded }]));
  scanWithProgress(current, chooseSessions(project, [], {}), {
    onEnd(scanned, evidence) {
      for (const pain of scanned) {
        const other = known.get(pain.id)?.pain;
        const isDecided = other && (other.status !== 'open' || other.lessonRetired || other.sessions >= pain.sessions);
        if (!isDecided)
          known.set(pain.id, { pain, evidence: { ...evidence, rules: recorded.rules, machine: recorded.machine } });
      }
    },
  });
  return [...known.values()];
}

async function runFix(current: ProjectWithConfig, id: string | undefined, options: FixOptions): Promise<void> {
  const { project, config } = current;
  const known = await knownPains(current);
  const only =
    id === undefined
      ? undefined
      : findById(
          known.map(({ pain }) => pain),
          id,
        )?.id;
  if (id !== undefined && !only)
    throw new UserError(`There is no pain with the id ${quoted(id)} here. \`atlas scan --all\` lists the ids.`);

  const instructions = new Instructions(project, { others: otherReadersOf(project) });
  const setting = { instructions, only, hasHooks: project.takesPart() && hasHooks(project.checkout.root) };
  const isPreview = options.dryRun || (!options.yes && (options.json || !canAsk()));
  const run = randomUUID();
  const offered: { plan: FixPlan; isApplied: boolean; json: object }[] = [];
  const unfixed: Unfixed[] = [];
  for (const plan of planFixes(known, setting)) {
    if ('reason' in plan) {
      if (only || plan.isError || (plan.pain.sessions > 1 && plan.pain.status === 'open')) unfixed.push(plan);
      continue;
    }
    if (!options.json) print(...planLines(plan, offered.length + 1));
    const isApplied = !isPreview && (options.yes === true || (await askYesNo('Apply it?', false)));
    offered.push({ plan, isApplied, json: { ...planJson(plan), applied: isApplied } });
    if (isApplied) await applyFix(project, config, plan, run, new Date());
    else if (!isPreview) plan.edits.drop();
    if (!options.json) print('');
  }

  const errors = [...new Set(unfixed.flatMap(({ isError, reason }) => (isError ? reason : [])))];
  if (options.json) {
    const skipped = unfixed.map(({ pain, reason }) => ({ pain: pain.id, reason }));
    printJson({ fixes: offered.map(({ json }) => json), skipped, unreadFiles: instructions.problems });
  } else {
    const applied = offered.flatMap(({ plan, isApplied }) => (isApplied ? plan : []));
    print(...closingLines({ offered: offered.length, applied, unfixed, isNamed: only !== undefined, instructions }));
  }
  if (errors.length > 0) throw new UserError(errors.join('\n'));
  if (isPreview && offered.length > 0 && !options.dryRun && !options.json) throw new UserError(NO_TERMINAL);
}

async function runUndo(
  { project, config }: ProjectWithConfig,
  id: string | undefined,
  options: FixOptions,
): Promise<void> {
  const plan = planUndo(project, id);
  const { fixes, edits } = plan;
  const diff = edits.diff();
  const isApplied = !options.dryRun && fixes.length > 0;
  if (isApplied) await applyUndo(project, config, plan, new Date());
  const undone = fixes.map(({ pains, way, text }) => ({ pains, way, text }));
  if (options.json)
    return printJson({ undone, files: edits.files().map(({ name }) => name), diff, applied: isApplied });
  if (fixes.length === 0) return print('There is no fix to undo.');
  print(...diffLines(diff), isApplied ? `Undid ${plural(fixes.length, 'fix', 'fixes')}.` : 'Nothing was changed.');
}
