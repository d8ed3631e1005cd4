import type { Command } from 'commander';
import { systemClock } from '../../base/time.ts';
import { type RegressionOptions, regressionOf, runRegression, runsToMake } from '../../proving/regression.ts';
import { findSubject } from '../../proving/subject.ts';
import { initialisedProject } from '../current-project.ts';
import { define, defineDefault } from '../define.ts';
import { type SpendOptions, spend, wholeNumber, withRunnerOptions, withSpendOptions } from '../spending.ts';
import { EXIT, print, printJson } from '../terminal.ts';
import { addCaseCommands } from './eval-cases.ts';
import { reportLines } from './eval-view.ts';

type EvalOptions = SpendOptions & Omit<RegressionOptions, 'only'> & { case?: string[] };

export function addEval(program: Command): void {
  const group = define(program, 'eval', 'Measure whether a skill helps', 'atlas eval release-notes');
  const run = withSpendOptions(
    defineDefault(
      group,
      'run <skill>',
      "Run a skill's cases with and without it; the default. Exit 1 unless it is better or no worse",
      'atlas eval release-notes',
      'atlas eval ./skills/release-notes --case security-fix --pairs 1 --anyway',
    )
      .option('--pairs <n>', 'pairs of runs for each case; 5 by default', wholeNumber)
      .option('--case <ids>', 'only these cases, with commas between', moreIds)
      .option('--fresh', 'ignore the finished runs')
      .option('--anyway', 'run even where no verdict can be reached'),
  );
  withRunnerOptions(run).action(runEval);
  addCaseCommands(group);
}

function moreIds(typed: string, earlier: string[] = []): string[] {
  return [...earlier, ...typed.split(',').map((id) => id.trim())];
}

async function runEval(typed: string, options: EvalOptions): Promise<void> {
  const current = await initialisedProject();
  const subject = findSubject(current.project, typed);
  const regression = regressionOf(current.project, subject, { ...options, only: options.case }, systemClock());
  const report = await spend(current, options, {
    hidden: subject.hidden,
    plan: (lab) => runsToMake(lab, regression),
    work: (lab) => runRegression(lab, regression),
  });
  if (!report) return;
  if (!report.holds) process.exitCode = EXIT.checkFailed;
  if (options.json) printJson(report);
  else print(...reportLines(report));
}
