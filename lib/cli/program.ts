import { Help } from 'commander';
import { VERSION } from '../util/package.ts';
import { AtlasCommand } from './atlas-command.ts';
import { addAdversary } from './commands/adversary.ts';
import { addApprove } from './commands/approve.ts';
import { addCanary } from './commands/canary.ts';
import { addDemo } from './commands/demo.ts';
import { addDiagnose } from './commands/diagnose.ts';
import { addDiscovery } from './commands/discovery.ts';
import { addDoctor } from './commands/doctor.ts';
import { addEval } from './commands/eval.ts';
import { addEvolve } from './commands/evolve.ts';
import { addFix } from './commands/fix.ts';
import { addHeal } from './commands/heal.ts';
import { addInit } from './commands/init.ts';
import { addLessons } from './commands/lessons.ts';
import { addLoop } from './commands/loop.ts';
import { addMap } from './commands/map.ts';
import { addNightly } from './commands/nightly.ts';
import { addPainCommands } from './commands/pain.ts';
import { addPause } from './commands/pause.ts';
import { addPlaybook } from './commands/playbook.ts';
import { addRemember } from './commands/remember.ts';
import { addReport } from './commands/report.ts';
import { addScan } from './commands/scan.ts';
import { addSkills } from './commands/skills/skills.ts';
import { addSources } from './commands/sources.ts';
import { addStatus } from './commands/status.ts';
import { addTrain } from './commands/train.ts';
import { addRemoval } from './commands/uninstall-and-purge.ts';
import { addVerify } from './commands/verify.ts';
import { glossaryFor } from './glossary.ts';

const GROUPS: Record<string, ((program: AtlasCommand) => void)[]> = {
  'Start here:': [addScan, addFix, addInit, addDemo],
  'See what goes wrong:': [addStatus, addReport, addPainCommands, addDiagnose],
  'Fix it:': [addRemember, addLessons, addHeal, addMap, addPlaybook, addEvolve, addApprove],
  'Keep and prove skills:': [addSkills, addSources, addEval, addAdversary, addCanary, addTrain],
  'Work unattended:': [addLoop, addVerify, addDiscovery, addNightly],
  'Look after the install:': [addDoctor, addPause, addRemoval],
};

const FIRST_STEPS = `
In your project:
  1. atlas scan   shows what it gets wrong, and changes nothing
  2. atlas fix    cures that in the agent's instructions, and asks first
  3. atlas init   keeps watch from now on`;

const EXIT_CODES = `
Exit codes: 0 done, 1 a check failed, 2 the command could not be carried out,
130 interrupted.`;

export function createProgram(): AtlasCommand {
  const program = new AtlasCommand('atlas')
    .description(`Finds the mistakes that your coding agent keeps repeating.\n${FIRST_STEPS}`)
    .version(VERSION)
    .exitOverride()
    // A list of commands is easier to read without "[options]" on most of its lines.
    .configureHelp({ subcommandTerm: (command) => new Help().subcommandTerm(command).replace(' [options]', '') })
    .showHelpAfterError('Add --help to see how it is used.')
    .addHelpText('after', '\nExample:\n  atlas scan --help')
    .addHelpText('afterAll', ({ command }) => glossaryFor(command.helpInformation()))
    .addHelpText('afterAll', EXIT_CODES);
  for (const [heading, adders] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    for (const add of adders) add(program);
  }
  return program.helpCommand('help [command]', 'Show how a command is used');
}
