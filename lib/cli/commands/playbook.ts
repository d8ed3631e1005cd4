// `atlas playbook`: the cheap way from a gap to a skill. None of its commands calls a model.

import {
  draftPlaybook,
  installPlaybook,
  type Playbook,
  playbookDiff,
  playbookGap,
  playbookGaps,
  playbookRequest,
  savedPlaybook,
} from '../../evolve/discovery/playbooks/playbook.ts';
import type { LibraryContext } from '../../library/change-library.ts';
import { isApproved, requestId, saveRequest } from '../../project/approvals.ts';
import { approvalPromptFor } from '../approval-prompt.ts';
import { type AtlasCommand, type ChangeOptions, changeOptions, type JsonOption } from '../atlas-command.ts';
import { evidenceLines, gapListLines } from '../playbook-text.ts';
import { EXIT, print, printJson } from '../terminal.ts';
import { readInput, type TextOptions, textOptions } from '../text-input.ts';
import { diffLines } from '../views.ts';
import { openLibrary, printChange } from './skills/change-output.ts';

const GAPS_SHOWN = 5;
/** The user reads all of it before approving. */
const MAX_STEPS_BYTES = 16 * 1024;

type DraftOptions = ChangeOptions & TextOptions & { name: string; description: string };

export function addPlaybook(program: AtlasCommand): void {
  const playbook = program
    .define('playbook', 'Turn what you keep asking for into a skill, with no model call')
    .examples('atlas playbook', 'atlas playbook show 3fa29c07d1');
  playbook
    .defineDefault('list', 'List the gaps where a skill could save most')
    .examples('atlas playbook list --all')
    .option('--all', 'list every gap')
    .option('--json', 'print as JSON')
    .action(runList);
  playbook
    .define('show <gap>', 'Show what the agent did in the best few sessions of a gap')
    .examples('atlas playbook show 3fa29c07d1')
    .option('--json', 'print as JSON')
    .action(async (typed: string, { json }: JsonOption) => {
      const gap = await playbookGap(await openLibrary(), typed);
      return json ? printJson({ gap }) : print(...evidenceLines(gap));
    });
  playbook
    .define('draft <gap>', 'Hand in a skill for a gap, with its steps on standard input, and show its diff')
    .examples(
      "atlas playbook draft 3fa29c07d1 --name release --description 'Use when asked to release.' --text-file steps.md",
    )
    .requiredOption('--name <name>', 'the name by which it is typed')
    .requiredOption('--description <text>', 'what it does and when to use it')
    .use(textOptions)
    .use(changeOptions)
    .action(runDraft);
  playbook
    .define('install <id>', 'Add a drafted playbook once you have approved it')
    .examples('atlas playbook install 9c41d07e2b')
    .use(changeOptions)
    .action(async (id: string, options: ChangeOptions) => {
      const library = await openLibrary();
      const isInstalled = await installIfApproved(library, savedPlaybook(library.project, id), options);
      if (!isInstalled && !options.dryRun) process.exitCode = EXIT.checkFailed;
    });
}

async function runList({ all, json }: JsonOption & { all?: boolean }): Promise<void> {
  const open = await playbookGaps(await openLibrary());
  const gaps = all ? open : open.slice(0, GAPS_SHOWN);
  if (json) return printJson({ gaps, total: open.length });
  print(...gapListLines(gaps, open.length));
}

async function runDraft(typed: string, options: DraftOptions): Promise<void> {
  const library = await openLibrary();
  const gap = await playbookGap(library, typed);
  const instructions = (await readInput(options, MAX_STEPS_BYTES)) ?? '';
  const playbook = await draftPlaybook(library, gap, { ...options, instructions });
  await installIfApproved(library, playbook, options);
}

/** Installs the playbook if the user has approved it, or does so now at the terminal. Else it shows the diff and the id. */
async function installIfApproved(
  library: LibraryContext,
  playbook: Playbook,
  options: ChangeOptions,
): Promise<boolean> {
  const { project } = library;
  const { name } = playbook;
  const request = playbookRequest(project, playbook);
  const [id, diff] = [requestId(request), playbookDiff(project, playbook)];
  // Finds what would stop the install before the user is asked.
  await installPlaybook(library, playbook, true);
  const ask = options.json ? undefined : approvalPromptFor(project);
  if (!options.dryRun && (isApproved(project, request) || (await ask?.(request)))) {
    const plan = await installPlaybook(library, playbook);
    const use =
      plan.blocked.length > 0 ? 'A mirror is blocked, so an agent may not find it.' : `Type /${name} to use it.`;
    const later = `\`atlas status\` will compare before and since. To verify it, run \`atlas eval init ${name}\` and \`atlas eval ${name}\`.`;
    printChange(library, plan, options, [`Added ${name} as an experimental skill. ${use}`, later], { id, name, diff });
    return true;
  }
  if (!options.dryRun) saveRequest(project, request);
  const how = [
    'Nothing was installed, since you have not approved it:',
    `  ${id}  Add the playbook ${name}`,
    `Type /atlas approve ${id} in Claude Code, or run \`atlas approve ${id}\` at a terminal. Then run \`atlas playbook install ${id}\`.`,
  ];
  if (options.json) printJson({ applied: false, id, name, diff });
  else if (options.dryRun) print(...diffLines(diff), 'Nothing was changed.');
  else print(...(ask ? [] : diffLines(diff)), ...how);
  return false;
}
