// `atlas verify` is no subcommand of `loop`, because the agent may run those unasked, and this one runs a command.
// The check is typed out in full, so that the host's permission prompt shows what will run.

import { runCheck } from '../../evolve/loop/run-check.ts';
import { UnattendedTask } from '../../evolve/loop/unattended-task.ts';
import { loggedText } from '../../evolve/loop/work-log.ts';
import { workReportOf } from '../../evolve/loop/work-summary.ts';
import { quoted } from '../../util/quoted.ts';
import { systemClock } from '../../util/time.ts';
import type { AtlasCommand, JsonOption } from '../atlas-command.ts';
import { projectTakingPart } from '../current-project.ts';
import { directiveText } from '../loop-text.ts';
import { EXIT, print, printJson } from '../terminal.ts';

export function addVerify(program: AtlasCommand): void {
  program
    .define('verify <name>', "Run an unattended task's check; exit 1 if it fails")
    .examples("atlas verify fix-build --check 'npm test'")
    .requiredOption('--check <check>', "the task's check, typed out; it runs in this folder")
    .option('--json', 'print as JSON')
    .action(runVerify);
}

async function runVerify(name: string, { check, json }: { check: string } & JsonOption): Promise<void> {
  const project = projectTakingPart();
  const { maxMinutes } = await UnattendedTask.change(project, name, systemClock, (task) => {
    task.requireOwnCheck(check);
    return task.config;
  });
  const outcome = await runCheck(check, process.cwd(), maxMinutes * 60_000);
  await UnattendedTask.change(project, name, systemClock, (task) => {
    task.recordCheck(check, outcome);
    const { passed } = outcome;
    const output = loggedText(outcome.output);
    if (!passed) process.exitCode = EXIT.checkFailed;
    if (json) printJson({ ...workReportOf(task), check: { passed, output } });
    else print(`The check ${passed ? 'passed' : 'failed'}: ${quoted(output, 1000)}`, directiveText(task.directive));
  });
}
