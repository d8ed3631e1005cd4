import { existsSync } from 'node:fs';
import { DiscoveryCandidate } from '../../evolve/discovery/candidate.ts';
import { hostTitles } from '../../hosts/host-names.ts';
import { registeredHosts } from '../../install/other-hosts.ts';
import { copyFolders } from '../../install/package-copies.ts';
import { applyPurge, type PurgePlan, planPurge } from '../../install/purge.ts';
import { remainingStubNotes } from '../../install/remaining-stubs.ts';
import { applyUninstall, planUninstall } from '../../install/uninstall.ts';
import type { Project } from '../../project/project.ts';
import { oneLine, plural } from '../../util/text.ts';
import { systemClock } from '../../util/time.ts';
import { type AtlasCommand, confirmOptions } from '../atlas-command.ts';
import { thisProject } from '../current-project.ts';
import { type ConfirmOptions, confirm, print } from '../terminal.ts';
import { changeList, shortPath } from '../views.ts';

export function addRemoval(program: AtlasCommand): void {
  program
    .define('purge', 'Delete everything recorded about this project')
    .examples('atlas purge --dry-run')
    .use(confirmOptions)
    .action(runPurge);
  program
    .define('uninstall', 'Opt this project out and remove what init added')
    .examples('atlas uninstall', 'atlas uninstall --purge --yes')
    .use(confirmOptions)
    .option('--purge', 'also delete what was recorded')
    .option('--everywhere', 'remove the plugin even if other projects use it')
    .action(runUninstall);
}

function purgeList({ paths, sharedLog, keptPlan, keptFolder }: PurgePlan, project: Project): string[] {
  return [
    ...paths.map((path) => `  delete  ${shortPath(path, project)}`),
    ...(sharedLog ? [`  update  ${shortPath(sharedLog, project)} (takes out this project's episodes)`] : []),
    ...(keptPlan ? [`  keep    ${shortPath(keptPlan, project)} (edited or committed; delete it yourself)`] : []),
    ...(keptFolder
      ? [`  keep    ${shortPath(keptFolder, project)} (committed, or not known to be yours; delete it yourself)`]
      : []),
  ];
}

async function runPurge(options: ConfirmOptions): Promise<void> {
  const project = thisProject();
  const plan = await planPurge(project);
  if (plan.paths.length === 0 && !plan.sharedLog)
    return print('Nothing is recorded here.', ...purgeList(plan, project));
  const hasCandidates = DiscoveryCandidate.all(project, systemClock).length > 0;
  print(
    'This will, for good:',
    ...purgeList(plan, project),
    hasCandidates &&
      'The discovery loop will forget its candidates and sign-offs. Their branches and pull requests stay, unless you --abandon them first.',
  );
  if (!(await confirm(options, false))) return;
  await applyPurge(project, plan);
  print('Deleted.');
}

async function runUninstall(options: ConfirmOptions & { purge?: boolean; everywhere?: boolean }): Promise<void> {
  const project = thisProject();
  const evidence = options.purge ? await planPurge(project) : { paths: [] };
  const plan = planUninstall(project, { everywhere: options.everywhere, purged: options.purge && !evidence.keptPlan });
  if (plan.changes.length + evidence.paths.length === 0) return print('Nothing is installed here.');
  const stubNotes = remainingStubNotes(project, plan.changes);
  print(
    'This will:',
    ...plan.scheduler.map(({ summary }) => summary),
    ...changeList(plan.changes, project, copyFolders(project.checkout.root)),
    ...purgeList(evidence, project),
    ...plan.kept.map((file) => `  keep    ${shortPath(file, project)} (edited by hand)`),
    ...plan.keptStarters.map((file) => `  keep    ${shortPath(file, project)} (edited or committed)`),
    plan.isShared &&
      'These hooks are committed, so committing their removal takes them from your team too. `atlas pause` stops them for you alone.',
    ...stubNotes,
  );
  if (!(await confirm(options, false))) return;
  if (evidence.paths.length > 0) await applyPurge(project, evidence);
  applyUninstall(project, plan);
  const hooked = registeredHosts().map(({ host }) => host);
  print(
    'Uninstalled.',
    plan.keepsEvidence && !options.purge && 'What was recorded is still here. `atlas purge` deletes it.',
    plan.pluginUsers.length > 0 &&
      `The plugin stays for ${plural(plan.pluginUsers.length, 'other project')}. Add --everywhere to remove it.`,
    plan.pluginUsers.length > 0 &&
      hooked.length > 0 &&
      `So do the hooks in ${hostTitles(hooked)}, which now leave this project alone.`,
    ...plan.pluginUsers
      .filter((root) => !existsSync(root))
      .map((root) => `  ${oneLine(root)} is gone, and counts in case it was moved.`),
  );
}
