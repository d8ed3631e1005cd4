// The scheduling options of `atlas skill-discovery-loop`.
import { type Command, Option } from 'commander';
import { verbOf } from '../../base/changes.ts';
import { UserError } from '../../base/errors.ts';
import type { Project } from '../../base/project.ts';
import { applyRoutine, planJob, planJobRemoval, type RoutinePlan } from '../../install/schedule/local-job.ts';
import {
  DISCOVERY_LIMITS,
  planCloudRoutine,
  planWorkflow,
  planWorkflowRemoval,
} from '../../install/schedule/remote.ts';
import { discoveryWorkflow } from '../../install/schedule/workflows.ts';
import { projectTakingPart, thisProject } from '../current-project.ts';
import type { JsonOption } from '../define.ts';
import { type Consent, confirm, print, printJson } from '../terminal.ts';
import { changeList } from '../views.ts';

const TARGETS = ['local', 'github', 'forgejo', 'schedule'] as const;

export interface RoutineOptions extends Consent, JsonOption {
  routineCreate?: boolean;
  routineRemove?: boolean;
  target?: (typeof TARGETS)[number];
  withEvolve?: boolean;
}

/** `prompt` is text for the user to type elsewhere. */
type Plan = RoutinePlan & { prompt?: string };

export function withRoutineOptions(command: Command): Command {
  return command
    .option('--routine-create', 'run the loop every day at 03:00')
    .addOption(new Option('--routine-remove', 'stop doing so').conflicts(['routineCreate', 'withEvolve']))
    .addOption(new Option('--target <where>', 'where the routine runs; local by default').choices(TARGETS))
    .option('--with-evolve', 'let the routine also take one ticket a day');
}

/** False where none of these options was given. */
export async function runRoutine(options: RoutineOptions): Promise<boolean> {
  const { routineCreate, routineRemove, target, withEvolve } = options;
  if (!routineCreate && !routineRemove) {
    if (target || withEvolve)
      throw new UserError('--target and --with-evolve describe a routine. Add --routine-create.');
    return false;
  }
  const project = routineRemove ? thisProject() : projectTakingPart();
  await carryOut(
    project,
    routineRemove ? planRemoval(project, options) : await planCreation(project, options),
    options,
  );
  return true;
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

/** Previews, asks and applies. */
export async function carryOut(project: Project, plan: Plan, options: Consent & JsonOption): Promise<void> {
  const { changes, notes, prompt } = plan;
  const scheduler = plan.scheduler.map(({ summary }) => summary);
  const isNeeded = changes.length + scheduler.length > 0;
  if (options.json) {
    if (isNeeded && !options.yes && !options.dryRun)
      throw new UserError('Nothing was changed, since --json cannot ask. Add --yes or --dry-run.');
    const applied = isNeeded && !options.dryRun;
    if (applied) applyRoutine(plan);
    const files = changes.map((change) => ({ verb: verbOf(change), file: change.file }));
    return printJson({ applied, files, scheduler: scheduler.map((row) => row.trim()), notes, prompt });
  }
  const noteLines = notes.map((note) => `- ${note}`);
  if (!isNeeded) return print(prompt ? `${prompt}\n` : 'Nothing to change.', ...noteLines);
  print('This will:', ...changeList(changes, project, []), ...scheduler, ...noteLines);
  if (!(await confirm(options, false))) return;
  applyRoutine(plan);
  print('Done.');
}
