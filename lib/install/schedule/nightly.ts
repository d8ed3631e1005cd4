// `atlas nightly`. The scheduler starts it every hour and it runs only once a day, so it catches up after sleep.

import { preparePrivateFiles } from '../../project/private-files/keep-out-of-git.ts';
import type { Project } from '../../project/project.ts';
import { postNotice } from '../../remedies/inbox.ts';
import { writeCache } from '../../storage/files.ts';
import { appendLines, rotatePast } from '../../storage/line-log.ts';
import { LOCK_WAIT_MS, withLock } from '../../storage/lock.ts';
import { atlasScriptIn, packageRoot } from '../../util/package.ts';
import { type ProcessResult, runProcess } from '../../util/process.ts';
import { redact } from '../../util/redact.ts';
import { withoutEscapes } from '../../util/text.ts';
import { type Clock, DAY_MS } from '../../util/time.ts';
import { dueDay, type NightlyState, nightlyLogFile, nightlyStateFile, readNightlyState } from './last-run.ts';
import { jobVariables } from './readiness.ts';

const STEP_MS = DAY_MS / 4;
const STEP_LOG_CHARACTERS = 32 << 10;
const LOG_BYTES = 256 << 10;

export type NightlyOutcome = 'off' | 'not-due' | 'done' | 'failed';

/** The atlas commands that the daily job runs, in order, whether on this machine or in a workflow. */
export function dailySteps(withEvolve: boolean): [command: string, ...flags: string[]][] {
  const steps: [string, ...string[]][] = [['skill-discovery-loop', '--once', '--yes']];
  return withEvolve ? [...steps, ['evolve', '--yes']] : steps;
}

/** Whether a step broke down. Exit 1 with output is a verdict, such as a rejected draft; with none, Node crashed. */
function hasFailed({ status, stdout }: ProcessResult): boolean {
  return status !== 0 && !(status === 1 && stdout.trim() !== '');
}

export async function runNightlyIfDue(project: Project, withEvolve: boolean, clock: Clock): Promise<NightlyOutcome> {
  if (project.participation() !== 'on') return 'off';
  preparePrivateFiles(project);
  const day = dueDay(clock());
  const run = { at: clock().toISOString(), pid: process.pid };
  const record = (state: NightlyState): void => writeCache(nightlyStateFile(project), state);
  // Records the run before it starts, so that a run that is killed is not paid for again every hour.
  const isDue = await withLock(project.local('nightly'), LOCK_WAIT_MS, () => {
    if (readNightlyState(project)?.day === day) return false;
    record({ v: 1, day, run });
    return true;
  });
  if (!isDue) return 'not-due';

  const failed: string[] = [];
  for (const step of dailySteps(withEvolve)) {
    const finished = await runProcess(process.execPath, [atlasScriptIn(packageRoot()), ...step], {
      cwd: project.checkout.root,
      env: { ...process.env, ...jobVariables() },
      timeoutMs: STEP_MS,
    });
    // Stops if the project was uninstalled during the step, since writing the log would recreate the private folder.
    if (!project.takesPart()) return 'off';
    log(project, step, finished, clock());
    if (hasFailed(finished)) failed.push(step[0]);
    if (project.participation() === 'paused') break;
  }
  // Leaves the state alone if a later day's run has started meanwhile, as can happen after a long sleep.
  if (readNightlyState(project)?.day === day) record({ v: 1, day, run: { ...run, failed } });
  if (failed.length === 0) return 'done';
  postNotice(
    project,
    `The daily job failed in ${failed.join(' and ')}. See ${nightlyLogFile(project)}.`,
    clock(),
    nightlyStateFile(project),
  );
  return 'failed';
}

function log(project: Project, step: string[], { status, stdout, stderr, cut }: ProcessResult, now: Date): void {
  // Redacts the output before cutting it, since half a secret would not be recognised.
  const output = redact(withoutEscapes(stdout + stderr)).slice(-STEP_LOG_CHARACTERS);
  const ending = cut ?? (status === null ? 'killed' : `exit ${status}`);
  rotatePast(nightlyLogFile(project), LOG_BYTES);
  appendLines(nightlyLogFile(project), [
    `== ${now.toISOString()} atlas ${step.join(' ')}: ${ending}`,
    output.trimEnd(),
  ]);
}
