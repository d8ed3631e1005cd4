import type { Command } from 'commander';
import { isApproved, requestId } from '../../heal/consent.ts';
import { optionsFor } from '../../heal/diagnosis/options.ts';
import { diagnosisText, readOutages, requestFor } from '../../heal/diagnosis/outage.ts';
import { quoted } from '../../pain/describe.ts';
import { thisProject } from '../current-project.ts';
import { define, type JsonOption } from '../define.ts';
import { EXIT, print, printJson } from '../terminal.ts';

export function addDiagnose(program: Command): void {
  define(
    program,
    'diagnose',
    'Show the diagnosis of a search channel that is down',
    'atlas diagnose',
    'atlas diagnose --approved',
  )
    .option('--approved', 'print only the recoveries that the user has approved, and exit 1 if there is none')
    .option('--json', 'print as JSON')
    .action(runDiagnose);
}

function runDiagnose(options: JsonOption & { approved?: boolean }): void {
  const project = thisProject();
  const diagnoses = readOutages(project)
    .filter(({ isOver }) => !isOver)
    .map(({ isOver: _, ...outage }) => ({
      ...outage,
      options: optionsFor(outage.channel)
        .map((option) => {
          const request = requestFor(outage, option);
          return { id: requestId(request), ...option, approved: isApproved(project, request) };
        })
        .filter(({ approved }) => approved || !options.approved),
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
    print(...(approved.length > 0 ? approved : ['The user has approved no option, so none may be carried out.']));
  }
}
