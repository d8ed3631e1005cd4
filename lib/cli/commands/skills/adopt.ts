// `atlas skills adopt`, and its `--undo`.
import { existsSync } from 'node:fs';
import { adoptSkills } from '../../../library/adopt.ts';
import { planAdoptionRecord } from '../../../library/adoption-record.ts';
import {
  applyPlan,
  type LibraryContext,
  type LibraryPlan,
  planChange,
  withLibraryLock,
} from '../../../library/change-library.ts';
import { planAdoptionUndo } from '../../../library/undo-adoption.ts';
import type { Project } from '../../../project/project.ts';
import { applyChanges, type FileChange, removeEmptyParents } from '../../../storage/changes.ts';
import { UserError } from '../../../util/errors.ts';
import { oneLine, plural } from '../../../util/text.ts';
import { type AtlasCommand, type ChangeOptions, changeOptions } from '../../atlas-command.ts';
import { anyProject } from '../../current-project.ts';
import { type ConfirmOptions, canAsk, confirm, EXIT, print } from '../../terminal.ts';
import { openLibrary, printChange } from './change-output.ts';

type Options = ChangeOptions & ConfirmOptions & { all?: boolean; undo?: boolean };

/** A planned move, and what to say once it is done. */
interface Move {
  plan: LibraryPlan;
  left: { path: string; reason: string }[];
  outcome: string[];
  /** Added to the JSON. */
  extra?: object;
}

export function addAdopt(skills: AtlasCommand): void {
  skills
    .define('adopt [names...]', 'Move skills of your own into the store, where they stay live')
    .examples('atlas skills adopt release-notes', 'atlas skills adopt --all --dry-run', 'atlas skills adopt --undo')
    .option('--all', 'every one that can be moved')
    .option('--undo', 'move them back; with no name, those that were adopted last')
    .use(changeOptions)
    .option('-y, --yes', 'do not ask')
    .action(runAdopt);
}

async function runAdopt(names: string[], options: Options): Promise<void> {
  if (options.all ? names.length > 0 : names.length === 0 && !options.undo)
    throw new UserError('Name the skills to adopt, or give --all. `atlas skills list` shows yours.');
  // Undoing also works after `atlas uninstall`.
  const library = options.undo ? { ...(await anyProject()), now: new Date() } : await openLibrary();
  const { project } = library;
  const planMove = async (): Promise<Move> =>
    options.undo
      ? planUndo(library, names.length > 0 ? names : options.all ? 'all' : 'last')
      : planAdopt(library, names);
  const show = ({ plan, left, extra }: Move, outcome: string[], shown: ChangeOptions): void => {
    if (!shown.json && left.length > 0)
      print(...left.map(({ path, reason }) => `  keep    ${oneLine(`${path} (${reason})`)}`));
    printChange(library, plan, shown, outcome, { left, ...extra });
  };
  // The lock and the journal would create the private folder, and so opt the project in.
  const isSetUp = existsSync(project.local());
  const locked = <T>(work: () => Promise<T>): Promise<T> => (isSetUp ? withLibraryLock(project, work) : work());
  const apply = ({ plan }: Move): void => (isSetUp ? applyPlan : applyUnjournalled)(project, plan.changes);

  // Only a person at a terminal is asked. A program's call goes ahead.
  const asks = canAsk() && !options.yes && !options.dryRun && !options.json;
  const move = await locked(async () => {
    const planned = await planMove();
    if (!asks && !options.dryRun) apply(planned);
    return planned;
  });
  if (move.left.length > 0 && !options.all) process.exitCode = EXIT.checkFailed;
  const hasChanges = move.plan.changes.length > 0;
  if (hasChanges && !options.json && (asks || options.dryRun)) print(`This ${asks ? 'will' : 'would'}:`);
  if (!asks || !hasChanges) return show(move, move.outcome, options);
  show(move, [], options);
  if (!(await confirm(options, true))) return;
  // The lock is not held while the user reads. A file that changed meanwhile stops the write.
  await locked(async () => apply(move));
  print(...move.outcome);
}

function applyUnjournalled({ checkout }: Project, changes: readonly FileChange[]): void {
  applyChanges(changes);
  removeEmptyParents(
    changes.map(({ file }) => file),
    checkout.root,
  );
}

async function planAdopt(library: LibraryContext, names: readonly string[]): Promise<Move> {
  const { project } = library;
  const { steps, left } = await adoptSkills(library, names);
  const plan = planChange(library, steps, { syncsAll: true });
  if (steps.length === 0) return { plan, left, outcome: ['Adopted 0 skills.'] };
  plan.changes.push(...planAdoptionRecord(project, steps, plan.changes));
  const outcome = [
    `Adopted ${plural(steps.length, 'skill')}. Edit them in ${project.skillStore()}/ from now on.`,
    '`atlas skills adopt --undo` moves them back.',
  ];
  return { plan, left, outcome };
}

function planUndo(library: LibraryContext, which: readonly string[] | 'all' | 'last'): Move {
  const { restored, left, ...plan } = planAdoptionUndo(library, which);
  const outcome = [
    restored.length + left.length === 0
      ? 'No skill here was adopted, so there is nothing to undo.'
      : `Moved ${plural(restored.length, 'skill')} back.`,
    ...restored
      .filter(({ edited }) => edited)
      .map(({ skill }) => oneLine(`${skill} was edited in the store, and keeps those edits.`)),
  ];
  return { plan, left, outcome, extra: { restored } };
}
