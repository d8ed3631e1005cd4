// The hourly tick. It makes the day's run if that is still owed, which is how it catches up after sleep.

import { preparePrivateFiles } from '../../project/private-files.ts';
import type { Project } from '../../project/project.ts';
import { postNotice } from '../../remedies/inbox.ts';
import { writeCache } from '../../storage/files.ts';
import { PATIENT_MS, withLock } from '../../storage/lock.ts';
import { appendLines, rotatePast } from '../../storage/log.ts';
import { commandIn, packageRoot } from '../../util/package.ts';
import { type Finished, runProcess } from '../../util/process.ts';
import { redact } from '../../util/redact.ts';
import { withoutEscapes } from '../../util/text.ts';
import { type Clock, DAY_MS } from '../../util/time.ts';
import { dueDay, logFile, type NightlyState, readState, stateFile } from './last-run.ts';
import { jobVariables } from './readiness.ts';

const STEP_MS = DAY_MS / 4;
const STEP_LOG_CHARACTERS = 32 << 10;
const LOG_BYTES = 256 << 10;

export type Tick = 'off' | 'not-due' | 'done' | 'failed';

/** Our commands' arguments, in order, wherever the job runs. */
export function dailySteps(withEvolve: boolean): [command: string, ...flags: string[]][] {
  const steps: [string, ...string[]][] = [['skill-discovery-loop', '--once', '--yes']];
  return withEvolve ? [...steps, ['evolve', '--yes']] : steps;
}

/** Status 1 with a report is a verdict, such as a rejected draft. With none, Node itself gave up. */
function hasFailed({ status, stdout }: Finished): boolean {
  return status !== 0 && !(status === 1 && stdout.trim() !== '');
}

export async function tick(project: Project, withEvolve: boolean, clock: Clock): Promise<Tick> {
  if (project.participation() !== 'on') return 'off';
  preparePrivateFiles(project);
  const day = dueDay(clock());
  const run = { at: clock().toISOString(), pid: process.pid };
  const record = (state: NightlyState): void => writeCache(stateFile(project), state);
  // Recorded first, so that a run that is killed is not paid for again every hour.
  const isDue = await withLock(project.local('nightly'), PATIENT_MS, () => {
    if (readState(project)?.day === day) return false;
    record({ v: 1, day, run });
    return true;
  });
  if (!isDue) return 'not-due';

  const failed: string[] = [];
  for (const step of dailySteps(withEvolve)) {
    const finished = await runProcess(process.execPath, [commandIn(packageRoot()), ...step], {
      cwd: project.checkout.root,
      env: { ...process.env, ...jobVariables() },
      timeoutMs: STEP_MS,
    });
    // Uninstalled in the meantime: a write would bring the private folder back.
    if (!project.takesPart()) return 'off';
    log(project, step, finished, clock());
    if (hasFailed(finished)) failed.push(step[0]);
    if (project.participation() === 'paused') break;
  }
  // After a long sleep, a later day's run may have started beside this one.
  if (readState(project)?.day === day) record({ v: 1, day, run: { ...run, failed } });
  if (failed.length === 0) return 'done';
  postNotice(project, `The daily job failed in ${failed.join(' and ')}. See ${logFile(project)}.`, clock());
  return 'failed';
}

function log(project: Project, step: string[], { status, stdout, stderr, cut }: Finished, now: Date): void {
  // Redacted before it is cut, since half a secret is not recognised.
  const output = redact(withoutEscapes(stdout + stderr)).slice(-STEP_LOG_CHARACTERS);
  const ending = cut ?? (status === null ? 'killed' : `exit ${status}`);
  rotatePast(logFile(project), LOG_BYTES);
  appendLines(logFile(project), [`== ${now.toISOString()} atlas ${step.join(' ')}: ${ending}`, output.trimEnd()]);
}
