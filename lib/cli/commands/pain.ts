import { currentSession } from '../../hosts/claude-code/environment.ts';
import { problemOf } from '../../pain/episode.ts';
import { PAIN_KINDS } from '../../pain/kinds/table.ts';
import { findPain } from '../../pain/ledger/find-pain.ts';
import { Ledger } from '../../pain/ledger/ledger.ts';
import { PLAN_PATH } from '../../project/paths.ts';
import { readLessonEvidence } from '../../remedies/lessons/read-evidence.ts';
import { recordCorrection, setDismissed } from '../../remedies/user-feedback.ts';
import { reportPain } from '../../report/pain-report.ts';
import { costOf, painDetails, shortTime } from '../../report/wording.ts';
import { UserError } from '../../util/errors.ts';
import { quoted } from '../../util/quoted.ts';
import { compareText, oneLine, plural } from '../../util/text.ts';
import type { AtlasCommand, JsonOption } from '../atlas-command.ts';
import { anyProject, initialisedProject } from '../current-project.ts';
import { print, printJson, styled } from '../terminal.ts';

const EPISODES_SHOWN = 5;

export function addPainCommands(program: AtlasCommand): void {
  program
    .define('why <id>', 'Show the evidence behind a pain')
    .examples('atlas why 3f9a1c07be')
    .option('--json', 'print every episode as JSON')
    .action(runWhy);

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
      print(`${options.undo ? 'Reopened' : 'Dismissed'} ${pain.id}: ${problemOf(pain)}`);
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

async function runWhy(id: string, options: JsonOption): Promise<void> {
  const { project, config } = await anyProject();
  const ledger = await new Ledger(project, config.tickets).readAll((pain) => pain.startsWith(id.trim().toLowerCase()));
  // In a project that is not set up, the id must come from a scan. The usual advice, `scan --import`, would be refused.
  if (ledger.pains.length === 0 && !project.takesPart())
    throw new UserError(
      'Nothing is recorded here, since a scan keeps nothing. Run `atlas init`, which offers to import past sessions.',
    );
  const pain = reportPain(findPain(ledger.pains, id), readLessonEvidence(project, config, ledger.tally));
  const episodes = ledger.episodes.sort((a, b) => compareText(b.at, a.at));
  if (options.json) return printJson({ ...pain, episodes });
  print(
    styled('bold', pain.problem),
    ...painDetails(pain),
    `${costOf(pain)} · ${pain.kind} ${pain.id} · ${pain.status}${pain.ticket ? ` · ticket #${pain.ticket}` : ''}`,
  );
  for (const { at, session, commit, evidence, error, fix, bypass } of episodes.slice(0, EPISODES_SHOWN)) {
    print(
      '',
      styled(
        'dim',
        `${shortTime(at)}, session ${oneLine(session).slice(0, 8)}${commit ? `, commit ${commit.slice(0, 8)}` : ''}`,
      ),
      ...evidence.map((line) => `  ${quoted(line, 300)}`),
      error !== undefined && error !== pain.error && `  said ${quoted(error, 200)}`,
      bypass && `  then got round it with ${quoted(bypass.text, 200)}`,
      fix && !PAIN_KINDS[pain.kind].hasPlaceholderFixes ? `  then ${quoted(fix.text, 200)}` : undefined,
    );
  }
  if (episodes.length > EPISODES_SHOWN)
    print('', `Add --json for ${plural(episodes.length - EPISODES_SHOWN, 'earlier episode')}.`);
}
