import { diagnosisText, optionsWithChoice, readOutages } from '../../remedies/outages/outage.ts';
import { quoted } from '../../util/quoted.ts';
import type { AtlasCommand, JsonOption } from '../atlas-command.ts';
import { thisProject } from '../current-project.ts';
import { EXIT, print, printJson } from '../terminal.ts';

export function addDiagnose(program: AtlasCommand): void {
  program
    .define('diagnose', 'Show the diagnosis of a search channel that is down')
    .examples('atlas diagnose', 'atlas diagnose --approved')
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
