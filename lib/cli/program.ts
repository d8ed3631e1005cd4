import { Command } from 'commander';
import { VERSION } from '../base/version.ts';
import { addAdversary } from './commands/adversary.ts';
import { addApprove } from './commands/approve.ts';
import { addDiagnose } from './commands/diagnose.ts';
import { addDiscovery } from './commands/discovery.ts';
import { addDoctor } from './commands/doctor.ts';
import { addEval } from './commands/eval.ts';
import { addEvolve } from './commands/evolve.ts';
import { addHeal } from './commands/heal.ts';
import { addInit } from './commands/init.ts';
import { addLessons } from './commands/lessons.ts';
import { addLoop } from './commands/loop.ts';
import { addMap } from './commands/map.ts';
import { addNightly } from './commands/nightly.ts';
import { addPainCommands } from './commands/pain.ts';
import { addPause } from './commands/pause.ts';
import { addRemoval } from './commands/removal.ts';
import { addScan } from './commands/scan.ts';
import { addSkills } from './commands/skills/skills.ts';
import { addSources } from './commands/sources.ts';
import { addStatus } from './commands/status.ts';
import { addTrain } from './commands/train.ts';

export function createProgram(): Command {
  const program = new Command('atlas')
    .description('Finds the mistakes that your coding agent keeps repeating.')
    .version(VERSION)
    .exitOverride()
    .showHelpAfterError('Add --help to see how it is used.')
    .addHelpText(
      'after',
      '\nStart with `atlas scan`.\nExit codes: 0 done, 1 a check failed, 2 the command could not be carried out.',
    );
  for (const add of [
    addScan,
    addInit,
    addStatus,
    addPainCommands,
    addLessons,
    addHeal,
    addMap,
    addSkills,
    addEval,
    addEvolve,
    addTrain,
    addSources,
    addAdversary,
    addLoop,
    addDiscovery,
    addNightly,
    addDiagnose,
    addApprove,
    addDoctor,
    addPause,
    addRemoval,
  ])
    add(program);
  return program;
}
