// The scheduling options of `atlas skill-discovery-loop`.

import { Option } from 'commander';
import { EVIDENCE_PATH } from '../../evolve/discovery/gaps/evidence-file.ts';
import { exportEvidence } from '../../evolve/discovery/gaps/find-gaps.ts';
import { applyRoutine, planJob, planJobRemoval, type RoutinePlan } from '../../install/schedule/local-job.ts';
import {
  DISCOVERY_LIMITS,
  planCloudRoutine,
  planWorkflow,
  planWorkflowRemoval,
} from '../../install/schedule/remote.ts';
import { discoveryWorkflow } from '../../install/schedule/workflows.ts';
import { readConfig } from '../../project/config/read.ts';
import type { Project } from '../../project/project.ts';
import { verbOf } from '../../storage/changes.ts';
import { diffOf } from '../../util/diff.ts';
import { UserError } from '../../util/errors.ts';
import { withoutEscapes } from '../../util/text.ts';
import type { AtlasCommand, JsonOption } from '../atlas-command.ts';
import { projectTakingPart, thisProject } from '../current-project.ts';
import { type ConfirmOptions, confirm, print, printJson } from '../terminal.ts';
import { changeList } from '../views.ts';

const TARGETS = ['local', 'github', 'forgejo', 'schedule'] as const;

interface RoutineOptions extends ConfirmOptions, JsonOption {
  routineCreate?: boolean;
  routineRemove?: boolean;
  target?: (typeof TARGETS)[number];
  withEvolve?: boolean;
  exportEvidence?: boolean;
}

/** `prompt` is text for the user to type elsewhere, and `diff` what they would publish. */
type Plan = RoutinePlan & { prompt?: string; diff?: string };

export function routineOptions(command: AtlasCommand): void {
  command
    .option('--routine-create', 'run the loop every day at 03:00')
    .addOption(new Option('--routine-remove', 'stop doing so').conflicts(['routineCreate', 'withEvolve']))
    .addOption(new Option('--target <where>', 'where the routine runs; local by default').choices(TARGETS))
    .option('--with-evolve', 'let the routine also take one ticket a day')
    .option('--export-evidence', `write ${EVIDENCE_PATH}, for a routine that runs elsewhere`);
}

/** Handles the scheduling options. Returns false if none of them was given. */
export async function runRoutine(options: RoutineOptions): Promise<boolean> {
  const { routineCreate, routineRemove, target, withEvolve } = options;
  if ((target || withEvolve) && !routineCreate && !routineRemove)
    throw new UserError('--target and --with-evolve describe a routine. Add --routine-create.');
  if (!routineCreate && !routineRemove && !options.exportEvidence) return false;
  const project = routineRemove ? thisProject() : projectTakingPart();
  let plan: Plan = { changes: [], scheduler: [], notes: [] };
  if (routineRemove) plan = planRemoval(project, options);
  if (routineCreate) plan = await planCreation(project, options);
  await confirmAndApplyRoutine(project, options.exportEvidence ? await withEvidence(project, plan) : plan, options);
  return true;
}

async function withEvidence(project: Project, plan: Plan): Promise<Plan> {
  const [change] = await exportEvidence(project, await readConfig(project), new Date());
  const note = change
    ? `${EVIDENCE_PATH} holds redacted text from your sessions. Read it, and then commit it.`
    : `${EVIDENCE_PATH} is up to date, or no session is recorded here. \`atlas scan --import\` adds past ones.`;
  return {
    ...plan,
    changes: change ? [...plan.changes, change] : plan.changes,
    notes: [...plan.notes, note],
    diff: change && diffOf(EVIDENCE_PATH, change.before?.toString(), change.after?.toString()),
  };
}

async function planCreation(project: Project, { target = 'local', withEvolve = false }: RoutineOptions): Promise<Plan> {
  if (target === 'local') return planJob(project, withEvolve, new Date());
  const plan =
    target === 'schedule'
      ? planCloudRoutine(project, withEvolve)
      : planWorkflow(project, target, discoveryWorkflow(target, withEvolve));
  const evolveLimit = withEvolve ? ['`atlas evolve` finds a ticket there only if you commit the plan.'] : [];
  return { ...plan, notes: [...plan.notes, ...DISCOVERY_LIMITS, ...evolveLimit] };
}

function planRemoval(project: Project, { target = 'local' }: RoutineOptions): Plan {
  if (target === 'schedule') throw new UserError('Only Claude Code can remove its routines. Type /schedule there.');
  return target === 'local' ? planJobRemoval(project) : planWorkflowRemoval(project, discoveryWorkflow(target, false));
}

export async function confirmAndApplyRoutine(
  project: Project,
  plan: Plan,
  options: ConfirmOptions & JsonOption,
): Promise<void> {
  const { changes, notes, prompt, diff } = plan;
  const scheduler = plan.scheduler.map(({ summary }) => summary);
  const isNeeded = changes.length + scheduler.length > 0;
  if (options.json) {
    if (isNeeded && !options.yes && !options.dryRun)
      throw new UserError('Nothing was changed, since --json cannot ask. Add --yes or --dry-run.');
    const applied = isNeeded && !options.dryRun;
    if (applied) applyRoutine(plan);
    const files = changes.map((change) => ({ verb: verbOf(change), file: change.file }));
    return printJson({ applied, files, scheduler: scheduler.map((row) => row.trim()), notes, prompt, diff });
  }
  const noteLines = notes.map((note) => `- ${note}`);
  if (prompt) print(prompt, '');
  if (!isNeeded) return print(!prompt && 'Nothing to change.', ...noteLines);
  print(diff && withoutEscapes(diff), 'This will:', ...changeList(changes, project, []), ...scheduler, ...noteLines);
  if (!(await confirm(options, false))) return;
  applyRoutine(plan);
  print('Done.');
}
