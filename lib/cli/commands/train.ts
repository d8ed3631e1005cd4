import { Option } from 'commander';
import { withExclusiveLock } from '../../evolve/loop/exclusive-lock.ts';
import { baseFor } from '../../evolve/training/pull-request.ts';
import { findingLines } from '../../evolve/training/report.ts';
import { skillsToSchedule } from '../../evolve/training/scheduled.ts';
import { type TrainingReport, train } from '../../evolve/training/train.ts';
import { findTrainee } from '../../evolve/training/trainee.ts';
import { TrainingJob } from '../../evolve/training/training-job.ts';
import { planWorkflow } from '../../install/schedule/remote.ts';
import { trainingWorkflow, type WorkflowKind } from '../../install/schedule/workflows.ts';
import { openGitHost } from '../../review/open-git-host.ts';
import { UserError } from '../../util/errors.ts';
import { oneLine, withoutEscapes } from '../../util/text.ts';
import type { AtlasCommand } from '../atlas-command.ts';
import { initialisedProject, type ProjectWithConfig } from '../current-project.ts';
import { type SpendOptions, spend, spendOptions, wholeNumber } from '../spending.ts';
import { EXIT, print, printJson, styled } from '../terminal.ts';
import { shortPath } from '../views.ts';
import { confirmAndApplyRoutine } from './routine.ts';

const DEFAULT_SHARDS = 4;
const EXITS: Record<TrainingReport['outcome'], number> = {
  proposed: EXIT.ok,
  unchanged: EXIT.ok,
  rejected: EXIT.checkFailed,
  inconclusive: EXIT.checkFailed,
  stopped: EXIT.refused,
  interrupted: EXIT.interrupted,
};

interface TrainOptions extends SpendOptions {
  schedule?: boolean;
  shards?: number;
  target?: WorkflowKind;
}

export function addTrain(program: AtlasCommand): void {
  program
    .define(
      'train [skills...]',
      "Improve a skill's text against held-out cases, and propose it as a draft pull request",
    )
    .examples('atlas train release-notes --dry-run', 'atlas train --schedule release-notes --shards 4')
    .use(spendOptions)
    .addOption(
      new Option('--schedule', 'write a weekly workflow for these skills, or for all that can be trained').conflicts([
        'model',
        'parallel',
        'maxRuns',
        'maxUsd',
      ]),
    )
    .option('--shards <n>', `the workflow's jobs for each evaluation; ${DEFAULT_SHARDS} by default`, wholeNumber)
    .addOption(
      new Option('--target <forge>', "where the workflow runs; by default, the project's forge").choices([
        'github',
        'forgejo',
      ]),
    )
    .action(async (skills: string[], options: TrainOptions) =>
      (options.schedule ? runSchedule : runTrain)(await initialisedProject(), skills, options),
    );
}

async function runSchedule(
  { project, config }: ProjectWithConfig,
  typed: string[],
  options: TrainOptions,
): Promise<void> {
  const { shards = DEFAULT_SHARDS, target = /gitea|forgejo/.test(config.forge.kind) ? 'forgejo' : 'github' } = options;
  const skills = skillsToSchedule(project, typed, new Date());
  const plan = planWorkflow(project, target, trainingWorkflow({ kind: target, skills, shards }));
  const notes = [
    `It trains ${skills.join(', ')} every Sunday.`,
    ...(config.forge.kind === 'git'
      ? ['Set forge.kind in .atlas/config.yaml, or its branches are lost with the job.']
      : []),
  ];
  await confirmAndApplyRoutine(project, { ...plan, notes: [...notes, ...plan.notes] }, options);
}

/** Trains one skill. Undefined after a dry run, or when spending was declined. */
async function trainSkill(
  current: ProjectWithConfig,
  typed: string,
  options: TrainOptions,
): Promise<TrainingReport | undefined> {
  const { project, config } = current;
  const trainee = findTrainee(project, typed);
  const gitHost = openGitHost(project, config);
  // Checks the base branch before the user is asked to spend. A dry run skips this if it would have to fetch.
  if (gitHost.kind === 'git' || !options.dryRun) await baseFor(project, gitHost, trainee);
  const attempt = (): Promise<TrainingReport | undefined> =>
    spend(
      current,
      { ...options, maxRuns: options.maxRuns ?? config.training.maxRuns },
      {
        hidden: trainee.current.hidden,
        plan: (pool) => new TrainingJob(pool, trainee, gitHost).plan(),
        work: (pool) => train(pool, trainee, gitHost),
      },
    );
  return withExclusiveLock(project, 'train', attempt, options.dryRun);
}

async function runTrain(current: ProjectWithConfig, [typed, ...more]: string[], options: TrainOptions): Promise<void> {
  if (options.shards || options.target)
    throw new UserError('--shards and --target describe a workflow. Add --schedule.');
  if (typed === undefined || more.length > 0)
    throw new UserError('Name one skill to train. `atlas skills list` shows them.');
  const report = await trainSkill(current, typed, options);
  if (!report) return;
  process.exitCode = EXITS[report.outcome];
  if (options.json) return printJson(report);
  const { review, outcome, reason } = report;
  print(
    review ? `${withoutEscapes(review.diff)}\n` : undefined,
    ...findingLines(report),
    `${styled('bold', `Outcome: ${outcome}.`)} ${oneLine(reason)}`,
    review ? `The report is ${shortPath(review.report, current.project)}.` : undefined,
  );
}
