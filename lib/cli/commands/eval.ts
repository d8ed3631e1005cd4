import { resolve } from 'node:path';
import { InvalidArgumentError, Option } from 'commander';
import { plannedRunsOf } from '../../evals/compare-arms.ts';
import {
  type Regression,
  type RegressionOptions,
  regressionOf,
  runRegression,
  runsToMake,
} from '../../evals/regression.ts';
import { MAX_SHARDS, mergeShards, runShard, runsOfShard, type ShardSpec } from '../../evals/shards.ts';
import { findSkillUnderTest, type SkillUnderTest } from '../../evals/skill-under-test.ts';
import { statOf, writeAtomic } from '../../storage/files.ts';
import { withLock } from '../../storage/lock.ts';
import { UserError } from '../../util/errors.ts';
import { contentHash } from '../../util/hash.ts';
import { plural } from '../../util/text.ts';
import { systemClock } from '../../util/time.ts';
import type { AtlasCommand } from '../atlas-command.ts';
import { initialisedProject, type ProjectWithConfig } from '../current-project.ts';
import { runnerOptions, type SpendOptions, spend, spendOptions, wholeNumber } from '../spending.ts';
import { EXIT, print, printJson } from '../terminal.ts';
import { addCaseCommands } from './eval-cases.ts';
import { evalReportLines } from './eval-view.ts';

type EvalOptions = SpendOptions &
  Omit<RegressionOptions, 'only'> & { case?: string[]; shard?: ShardSpec; out?: string; merge?: string[] };

export function addEval(program: AtlasCommand): void {
  const group = program.define('eval', 'Measure whether a skill helps').examples('atlas eval release-notes');
  const merge = new Option('--merge <paths...>', "judge from the shards' files, or their folder");
  const run = group
    .defineDefault(
      'run <skill>',
      "Run a skill's cases with and without it; the default. Exit 1 unless it is better or no worse",
    )
    .examples('atlas eval release-notes', 'atlas eval ./skills/release-notes --case security-fix --pairs 1 --anyway')
    .option('--pairs <n>', 'pairs of runs for each case; 5 by default', wholeNumber)
    .option('--case <ids>', 'only these cases, with commas between', moreIds)
    .option('--fresh', 'ignore the finished runs')
    .option('--anyway', 'run even where no verdict can be reached')
    .addOption(new Option('--shard <i/n>', 'make only this share of the runs').argParser(parseShard).conflicts('fresh'))
    .option('--out <file>', 'where --shard writes its runs')
    .addOption(merge.conflicts(['fresh', 'shard', 'dryRun']))
    .use(spendOptions);
  run.use(runnerOptions).action(runEval);
  addCaseCommands(group);
}

function moreIds(typed: string, earlier: string[] = []): string[] {
  return [...earlier, ...typed.split(',').map((id) => id.trim())];
}

function parseShard(typed: string): ShardSpec {
  const [index = 0, of = 0] = /^(\d+)\/(\d+)$/.exec(typed)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= of && of <= MAX_SHARDS) return { index, of };
  throw new InvalidArgumentError(`Give it as in 2/4: from 1, of at most ${MAX_SHARDS}.`);
}

async function writeShard(
  current: ProjectWithConfig,
  regression: Regression,
  options: EvalOptions,
  shardSpec: ShardSpec,
  out: string,
): Promise<void> {
  if (statOf(out)?.isDirectory()) throw new UserError(`${out} is a folder. Give --out a file's name.`);
  const shard = await spend(current, options, {
    hidden: regression.subject.hidden,
    plan: (pool) => runsToMake(pool, regression, runsOfShard(plannedRunsOf(pool, regression.evaluation), shardSpec)),
    work: (pool) => runShard(pool, regression, shardSpec),
  });
  if (!shard) return;
  writeAtomic(resolve(out), `${JSON.stringify(shard)}\n`);
  const runs = Object.keys(shard.runs).length;
  if (options.json) printJson({ skill: shard.skill, ...shardSpec, runs, file: out });
  else print(`Wrote shard ${shardSpec.index}/${shardSpec.of}, with ${plural(runs, 'run')}, to ${out}.`);
}

async function runEval(typed: string, options: EvalOptions): Promise<void> {
  const { shard, out } = options;
  if (!shard !== !out) throw new UserError('--shard and --out go together, as in --shard 2/4 --out shard-2.json.');
  const current = await initialisedProject();
  const subject = findSkillUnderTest(current.project, typed);
  if (options.dryRun || shard) return evaluate(current, subject, options);
  // A second evaluation of the skill waits, and then finds the first one's runs finished, so nothing is paid twice.
  const lock = current.project.local(`eval-${contentHash(subject.skill.name).slice(0, 16)}`);
  if (statOf(`${lock}.lock`)) process.stderr.write('Waiting for another evaluation of this skill to end.\n');
  return withLock(lock, Number.POSITIVE_INFINITY, () => evaluate(current, subject, options));
}

async function evaluate(current: ProjectWithConfig, subject: SkillUnderTest, options: EvalOptions): Promise<void> {
  const { shard, out, merge } = options;
  const regression = regressionOf(current.project, subject, { ...options, only: options.case }, systemClock());
  if (shard && out) return writeShard(current, regression, options, shard, out);
  const report = await spend(current, options, {
    hidden: subject.hidden,
    plan: (pool) => (merge ? undefined : runsToMake(pool, regression)),
    work: async (pool) => (merge ? mergeShards(pool, regression, merge) : runRegression(pool, regression)),
  });
  if (!report) return;
  if (!report.holds) process.exitCode = EXIT.checkFailed;
  if (options.json) printJson(report);
  else print(...evalReportLines(report));
}
