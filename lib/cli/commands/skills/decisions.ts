// `atlas skills log` and `note`.

import { changeLibrary, type LibraryStep } from '../../../library/change-library.ts';
import { readDecisions } from '../../../library/decisions.ts';
import { checkedName, storedSkill } from '../../../library/skill.ts';
import { UserError } from '../../../util/errors.ts';
import { oneLine } from '../../../util/text.ts';
import type { AtlasCommand, JsonOption } from '../../atlas-command.ts';
import { thisProject } from '../../current-project.ts';
import { print, printJson } from '../../terminal.ts';
import { openLibrary } from './change-output.ts';

export function addDecisions(skills: AtlasCommand): void {
  skills
    .define('log [name]', 'Show what was decided about the library, and why')
    .examples('atlas skills log release-notes')
    .option('--json', 'print as JSON')
    .action(runLog);
  skills
    .define('note <name>', 'Log a decision that changes no file, such as passing over an outside skill')
    .examples("atlas skills note pdf-forms --reason 'Not added: it needs Python, which CI lacks'")
    .requiredOption('--reason <text>', 'what was decided, and on what evidence')
    .action(runNote);
}

async function runLog(name: string | undefined, options: JsonOption): Promise<void> {
  const decisions = readDecisions(thisProject()).filter(({ skill }) => name === undefined || skill === name);
  if (options.json) return printJson({ decisions });
  const rows = decisions.map(({ at, skill, action, from, to, reason, score }) => {
    const move = to && to !== from ? ` (${from ? `${from} to ` : ''}${to})` : '';
    return oneLine(`${at.slice(0, 10)} ${skill}: ${action}${move}. ${reason}${score ? ` Evidence: ${score}.` : ''}`);
  });
  print(rows.join('\n') || `Nothing has been decided${name === undefined ? ' yet' : ' about a skill of that name'}.`);
}

async function runNote(name: string, { reason }: { reason: string }): Promise<void> {
  if (reason.trim() === '') throw new UserError('Say in --reason what was decided, and why.');
  const library = await openLibrary();
  const skill = storedSkill(library.project, name)?.name ?? checkedName(name);
  await changeLibrary(library, (): LibraryStep[] => [{ decision: { skill, action: 'note', reason } }]);
  print('Logged.');
}
