// `atlas playbook`: the cheap way from a gap to a skill. None of its commands calls a model.

import { resolve } from 'node:path';
import { Option } from 'commander';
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
import { isReadByAgent } from '../../hosts/claude-code/environment.ts';
import type { LibraryContext } from '../../library/change-library.ts';
import { isApproved, requestId, saveRequest } from '../../project/approvals.ts';
import { readMarkdown } from '../../storage/files.ts';
import { UserError } from '../../util/errors.ts';
import { quoted } from '../../util/quoted.ts';
import { approvalPromptFor } from '../approval-prompt.ts';
import { type AtlasCommand, type ChangeOptions, changeOptions, type JsonOption } from '../atlas-command.ts';
import { evidenceLines, gapListLines } from '../playbook-text.ts';
import { EXIT, print, printJson, readInput } from '../terminal.ts';
import { diffLines } from '../views.ts';
import { openLibrary, printChange } from './skills/change-output.ts';

const GAPS_SHOWN = 5;
/** The user reads all of it before approving. */
const MAX_STEPS_BYTES = 16 * 1024;

type DraftOptions = ChangeOptions & { name: string; description: string; file?: string; steps?: string };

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
      "atlas playbook draft 3fa29c07d1 --name release --description 'Use when asked to release.' --file steps.md",
    )
    .requiredOption('--name <name>', 'the name by which it is typed')
    .requiredOption('--description <text>', 'what it does and when to use it')
    .option('--file <path>', 'read the steps from a Markdown file')
    .addOption(new Option('--steps <markdown>', 'the steps themselves').conflicts('file'))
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
  const playbook = await draftPlaybook(library, gap, { ...options, instructions: await stepsFrom(options) });
  await installIfApproved(library, playbook, options);
}

async function stepsFrom({ file, steps }: DraftOptions): Promise<string> {
  if (steps && Buffer.byteLength(steps) > MAX_STEPS_BYTES)
    throw new UserError(`The steps are longer than ${MAX_STEPS_BYTES >> 10} KB. Shorten them.`);
  if (file === undefined) return steps ?? (await readInput(MAX_STEPS_BYTES)) ?? '';
  // An agent runs this unprompted and is shown the diff, so it must be no way to read any file.
  if (isReadByAgent() && !/\.md$/i.test(file)) throw new UserError('In a session, --file takes only a .md file.');
  const content = readMarkdown(resolve(file), quoted(file), MAX_STEPS_BYTES);
  if (!content) throw new UserError(`There is no file ${quoted(file)}.`);
  return content.toString();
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
