import { Option } from 'commander';
import { LOCAL_SETTINGS } from '../../hosts/claude-code/settings.ts';
import { HOOK_REGISTRARS } from '../../hosts/hook-registrars.ts';
import { HOST_TITLES } from '../../hosts/host-names.ts';
import { ignoredFileWarnings } from '../../install/ignored-files.ts';
import { applyInit, type InitOptions, planInit } from '../../install/init.ts';
import { trustNotes } from '../../install/other-hosts.ts';
import { copyFolders } from '../../install/package-copies.ts';
import { AGENT_COMMANDS, planPermissions } from '../../install/permissions.ts';
import { checkMap } from '../../remedies/map/staleness.ts';
import { applyChanges } from '../../storage/changes.ts';
import { LOCK_WAIT_MS } from '../../storage/lock.ts';
import { VERSION } from '../../util/package.ts';
import { plural } from '../../util/text.ts';
import { type AtlasCommand, confirmOptions } from '../atlas-command.ts';
import { anyProject, type ProjectWithConfig } from '../current-project.ts';
import { askYesNo, type ConfirmOptions, canAsk, confirm, print } from '../terminal.ts';
import { changeList, shortPath } from '../views.ts';
import { importWithProgress, pastSessions } from './scan.ts';

type Options = InitOptions & ConfirmOptions & { import: boolean; permissions: boolean };

const LEGEND = [
  'In short: .atlas/ holds the settings and a map of your code. What is recorded stays out of your commits.',
  'retrieval-methodology is a skill that holds shared rules, with a copy where each agent looks.',
].join('\n');

export function addInit(program: AtlasCommand): void {
  const hostFlags = HOOK_REGISTRARS.map(({ host }) => ({
    host,
    flag: new Option(`--${host}`, `install the hooks for ${HOST_TITLES[host]} too`),
  }));
  program
    .define('init', 'Opt this project in and install the hooks')
    .examples('atlas init', 'atlas init --settings --yes')
    .use(confirmOptions)
    .option('--settings', 'copy the hooks into the project, for teammates and cloud runs')
    .use((command) => {
      for (const { flag } of hostFlags) command.addOption(flag);
    })
    .option('--pin-node', 'start the hooks with this Node, by its full path')
    .option('--downgrade', 'replace installed hooks of a later version with these')
    .option('--no-import', 'do not import past sessions')
    .option('--no-permissions', 'do not let the agent run our commands unprompted')
    .action((options: Options & Record<string, unknown>) =>
      runInit({
        ...options,
        hosts: hostFlags.flatMap(({ host, flag }) => (options[flag.attributeName()] ? host : [])),
      }),
    );
}

async function runInit(options: Options): Promise<void> {
  const current = await anyProject();
  const { project, config } = current;
  const plan = planInit(project, config, options);
  const { changes, kept, isNew, newerVersion, listsSkills } = plan;
  const keptLines = kept.map((file) => `  keep    ${shortPath(file, project)} (not ours, or edited by hand)`);
  if (newerVersion)
    print(
      `The installed hooks are version ${newerVersion}, and this command is ${VERSION}, so they stay. Add --downgrade to replace them.`,
    );
  const ignoreWarnings = (): string[] => (options.settings ? ignoredFileWarnings(project) : []);
  const permissions = options.permissions ? planPermissions(project, listsSkills, options.settings) : [];
  const offer = `${listsSkills ? 'list our skills here and ' : ''}let the agent run these unprompted, through ${LOCAL_SETTINGS}:\n${AGENT_COMMANDS.map((command) => `    ${command}`).join('\n')}`;
  if (changes.length === 0 && (permissions.length === 0 || !(options.yes || options.dryRun || canAsk())))
    return print('Already set up. Nothing to change.', ...keptLines, ...ignoreWarnings(), ...trustNotes());

  if (changes.length > 0)
    print(
      'This will:',
      ...changeList(changes, project, copyFolders(project.checkout.root)),
      ...keptLines,
      isNew && LEGEND,
    );
  if (permissions.length > 0) print(`${changes.length > 0 ? 'It' : 'Already set up. It still'} offers to ${offer}`);
  if (options.settings)
    print(
      'Hooks in project settings load only when Claude Code starts in the root. Plain `atlas init` also covers subfolders and worktrees.',
      // A real run warns last, after it has said what to commit.
      ...(options.dryRun ? ignoreWarnings() : []),
    );
  for (const { host, file } of HOOK_REGISTRARS)
    if (changes.some((change) => change.file === file()))
      print(`${HOST_TITLES[host]} will run the hooks once you trust them there, which this command leaves to you.`);
  if (!(await confirm(options, true))) return;
  // If only the permission rules are left to add, the confirmation above already covered them.
  const isAgreed = options.yes || changes.length === 0;
  const isAllowed = permissions.length > 0 && (isAgreed || (await askYesNo('Add the permission rules?', true)));
  applyInit(project, plan);
  // Plans the permissions again, since `init` may just have changed `.git/info/exclude`, which they also edit.
  if (isAllowed) {
    applyChanges(planPermissions(project, listsSkills));
    print(`Added the permission rules to ${LOCAL_SETTINGS}.`);
  }
  if (isNew) {
    // Records the current state of the map's sources, against which later changes are detected.
    await checkMap(project, { tags: config.map.tags, writes: 'all', waitMs: LOCK_WAIT_MS }).catch((error) =>
      print(`The map was not checked: ${error.message}`),
    );
    if (options.import) await offerImport(current, options);
  }
  const when =
    project.participation() === 'paused'
      ? 'stay paused until `atlas resume`'
      : 'run from the next Claude Code session on';
  print(
    `Done. The hooks ${when}.${options.settings ? ' Commit .claude/ and .atlas/ to share them.' : ''}`,
    "They record the agent's mistakes on this machine, and warn later sessions of those that recur.",
    '`atlas status` shows what they find. `atlas uninstall --purge` undoes all of this.',
    ...ignoreWarnings(),
    ...trustNotes(),
  );
}

async function offerImport(current: ProjectWithConfig, { yes }: ConfirmOptions): Promise<void> {
  const sessions = pastSessions(current.project);
  const amount = plural(sessions.length, 'past session');
  if (sessions.length === 0) return;
  if (!yes && !(await askYesNo(`Import ${amount}, so that the first day is not empty?`, true))) return;
  const episodes = await importWithProgress(current, sessions);
  print(`Imported ${plural(episodes, 'mistake')} from ${amount}. See \`atlas status\`.`);
}
