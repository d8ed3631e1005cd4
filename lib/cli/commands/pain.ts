import { currentSession } from '../../hosts/agent-session.ts';
import { headingOf } from '../../pain/episode.ts';
import { findPain } from '../../pain/ledger/find-pain.ts';
import { Ledger } from '../../pain/ledger/ledger.ts';
import { PLAN_PATH } from '../../project/paths.ts';
import { recordCorrection, setDismissed } from '../../remedies/user-feedback.ts';
import type { AtlasCommand, JsonOption } from '../atlas-command.ts';
import { initialisedProject } from '../current-project.ts';
import { print, printJson } from '../terminal.ts';
import { addWhy } from './why.ts';

export function addPainCommands(program: AtlasCommand): void {
  addWhy(program);

  program
    .define('dismiss <id>', 'Stop notices and tickets about a pain')
    .examples('atlas dismiss 3f9a1c07be --reason "expected here"')
    .option('--reason <text>', 'kept in the ledger')
    .option('--undo', 'take a dismissal back')
    .action(async (id: string, options: { reason?: string; undo?: boolean }) => {
      const { project, config } = await initialisedProject();
      const pain = findPain((await new Ledger(project, config.tickets).readAll()).pains, id);
      if (options.undo && pain.status !== 'dismissed')
        return print(`${pain.id} was not dismissed: it is ${pain.status}.`);
      await setDismissed(project, config, pain, !options.undo, options.reason, new Date());
      print(`${options.undo ? 'Reopened' : 'Dismissed'} ${pain.id}: ${headingOf(pain)}`);
    });

  program
    .define('wrong <text...>', 'Record a correction, in any language, and file its ticket')
    .examples('atlas wrong "we use pnpm here, not npm"')
    .option('--json', 'print as JSON')
    .action(async (words: string[], options: JsonOption) => {
      const { project, config } = await initialisedProject();
      const filed = await recordCorrection(project, config, words.join(' '), currentSession(), new Date());
      if (options.json) printJson(filed);
      else if (filed.dismissed)
        print(`Recorded as ${filed.id}, which is dismissed. \`atlas dismiss ${filed.id} --undo\` reopens it.`);
      else print(`Recorded as ${filed.id}, and filed as ticket #${filed.ticket} in ${PLAN_PATH}.`);
    });
}
