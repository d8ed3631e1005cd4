import type { Command } from 'commander';
import { diagnosisText, optionsWithChoice, readOutages } from '../../remedies/outages/outage.ts';
import { quoted } from '../../util/quoted.ts';
import { thisProject } from '../current-project.ts';
import { defineCommand, type JsonOption } from '../define-command.ts';
import { EXIT, print, printJson } from '../terminal.ts';

export function addDiagnose(program: Command): void {
  defineCommand(
    program,
    'diagnose',
    'Show the diagnosis of a search channel that is down',
    'atlas diagnose',
    'atlas diagnose --approved',
  )
    .option('--approved', 'print only the recovery that the user chose, and exit 1 if there is none')
    .option('--json', 'print as JSON')
    .action(runDiagnose);
}

function runDiagnose(options: JsonOption & { approved?: boolean }): void {
  const project = thisProject();
  const diagnoses = readOutages(project)
    .filter(({ isOver }) => !isOver)
    .map(({ isOver: _, ...outage }) => ({
      ...outage,
      options: optionsWithChoice(project, outage, new Date()).filter(({ approved }) => approved || !options.approved),
    }));
  const approved = diagnoses.flatMap(({ channel, options: all }) =>
    all
      .filter((option) => option.approved)
      .map(({ id, title, steps }) => `Approved for ${quoted(channel)} (${id}): ${title}. ${steps}`),
  );
  if (options.approved && approved.length === 0) process.exitCode = EXIT.checkFailed;
  if (options.json) printJson({ diagnoses });
  else if (diagnoses.length === 0) print('No search channel is down.');
  else {
    if (!options.approved) print(...diagnoses.map((outage) => `${diagnosisText(outage)}\n`));
    print(
      ...(approved.length > 0
        ? approved
        : ['No option is approved, so repair nothing. Searching another way meanwhile needs no approval.']),
    );
  }
}
