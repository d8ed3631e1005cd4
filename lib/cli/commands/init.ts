import type { Command } from 'commander';
import { applyChanges } from '../../base/changes.ts';
import { PATIENT_MS } from '../../base/lock.ts';
import { plural } from '../../base/text.ts';
import { checkMap } from '../../heal/map/staleness.ts';
import { copyFolders } from '../../install/copies.ts';
import { type InitOptions, planInit } from '../../install/init.ts';
import { anyProject, type Current } from '../current-project.ts';
import { define, withConsentOptions } from '../define.ts';
import { ask, type Consent, confirm, print } from '../terminal.ts';
import { changeList, shortPath } from '../views.ts';
import { importWithProgress, pastSessions } from './scan.ts';

type Options = InitOptions & Consent & { import: boolean };

export function addInit(program: Command): void {
  withConsentOptions(
    define(program, 'init', 'Opt this project in and install the hooks', 'atlas init', 'atlas init --settings --yes'),
  )
    .option('--settings', 'copy the hooks into the project, for teammates and cloud runs')
    .option('--pin-node', 'start the hooks with this Node, by its full path')
    .option('--no-import', 'do not import past sessions')
    .action(runInit);
}

async function runInit(options: Options): Promise<void> {
  const current = await anyProject();
  const { project, config } = current;
  const { changes, kept } = planInit(project, options);
  const keptLines = kept.map((file) => `  keep    ${shortPath(file, project)} (not ours, or edited by hand)`);
  if (changes.length === 0) return print('Already set up. Nothing to change.', ...keptLines);

  const isNew = changes.some(({ file }) => file === project.local('.gitignore'));
  print('This will:', ...changeList(changes, project, copyFolders(project.checkout.root)), ...keptLines);
  if (options.settings)
    print(
      'Hooks in project settings load only when Claude Code starts in the root. Plain `atlas init` also covers subfolders and worktrees.',
    );
  if (!(await confirm(options, true))) return;
  applyChanges(changes);
  if (isNew) {
    // What the map's sources hold now is what later changes are measured against.
    await checkMap(project, { tags: config.map.tags, writes: 'all', waitMs: PATIENT_MS }).catch((error) =>
      print(`The map was not checked: ${error.message}`),
    );
    if (options.import) await offerImport(current, options);
  }
  print(
    `Done. The hooks run from the next Claude Code session on.${options.settings ? ' Commit .claude/ and .atlas/ to share them.' : ''}`,
  );
}

async function offerImport(current: Current, { yes }: Consent): Promise<void> {
  const sessions = pastSessions(current.project);
  const amount = plural(sessions.length, 'past session');
  if (sessions.length === 0 || !(yes || (await ask(`Import ${amount}, so that the first day is not empty?`, true))))
    return;
  print(
    `Imported ${plural(await importWithProgress(current, sessions), 'episode')} from ${amount}. See \`atlas status\`.`,
  );
}
