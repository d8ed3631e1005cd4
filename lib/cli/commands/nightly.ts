import { nightlyLogFile } from '../../install/schedule/last-run.ts';
import { type NightlyOutcome, runNightlyIfDue } from '../../install/schedule/nightly.ts';
import { probeEnvironment } from '../../install/schedule/readiness.ts';
import { systemClock } from '../../util/time.ts';
import type { AtlasCommand } from '../atlas-command.ts';
import { thisProject } from '../current-project.ts';
import { EXIT, print, printJson } from '../terminal.ts';
import { shortPath } from '../views.ts';

const HEADLINES: Record<NightlyOutcome, string> = {
  off: 'This project is paused or does not take part.',
  'not-due': 'No run is due before the next 03:00.',
  done: "The day's run is made.",
  failed: "The day's run failed.",
};

export function addNightly(program: AtlasCommand): void {
  program
    .define('nightly', "The scheduled job: make the day's run if it is due, without asking")
    .examples('atlas nightly')
    .option('--with-evolve', 'also take one ticket')
    .option('--check', 'run nothing, and print as JSON which programs and login this environment has')
    .action(async ({ withEvolve = false, check }: { withEvolve?: boolean; check?: boolean }) => {
      if (check) return printJson(await probeEnvironment(process.platform));
      const project = thisProject();
      const outcome = await runNightlyIfDue(project, withEvolve, systemClock);
      if (outcome === 'failed') process.exitCode = EXIT.checkFailed;
      const hasRun = outcome === 'done' || outcome === 'failed';
      print(HEADLINES[outcome] + (hasRun ? ` See ${shortPath(nightlyLogFile(project), project)}.` : ''));
    });
}
